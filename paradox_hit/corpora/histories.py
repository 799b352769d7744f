"""Give each text its author's earlier texts, and keep held-out text out of training."""

import logging
from collections import defaultdict, deque

from datasets import Dataset, DatasetDict, List, Value

from paradox_hit.corpora.splits import text_key
from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)

_TRAINING = ("train", "occasional")


def with_history(corpus: DatasetDict, size: int = 1) -> DatasetDict:
    """Add `history`: up to `size` of the author's earlier training texts, newest first."""
    if size < 0:
        raise InputError(f"The size of a history cannot be {size}. Give 0 or more.")
    latest: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=size))
    splits = {}
    for name in sorted(corpus, key=lambda name: name not in _TRAINING):
        table = corpus[name].to_dict()
        table["history"] = []
        for author, text in zip(table["author"], table["text"], strict=True):
            table["history"].append(list(latest[author]))
            if name in _TRAINING:
                latest[author].appendleft(text)
        features = corpus[name].features.copy()
        features["history"] = List(Value("string"))
        splits[name] = Dataset.from_dict(table, features)
    return DatasetDict({name: splits[name] for name in corpus})


def without_held_out(corpus: DatasetDict) -> DatasetDict:
    """Drop training rows whose text also stands in validation or test. Call it before `with_history`."""
    held_out = {
        text_key(text) for name in corpus if name not in _TRAINING for text in corpus[name]["text"][:]
    }
    splits = dict(corpus)
    training = [name for name in _TRAINING if name in corpus]
    for name in training:
        table = corpus[name].to_dict()
        kept = [i for i, text in enumerate(table["text"]) if text_key(text) not in held_out]
        table = {column: [values[i] for i in kept] for column, values in table.items()}
        splits[name] = Dataset.from_dict(table, corpus[name].features)
    if not any(len(splits[name]) for name in training):
        raise InputError("Every training text also stands in validation or test. Add texts that differ.")
    if dropped := sum(len(corpus[name]) - len(splits[name]) for name in training):
        logger.info("Dropped %d training texts that also stand in validation or test.", dropped)
    return DatasetDict(splits)
