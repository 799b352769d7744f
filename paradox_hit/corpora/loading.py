"""Load a named set or a user's source as a corpus of authors, or as the data of one of HIT's tasks."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import chain
from pathlib import Path

from datasets import Dataset, DatasetDict

from paradox_hit.corpora.cleaning import Cleaner
from paradox_hit.corpora.columns import Columns, MissingColumnError, Row, warn_of_lookalikes
from paradox_hit.corpora.named import bangor_miami, persona_twitter
from paradox_hit.corpora.named.catalog import NamedSet, find_named, read_named, suggesting_names
from paradox_hit.corpora.sources import read_rows, read_splits, to_dataset
from paradox_hit.corpora.splits import (
    Record,
    Splits,
    code_mixed_text,
    split_by_author,
    split_by_bucket,
    text_key,
)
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
        records = _read_authored(source, Columns(_COLUMNS, ["time"], columns or {}), "generation")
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
        records = _read_authored(source, Columns(["text"], ["author", "time"], columns or {}))
    return to_dataset(_cleaned(records, cleaner, source) if cleaner else records, _COLUMNS)


def _read_authored(source: str | Path, columns: Columns, task: str | None = None) -> list[Record]:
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


_TASK_COLUMNS = {
    "text-classification": ["text", "label"],
    "token-classification": ["tokens", "tags"],
    "seq2seq": ["source", "target"],
    "fill-mask": ["text"],
}
_ZERO_SHOT = "zero-shot-classification"


def load_task_data(
    source: str | Path,
    task: str,
    *,
    columns: Mapping[str, str] | None = None,
    validation: str | Path | None = None,
    test: str | Path | None = None,
) -> DatasetDict:
    """Load train, validation and test. Held-out splits that are not given are taken from train by hash."""
    if task == _ZERO_SHOT:
        data = load_task_data(
            source, "text-classification", columns=columns, validation=validation, test=test
        )
        return _with_candidates(data, source)
    if task not in _TASK_COLUMNS:
        raise InputError(f"{task!r} is not a task. The tasks are: {', '.join([*_TASK_COLUMNS, _ZERO_SHOT])}.")
    named_task = None if task == "fill-mask" else task
    held_out = {name: file for name, file in {"validation": validation, "test": test}.items() if file}
    if named := find_named(source, columns, named_task):
        if held_out:
            raise InputError(f"{source} is a named set with its own splits. Leave out validation and test.")
        splits = _named_texts(str(source), named) if task == "fill-mask" else read_named(named)
    else:
        with suggesting_names(named_task):
            given = _read(source, task, columns or {})
        for name, file in held_out.items():
            given[name] = [row for split in _read(file, task, columns or {}).values() for row in split]
        splits = _split(given, source)
    names = list(splits["train"][0])
    return DatasetDict({name: to_dataset(records, names) for name, records in splits.items()})


def _with_candidates(data: DatasetDict, source: str | Path) -> DatasetDict:
    """Each row gets its label in words, and all of the set's labels to choose from."""
    words = named.label_words if (named := find_named(source, None)) else {}
    labels = {name: [words.get(label, label) for label in rows["label"][:]] for name, rows in data.items()}
    if len(candidates := sorted(set(chain(*labels.values())))) < 2:
        raise InputError(
            f"{source}: every label is {candidates[0]!r}. There must be two or more to choose from."
        )
    if meaningless := [label for label in candidates if not any(map(str.isalpha, label))]:
        raise InputError(
            f"{source}: zero-shot classification reads labels as words, and {meaningless[0]!r} is none. "
            "Write the labels out, as in positive and negative."
        )
    return DatasetDict(
        {
            name: Dataset.from_dict(
                {"text": data[name]["text"][:], "label": own, "candidates": [candidates] * len(own)}
            )
            for name, own in labels.items()
        }
    )


def _named_texts(name: str, named: NamedSet) -> Splits:
    if named.parts:
        splits = read_named(named)
    else:
        splits = {split: rows.to_list() for split, rows in load_author_corpus(name).items()}
        splits["train"] += splits.pop("occasional")
    return split_by_bucket(
        {split: [{"text": code_mixed_text(row)} for row in splits[split]] for split in splits}
    )


def _read(source: str | Path, task: str, renamed: Mapping[str, str]) -> Splits:
    if task == "fill-mask":
        splits = _read_any_text(source, renamed)
        return {
            name: [{"text": code_mixed_text(row.values)} for row in rows] for name, rows in splits.items()
        }
    splits = read_splits(source, Columns(_TASK_COLUMNS[task], renamed=renamed))
    warn_of_lookalikes(chain.from_iterable(splits.values()))
    return {name: [_checked(row) for row in rows] for name, rows in splits.items()}


def _read_any_text(source: str | Path, renamed: Mapping[str, str]) -> dict[str, list[Row]]:
    failures = []
    for column in ["text"] if renamed else ["text", "target", "tokens"]:
        try:
            return read_splits(source, Columns([column], renamed=renamed))
        except MissingColumnError as error:
            failures.append(error)
    raise failures[0]


def _checked(row: Row) -> Record:
    if "tags" in row.values:
        tokens, tags = row.values["tokens"], row.values["tags"]
        if len(tokens) != len(tags):
            raise InputError(
                f"{row.place}: {len(tokens)} tokens but {len(tags)} tags. Give each token one tag."
            )
        if not all(tokens) or not all(tags):
            raise InputError(
                f"{row.place}: this sentence has an empty token or tag. Fill it in or remove it."
            )
    return row.values


def _split(given: Splits, source: str | Path) -> Splits:
    if "train" not in given:
        raise InputError(f"{source}: it has only {' and '.join(given)} rows. Add a train split.")
    splits = split_by_bucket(given)
    if not splits["train"]:
        raise InputError(
            f"{source}: its {len(given['train'])} rows all fell to validation and test. Add more rows, or "
            "give validation and test files."
        )
    for name in ("validation", "test"):
        if name in given and not splits[name]:
            raise InputError(f"{source}: every {name} text also stands in train. Hold out texts that differ.")
        if not splits[name]:
            logger.warning(
                "%s: too few rows for any to fall to %s. Add rows, or a %s file.", source, name, name
            )
        if name in given and (dropped := len(given[name]) - len(splits[name])):
            logger.warning("%s: dropped %d %s rows whose text also stands in train.", source, dropped, name)
    return splits
