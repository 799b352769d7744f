"""The texts that a PARADOX run trains and validates on."""

import logging
from importlib.resources import files

from datasets import Dataset, DatasetDict, concatenate_datasets

from paradox_hit.corpora import (
    NAMED_SETS,
    Cleaner,
    load_author_corpus,
    load_task_data,
    read_authored_texts,
    text_key,
    with_history,
    without_held_out,
)
from paradox_hit.errors import InputError
from paradox_hit.generation.arguments import ParadoxArguments

logger = logging.getLogger(__name__)

SAMPLE_CORPUS = str(files(__package__) / "sample_corpus.tsv")


def load_corpus(
    source: str, cleaner: Cleaner, columns: dict[str, str] | None, history_size: int
) -> DatasetDict:
    """The splits with their histories, and with no held-out text in training."""
    corpus = load_author_corpus(source, cleaner=cleaner, columns=columns or None)
    return with_history(without_held_out(corpus), history_size)


def load_training_corpus(args: ParadoxArguments, history_size: int) -> DatasetDict:
    if args.data is None:
        logger.warning("No --data was given, so this trains on a small model-written sample corpus.")
    corpus = load_corpus(
        args.data or SAMPLE_CORPUS, Cleaner.without(args.keep), args.renamed_columns, history_size
    )
    if not len(corpus["validation"]):
        raise InputError(
            f"{args.data}: no text is left for validation. Add authors who have three texts or more."
        )
    return corpus


def training_rows(corpus: DatasetDict) -> Dataset:
    return concatenate_datasets([corpus["train"], corpus["occasional"]])


def pretraining_rows(args: ParadoxArguments, corpus: DatasetDict) -> Dataset:
    """Further texts by nobody in particular, and none that `corpus` has."""
    cleaner = Cleaner.without(args.keep)
    known = {text_key(text) for split in corpus.values() for text in split["text"][:]}
    texts = []
    for source in args.pretraining_data:
        for text in map(cleaner, _pretraining_texts(source)):
            if any(map(str.isalpha, text)) and (key := text_key(text)) not in known:
                known.add(key)
                texts.append(text)
    return Dataset.from_dict({"author": [None] * len(texts), "text": texts, "history": [[]] * len(texts)})


def _pretraining_texts(source: str) -> list[str]:
    """Of a named set only the training split, and of a parallel one both sides."""
    if source not in NAMED_SETS:
        return read_authored_texts(source)["text"][:]
    if NAMED_SETS[source].task == "seq2seq":
        pairs = load_task_data(source, "seq2seq")["train"]
        return [*pairs["target"][:], *pairs["source"][:]]
    return load_task_data(source, "fill-mask")["train"]["text"][:]
