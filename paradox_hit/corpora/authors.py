"""Corpora of texts with their authors."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

from datasets import DatasetDict

from paradox_hit.corpora.cleaning import Cleaner
from paradox_hit.corpora.columns import Columns
from paradox_hit.corpora.named import persona_twitter
from paradox_hit.corpora.splits import Record, split_by_author
from paradox_hit.corpora.tables import read_rows, to_dataset
from paradox_hit.corpora.times import in_time_order
from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)

_EVERY_STEP = Cleaner()


def load_author_corpus(
    source: str | Path, *, cleaner: Cleaner = _EVERY_STEP, columns: Mapping[str, str] | None = None
) -> DatasetDict:
    """Clean a corpus of authors' texts, and split it by author and time."""
    if source == "persona-twitter":
        splits = persona_twitter.read(cleaner)
    else:
        rows = in_time_order(read_rows(source, Columns(["author", "text"], ["time"], columns or {})))
        splits = split_by_author(_cleaned((row.values for row in rows), cleaner, str(source), True))
    return DatasetDict({name: to_dataset(records, ["author", "text"]) for name, records in splits.items()})


def _cleaned(records: Iterable[Record], cleaner: Cleaner, source: str, drop_repeats: bool) -> list[Record]:
    kept, seen = [], set()
    dropped: Counter[str] = Counter()
    for record in records:
        author, text = record.get("author", ""), cleaner(record["text"])
        if not any(map(str.isalpha, text)):
            dropped["had no letter left after cleaning"] += 1
        elif drop_repeats and (author, text) in seen:
            dropped["repeated an earlier text of their author"] += 1
        else:
            seen.add((author, text))
            kept.append({**record, "text": text})
    if not kept:
        steps = ", ".join(step for step, is_on in asdict(cleaner).items() if is_on) or "no step"
        raise InputError(
            f"{source}: none of its {dropped.total()} texts has a letter left after cleaning ({steps}). "
            "Switch off the steps that remove them, or check that the text column is the right one."
        )
    for reason, count in dropped.items():
        logger.warning("%s: dropped %d texts that %s.", source, count, reason)
    return kept
