"""Split rows into training and held-out parts, the same way on every machine."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

Record = dict[str, Any]
Splits = dict[str, list[Record]]

_AUTHOR_SPLITS = ("train", "validation", "test", "occasional")
_FEWEST_TEXTS_OF_A_PERSONA = 3


def text_key(text: str) -> str:
    """What two texts share when they count as the same: their lowercase form with single spaces."""
    return " ".join(text.lower().split())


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
