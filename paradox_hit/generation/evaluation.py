"""Score a PARADOX checkpoint, or any other system's outputs, on held-out texts."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict
from tqdm.auto import tqdm
from transformers import set_seed

from modeling_paradox import ParadoxPipeline
from paradox_hit.corpora import read_table
from paradox_hit.errors import InputError
from paradox_hit.generation.corpus import training_rows
from paradox_hit.generation.examples import encode
from paradox_hit.generation.likelihood import likelihood
from paradox_hit.reports import Report, generation_report

logger = logging.getLogger(__name__)

_BATCH_SIZE = 128


def held_out_rows(corpus: DatasetDict, split: str) -> Dataset:
    if not len(corpus[split]):
        raise InputError(f"The {split} split is empty. Add authors who have three texts or more.")
    return corpus[split]


def write_for(writer: ParadoxPipeline, rows: Dataset, seeded: bool, **decoding: Any) -> list[str]:
    """A text for each row, from its author and history. A seeded one begins with the row's first word."""
    config, tokenizer = writer.model.config, writer.tokenizer
    requests = [
        {
            "persona": row["author"] if row["author"] in config.persona2id else None,
            "history": row["history"][::-1],
            "seed_words": _first_word(row["text"], tokenizer, config.max_position_embeddings // 2)
            if seeded
            else "",
        }
        for row in rows.to_list()
    ]
    outputs = writer((request for request in requests), batch_size=_BATCH_SIZE, **decoding)
    progress = tqdm(
        outputs, total=len(rows), desc="seeded" if seeded else "unseeded", disable=None, leave=False
    )
    return [output[0]["generated_text"] for output in progress]


def _first_word(text: str, tokenizer: Any, most_tokens: int) -> str:
    return tokenizer.decode(tokenizer(text.split()[0]).input_ids[:most_tokens], skip_special_tokens=True)


def evaluate_checkpoint(
    writer: ParadoxPipeline,
    corpus: DatasetDict,
    split: str,
    name: str,
    tagger: Any = None,
    seed: int = 0,
    **decoding: Any,
) -> Report:
    rows, model = held_out_rows(corpus, split), writer.model
    if strangers := set(rows["author"][:]) - model.config.persona2id.keys():
        logger.warning(
            "The model does not know %d of the authors, who get the unknown persona.", len(strangers)
        )
    scores = likelihood(model, encode(rows, writer.tokenizer, model.config), rows["text"][:])
    set_seed(seed)
    outputs = {
        "unseeded": write_for(writer, rows, False, **decoding),
        "seeded": write_for(writer, rows, True, **decoding),
    }
    return generation_report(
        rows, training_rows(corpus), outputs, name=name, tagger=tagger, likelihood=scores, seed=seed
    )


def evaluate_outputs(
    file: str,
    corpus: DatasetDict | None,
    split: str,
    columns: Mapping[str, str] | None = None,
    tagger: Any = None,
    seed: int = 0,
) -> Report:
    """The file has a `prediction` for each text of the split, in order, or brings its own `reference`."""
    table = read_table(
        file, ["prediction"], ["seeded_prediction", "reference", "author"], columns, keep_empty=True
    ).to_dict()
    if "reference" in table:
        authors = table.get("author", [""] * len(table["reference"]))
        rows = Dataset.from_dict({"author": authors, "text": table["reference"]})
    elif corpus is None:
        raise InputError(f"{file} has no column 'reference'. Add one, or give the corpus with --data.")
    else:
        rows = held_out_rows(corpus, split)
    conditions = {"unseeded": "prediction", "seeded": "seeded_prediction"}
    outputs = {condition: table[column] for condition, column in conditions.items() if column in table}
    training = None if corpus is None else training_rows(corpus)
    return generation_report(rows, training, outputs, name=Path(file).name, tagger=tagger, seed=seed)
