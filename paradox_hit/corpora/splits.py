"""Split rows into training and held-out parts, the same way on every machine."""

from __future__ import annotations

import hashlib
import logging
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from paradox_hit.corpora.same_text import text_key
from paradox_hit.errors import InputError

if TYPE_CHECKING:
    from datasets import DatasetDict

logger = logging.getLogger(__name__)

Record = dict[str, Any]
Splits = dict[str, list[Record]]

_AUTHOR_SPLITS = ("train", "validation", "test", "occasional")
_FEWEST_TEXTS_OF_A_PERSONA = 3


def split_by_author(records: Iterable[Record]) -> Splits:
    """Hold out the last quarter of each author's texts, which come in time order."""
    by_author: dict[str, list[Record]] = {}
    for record in records:
        by_author.setdefault(record["author"], []).append(record)
    personas = [author for author, texts in by_author.items() if len(texts) >= _FEWEST_TEXTS_OF_A_PERSONA]
    # Taking turns keeps the halves even in a small corpus, where a hash's parity would not.
    validated = set(sorted(personas, key=_digest)[::2])
    splits: Splits = {name: [] for name in _AUTHOR_SPLITS}
    for author, texts in sorted(by_author.items()):
        if len(texts) < _FEWEST_TEXTS_OF_A_PERSONA:
            splits["occasional"] += texts
            continue
        held_out = round(len(texts) / 4)
        splits["train"] += texts[:-held_out]
        splits["validation" if author in validated else "test"] += texts[-held_out:]
    if len(personas) == 1:
        half = (len(splits["validation"]) + 1) // 2
        splits["validation"], splits["test"] = splits["validation"][:half], splits["validation"][half:]
    return splits


def split_by_bucket(given: Mapping[str, list[Record]], keep_repeats: bool = False) -> Splits:
    """Take from train the held-out splits that are not given, and drop held-out rows that train has."""
    splits: Splits = {"train": [], **{name: list(given.get(name, [])) for name in ("validation", "test")}}
    bucket_splits = {0: "test", 1: "test", 2: "validation"}
    for record in given["train"]:
        name = bucket_splits.get(int(_digest(_record_key(record))[:8], 16) % 10, "train")
        splits["train" if name in given else name].append(record)
    if not keep_repeats:
        seen = {_record_key(record) for record in splits["train"]}
        for name in ("validation", "test"):
            splits[name] = [record for record in splits[name] if _record_key(record) not in seen]
    return splits


def unseen_places(rows: Iterable[Record], training: Iterable[Record]) -> list[int]:
    """The places of the `rows` whose text is not among the `training` rows."""
    seen = set(map(_record_key, training))
    return [place for place, row in enumerate(rows) if _record_key(row) not in seen]


def code_mixed_text(record: Record) -> str:
    """A row's text, its tokens joined, or the target of a pair."""
    return " ".join(record["tokens"]) if "tokens" in record else record.get("target") or record["text"]


def _record_key(record: Record) -> str:
    return text_key(record["source"] if "source" in record else code_mixed_text(record))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


_TRAINING = ("train", "occasional")


def with_history(corpus: DatasetDict, size: int = 1) -> DatasetDict:
    """Add `history`: up to `size` of the author's earlier training texts, newest first."""
    from datasets import Dataset, DatasetDict, List, Value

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
    from datasets import Dataset, DatasetDict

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
