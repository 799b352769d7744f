"""Corpora of texts with their authors."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import chain
from pathlib import Path

from datasets import Dataset, DatasetDict

from paradox_hit.corpora.cleaning import Cleaner
from paradox_hit.corpora.columns import Columns
from paradox_hit.corpora.named import bangor_miami, persona_twitter
from paradox_hit.corpora.named.lookup import find_named, suggesting_names
from paradox_hit.corpora.named.sets import read_named
from paradox_hit.corpora.spellings import warn_of_lookalikes
from paradox_hit.corpora.splits import Record, code_mixed_text, split_by_author, text_key
from paradox_hit.corpora.tables import read_rows, to_dataset
from paradox_hit.corpora.times import in_time_order
from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)

_EVERY_STEP = Cleaner()
_COLUMNS = ["author", "text"]


def load_author_corpus(
    source: str | Path, *, cleaner: Cleaner = _EVERY_STEP, columns: Mapping[str, str] | None = None
) -> DatasetDict:
    """Clean a corpus of authors' texts, and split it into train, validation, test and occasional."""
    find_named(source, columns, "generation")
    if source == "persona-twitter":
        splits = persona_twitter.read(cleaner)
    else:
        records = _read(source, Columns(_COLUMNS, ["time"], columns or {}), "generation")
        splits = split_by_author(_cleaned(records, cleaner, source, drop_repeats=True))
    return DatasetDict({name: to_dataset(records, _COLUMNS) for name, records in splits.items()})


def read_authored_texts(
    source: str | Path, *, cleaner: Cleaner | None = None, columns: Mapping[str, str] | None = None
) -> Dataset:
    """Every text of a source, unsplit, in time order for each author. Without authors, `author` is ""."""
    named = find_named(source, columns)
    if source == "persona-twitter":
        return to_dataset(list(chain.from_iterable(persona_twitter.read(cleaner).values())), _COLUMNS)
    if named and named.parts:
        records = [{"text": code_mixed_text(row)} for split in read_named(named).values() for row in split]
    else:
        records = _read(source, Columns(["text"], ["author", "time"], columns or {}))
    return to_dataset(_cleaned(records, cleaner, source) if cleaner else records, _COLUMNS)


def _read(source: str | Path, columns: Columns, task: str | None = None) -> list[Record]:
    if source == "bangor-miami":
        return list(bangor_miami.read())
    with suggesting_names(task):
        rows = read_rows(source, columns)
    warn_of_lookalikes(rows)
    return [row.values for row in in_time_order(rows)]


def _cleaned(
    records: Iterable[Record], cleaner: Cleaner, source: str | Path, drop_repeats: bool = False
) -> list[Record]:
    kept, seen = [], set()
    dropped: Counter[str] = Counter()
    for record in records:
        author, text = record.get("author", ""), cleaner(record["text"])
        key = (author, text_key(text))
        if not any(map(str.isalpha, text)):
            dropped["had no letter left after cleaning"] += 1
        elif drop_repeats and key in seen:
            dropped["repeated an earlier text of their author"] += 1
        else:
            seen.add(key)
            kept.append({"author": author, "text": text})
    if not kept:
        steps = ", ".join(step for step, is_on in asdict(cleaner).items() if is_on) or "no step"
        raise InputError(
            f"{source}: none of its {dropped.total()} texts has a letter left after cleaning ({steps}). "
            "Switch off the steps that remove them, or check that the text column is the right one."
        )
    for reason, count in dropped.items():
        logger.warning("%s: dropped %d texts that %s.", source, count, reason)
    return kept
