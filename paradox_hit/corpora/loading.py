"""Load a named set or a user's source as a corpus of authors, or as the data of one of HIT's tasks."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from modeling_hit.words import OLD_RULES
from paradox_hit.corpora.cleaning import Cleaner
from paradox_hit.corpora.columns import Columns, MissingColumnError, Row, warn_of_lookalikes
from paradox_hit.corpora.lines import source_name, within_limit
from paradox_hit.corpora.named import bangor_miami, persona_twitter
from paradox_hit.corpora.named.catalog import NamedSet, find_named, read_named, suggesting_names
from paradox_hit.corpora.same_text import text_key
from paradox_hit.corpora.sources import (
    Part,
    no_rows_error,
    read_parts,
    read_rows,
    split_named,
    to_dataset,
    without_empty,
)
from paradox_hit.corpora.splits import Record, Splits, code_mixed_text, split_by_author, split_by_bucket
from paradox_hit.corpora.times import in_time_order
from paradox_hit.errors import InputError

if TYPE_CHECKING:  # `datasets` takes seconds to import, and reading a text file does not need it
    from datasets import Dataset, DatasetDict

logger = logging.getLogger(__name__)

_EVERY_STEP = Cleaner()
_AUTHOR_AND_TEXT = ["author", "text"]
_ZERO_SHOT = "zero-shot-classification"
# The last of two columns is the answer, which a published test split may hide.
_TASK_COLUMNS = {
    "text-classification": ["text", "label"],
    "token-classification": ["tokens", "tags"],
    "seq2seq": ["source", "target"],
    "fill-mask": ["text"],
}
_HIDDEN_ANSWERS = {"", "-1", "-1.0", "-100", "?"}


def load_author_corpus(
    source: str | Path, *, cleaner: Cleaner = _EVERY_STEP, columns: Mapping[str, str] | None = None
) -> DatasetDict:
    """Clean a corpus of authors' texts, and split it into train, validation, test and occasional."""
    from datasets import DatasetDict

    named = find_named(source, columns, "generation")
    if source == "persona-twitter":
        splits = persona_twitter.read(cleaner)
    else:
        if named:
            records = _named_records(str(source), named)
        else:
            rows = _authored_rows(source, _authored_columns(_AUTHOR_AND_TEXT, columns), "generation")
            records = [row.values for row in in_time_order(rows)]
        splits = split_by_author(_cleaned(records, cleaner, source, drop_repeats=True))
    return DatasetDict({name: to_dataset(records, _AUTHOR_AND_TEXT) for name, records in splits.items()})


def read_authored_texts(
    source: str | Path,
    *,
    cleaner: Cleaner | None = None,
    columns: Mapping[str, str] | None = None,
    needs_order: bool = True,
) -> Dataset:
    """Every text of a source, unsplit, in time order for each author. Without authors, `author` is "".

    Times that give no order are an error, or only a warning if the caller does not say that it `needs_order`.
    """
    named = find_named(source, columns)
    if source == "persona-twitter":
        return to_dataset(list(chain.from_iterable(persona_twitter.read(cleaner).values())), _AUTHOR_AND_TEXT)
    if named:
        records = _named_records(str(source), named)
    else:
        ordered = in_time_order if needs_order else _in_order_if_possible
        records = [
            row.values for row in ordered(_authored_rows(source, _authored_columns(["text"], columns)))
        ]
    return to_dataset(_cleaned(records, cleaner, source) if cleaner else records, _AUTHOR_AND_TEXT)


def stream_rows(
    source: str | Path,
    columns: Mapping[str, str] | None = None,
    *,
    by_time: bool = False,
    look_ahead: bool = True,
) -> Iterator[Row]:
    """Each row of any source, with its `text`, which may be empty, and all its other cells.

    Text files are not held in memory, unless they have times and are to be ordered `by_time`. Without
    `look_ahead`, each line of a pipe gives its row before the next is read.
    """
    if named := find_named(source, columns):
        yield from (Row(str(source), record, record) for record in _named_records(str(source), named))
        return
    wanted = _authored_columns(["text"], columns, keep_others=True)
    if not by_time:  # an author or a time that is not used need not be valid
        wanted = replace(wanted, optional=[name for name in wanted.optional if name in wanted.mapped])
    with suggesting_names(None):
        parts = read_parts(source, wanted, streaming=True, look_ahead=look_ahead)
    rows = chain.from_iterable(part.rows for part in parts)
    first = list(islice(rows, 1))
    if by_time and look_ahead and first and "time" in first[0].values:
        held = within_limit(source_name(source), chain(first, rows), lambda row: len(str(row.cells)))
        yield from _in_order_if_possible(list(held))
    else:
        yield from chain(first, rows)


def _authored_columns(
    required: Sequence[str], renamed: Mapping[str, str] | None, keep_others: bool = False
) -> Columns:
    optional = [name for name in ("author", "time", "date") if name not in required]
    renamed = dict(renamed or {})
    ignores_time = not renamed.get("time", "used") and "date" not in renamed  # of which the date is a part
    if ignores_time or OLD_RULES.get():
        optional.remove("date")
    return Columns(required, optional, renamed, keep_others)


def _authored_rows(source: str | Path, columns: Columns, task: str | None = None) -> list[Row]:
    with suggesting_names(task):
        rows = read_rows(source, columns)
    warn_of_lookalikes(rows)
    return rows


def _in_order_if_possible(rows: list[Row]) -> list[Row]:
    try:
        return in_time_order(rows)
    except InputError as error:
        logger.warning("The rows keep the order of the file. %s", error)
        return rows


def _named_records(name: str, named: NamedSet) -> list[Record]:
    """The rows of all the splits, each with its `text`."""
    if name == "persona-twitter":
        return list(chain.from_iterable(persona_twitter.read(None).values()))
    if name == "bangor-miami":
        return list(bangor_miami.read())
    return [{**row, "text": code_mixed_text(row)} for split in read_named(named).values() for row in split]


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
            f"{source_name(source)}: none of its {dropped.total()} texts has a letter left after cleaning "
            f"({steps}). Switch off the steps that remove them, or check the text column."
        )
    for reason, count in dropped.items():
        logger.warning("%s: dropped %d texts that %s.", source, count, reason)
    return kept


def load_task_data(
    source: str | Path,
    task: str,
    *,
    columns: Mapping[str, str] | None = None,
    validation: str | Path | None = None,
    test: str | Path | None = None,
) -> DatasetDict:
    """Load train, validation and test. Held-out splits that are not given are taken from train by hash."""
    from datasets import DatasetDict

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
    from datasets import Dataset, DatasetDict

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
    if task != "fill-mask":
        splits = _read_splits(source, Columns(_TASK_COLUMNS[task], renamed=renamed))
        warn_of_lookalikes(chain.from_iterable(splits.values()))
        return {name: [_checked(row) for row in rows] for name, rows in splits.items()}
    try:
        splits = _read_splits(source, Columns(["text"], renamed=renamed))
    except MissingColumnError as no_text:
        if any(renamed.values()):
            raise
        try:
            splits = _read_splits(source, Columns(["target"]))
        except MissingColumnError:
            raise no_text from None
    return {name: [{"text": code_mixed_text(row.values)} for row in rows] for name, rows in splits.items()}


def _read_splits(source: str | Path, columns: Columns) -> dict[str, list[Row]]:
    """The source's own train, validation and test. A test split whose answers are hidden is left empty."""
    columns = columns if OLD_RULES.get() else replace(columns, optional=["split"])
    parts = _parts_with_a_role(read_parts(source, columns))
    splits: dict[str, list[Row]] = {}
    hidden = set()
    for part in chain.from_iterable(map(_by_split_column, parts)):
        split = part.split or "train"
        training = splits.get("train", [])
        rows = list(part.rows) if split == "train" else _rows_with_answers(part, columns, training)
        if rows is None:
            logger.warning("%s: it has no %s, so it is left out of scoring.", part.name, columns.required[-1])
            hidden.add(split)
        elif rows := without_empty(rows, columns):
            splits.setdefault(split, []).extend(rows)
    if not splits:
        raise no_rows_error(source, columns)
    # Validation is needed for training, so it is taken from train. Such a test would pass for the real one.
    return ({"test": []} if "test" in hidden else {}) | splits


def _by_split_column(part: Part) -> list[Part]:
    """A training file whose `split` column marks some rows as held out is divided by it."""
    rows = ((row.values.pop("split", ""), row) for row in part.rows)
    if part.split in ("validation", "test"):
        return [part._replace(rows=(row for _, row in rows))]
    splits: dict[str, list[Row]] = {"train": []}
    for name, row in rows:
        splits.setdefault((name and split_named(name)) or "train", []).append(row)
    if not splits["train"]:  # a held-out part that was saved alone is a file like any other
        splits = {"train": list(chain.from_iterable(splits.values()))}
    return [Part(part.name, split, iter(own)) for split, own in splits.items()]


def _parts_with_a_role(parts: list[Part]) -> list[Part]:
    """Without the splits of unknown names, which may be held out. A source's only split is its train."""
    if len(parts) == 1:
        return parts
    for part in parts:
        if part.split is None:
            logger.warning(
                "%s: left out, since it is not train, validation or test. To use it, give it as a source of "
                "its own: owner/name#split, or its folder.",
                part.name,
            )
    known = [part for part in parts if part.split]
    if not known:
        raise InputError(
            f"{parts[0].name}: no split is called train. Give the one to train on: owner/name#split, or "
            "its folder."
        )
    unnamed = [part.name for part in known if part.is_train_by_default]
    if unnamed and len(unnamed) < len(known):
        logger.warning(
            "%s (%d such in all): taken as train, since its name shows no split.", unnamed[0], len(unnamed)
        )
    return known


def _rows_with_answers(part: Part, columns: Columns, training: list[Row]) -> list[Row] | None:
    """None if the answers are hidden: their column is absent, empty, or a placeholder such as GLUE's -1."""
    *inputs, answer = columns.required
    try:
        rows = list(part.rows)
    except MissingColumnError as error:
        if inputs and error.column == answer:
            return None
        raise
    # Where -1 is a class, as in a sentiment of -1, 0 or 1, the training rows have it too.
    are_hidden = inputs and rows and _answers(rows, answer) <= _HIDDEN_ANSWERS - _answers(training, answer)
    return None if are_hidden else rows


def _answers(rows: list[Row], column: str) -> set[str]:
    cells = [row.values[column] for row in rows]
    return set(chain.from_iterable(cells) if column == "tags" else cells)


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
        if given.get(name) and not splits[name]:
            raise InputError(f"{source}: every {name} text also stands in train. Hold out texts that differ.")
        if name not in given and not splits[name]:
            logger.warning(
                "%s: too few rows for any to fall to %s. Add rows, or a %s file.", source, name, name
            )
        if name in given and (dropped := len(given[name]) - len(splits[name])):
            logger.warning("%s: dropped %d %s rows whose text also stands in train.", source, dropped, name)
    return splits
