"""Score a PARADOX checkpoint, or any other system's outputs, on held-out texts."""

import logging
from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict
from transformers import set_seed

from evaluate_metrics import LanguageTagger
from modeling_paradox import ParadoxPipeline
from paradox_hit.corpora import read_table
from paradox_hit.corpora.lines import source_name
from paradox_hit.errors import InputError
from paradox_hit.generation.corpus import training_rows
from paradox_hit.generation.examples import encode
from paradox_hit.generation.likelihood import likelihood
from paradox_hit.generation.synthesis import generate_for
from paradox_hit.reports.generation import generation_report
from paradox_hit.reports.report import Report

logger = logging.getLogger(__name__)


def held_out_rows(corpus: DatasetDict, split: str) -> Dataset:
    if not len(corpus[split]):
        raise InputError(f"The {split} split is empty. Add authors who have three texts or more.")
    return corpus[split]


def evaluate_checkpoint(
    generator: ParadoxPipeline,
    corpus: DatasetDict,
    split: str,
    name: str,
    tagger: LanguageTagger | None = None,
    seed: int = 0,
    **decoding: Any,
) -> Report:
    rows, model = held_out_rows(corpus, split), generator.model
    if strangers := set(rows["author"][:]) - model.config.persona2id.keys():
        logger.warning(
            "The model does not know %d of the authors, who get the unknown persona.", len(strangers)
        )
    scores = likelihood(model, encode(rows, generator.tokenizer, model.config), rows["text"][:])
    set_seed(seed)
    outputs = {
        "unseeded": generate_for(generator, rows, False, **decoding),
        "seeded": generate_for(generator, rows, True, **decoding),
    }
    return generation_report(
        rows,
        training_rows(corpus),
        outputs,
        name=name,
        tagger=tagger,
        likelihood=scores,
        seed=seed,
        device=str(model.device),
    )


def evaluate_outputs(
    file: str,
    corpus: DatasetDict | None,
    split: str,
    columns: Mapping[str, str] | None = None,
    tagger: LanguageTagger | None = None,
    seed: int = 0,
    device: str = "cpu",
) -> Report:
    """The file has a `prediction` for each text of the split, in order, or brings its own `reference`."""
    table = read_table(
        file, ["prediction"], ["seeded_prediction", "reference", "author"], columns, keep_empty=True
    ).to_dict()
    if "reference" in table:
        table = _with_references(table, file)
        authors = table.get("author", [""] * len(table["reference"]))
        rows = Dataset.from_dict({"author": authors, "text": table["reference"]})
    elif corpus is None:
        raise InputError(f"{file} has no column 'reference'. Add one, or give the corpus with --data.")
    else:
        rows = held_out_rows(corpus, split)
    conditions = {"unseeded": "prediction", "seeded": "seeded_prediction"}
    outputs = {condition: table[column] for condition, column in conditions.items() if column in table}
    training = None if corpus is None else training_rows(corpus)
    return generation_report(
        rows, training, outputs, name=Path(source_name(file)).name, tagger=tagger, seed=seed, device=device
    )


def _with_references(table: dict[str, list[str]], file: str) -> dict[str, list[str]]:
    """An empty prediction scores 0, but against an empty reference there is nothing to score."""
    if dropped := table["reference"].count(""):
        logger.warning("%s: dropped %d rows with an empty reference.", source_name(file), dropped)
    return {name: [*compress(column, table["reference"])] for name, column in table.items()}
