"""The one reader: a file, standard input, a folder or a `datasets` name becomes rows of strings."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from modeling_hit.words import OLD_RULES
from paradox_hit.corpora.chats import looks_like_a_chat, read_chat
from paradox_hit.corpora.columns import (
    LIST_COLUMNS,
    NAME_COLUMNS,
    Columns,
    Row,
    as_strings,
    warn_of_lookalikes,
)
from paradox_hit.corpora.conll import (
    MOST_LINES,
    as_sentences,
    is_tag,
    looks_like_conll,
    looks_like_inline_tags,
    read_conll,
    read_inline_tags,
)
from paradox_hit.corpora.lines import (
    MAX_FILE_BYTES,
    MAX_LINE_BYTES,
    STANDARD_INPUT,
    Lines,
    check_size,
    source_name,
)
from paradox_hit.corpora.tables import (
    find_header,
    read_dataset,
    read_delimited,
    read_json,
    read_parquet,
    read_workbook,
)
from paradox_hit.errors import InputError

if TYPE_CHECKING:  # `datasets` takes seconds to import, and reading a text file does not need it
    from datasets import Dataset, DatasetDict

logger = logging.getLogger(__name__)

_DELIMITED = (".csv", ".tsv", ".tab")
_JSON = (".jsonl", ".ndjson", ".json")
_CONLL = (".conll", ".conllu", ".iob", ".bio")
_PACKED = {".parquet": read_parquet, ".xlsx": read_workbook}
DATA_SUFFIXES = (*_DELIMITED, *_JSON, *_CONLL, *_PACKED, ".txt")
UNREAD_SUFFIXES = (".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".zip", ".gz", ".bz2", ".xz", ".zst")
_NOT_DATA = {"readme", "license", "dataset_info", "dataset_infos"}
_HEAD_LINES = 100
_USUAL_COLUMNS = ("author", "time", "label", "id")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*/\w[\w.-]*)(:(?P<configuration>[\w.-]+))?(#(?P<split>[\w.-]+))?")
_SPLIT_WORDS = {
    **dict.fromkeys(["train", "training", "trn"], "train"),
    **dict.fromkeys(
        ["validation", "validate", "valid", "val", "dev", "development", "eval", "evaluation"], "validation"
    ),
    **dict.fromkeys(
        ["test", "testing", "tst", "testa", "testb", "blind", "unseen", "holdout", "heldout"], "test"
    ),
}
_OLD_SPLIT_WORDS = {"train", "training", "validation", "valid", "val", "dev", "test", "testing"}


class UnknownSourceError(InputError):
    """Nothing has this name, so that a caller may add the names that it knows."""


class Part(NamedTuple):
    """A file of a folder, or a split of a data set. Nothing is read until `rows` is iterated."""

    name: str
    split: str | None  # train, validation or test; None for a split of any other name
    rows: Iterator[Row]
    is_train_by_default: bool = False  # a file in a folder, whose name shows no split


def read_table(
    source: str | Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    keep_empty: bool = False,
) -> Dataset:
    """Read the `required` columns and those of `optional` that the source has, as strings.

    `columns` maps these names to the source's. Plain text fills the one required column. Rows with an
    empty text are dropped and counted, unless `keep_empty` is set. Wholly empty rows are always dropped.
    """
    rows = read_rows(source, Columns(required, optional, columns or {}), keep_empty)
    warn_of_lookalikes(rows)
    present = [name for name in (*required, *optional) if any(name in row.values for row in rows)]
    return to_dataset([row.values for row in rows], present)


def read_rows(source: str | Path, columns: Columns, keep_empty: bool = False) -> list[Row]:
    """The rows of all the parts of a source."""
    rows = []
    for part in read_parts(source, columns):
        own = [row for row in part.rows if len(row.values) == 1 or any(row.values.values())]
        rows += own if keep_empty else without_empty(own, columns)
    if not rows:
        raise no_rows_error(source, columns)
    return rows


def no_rows_error(source: str | Path, columns: Columns) -> InputError:
    return InputError(
        f"{source_name(source)}: no row has any {' and '.join(columns.required)}. Check that it has data."
    )


def without_empty(rows: Iterable[Row], columns: Columns) -> list[Row]:
    """Drop the rows that lack a text. One that lacks only its author, its label or its tags is an error."""
    kept, dropped = [], []
    for row in rows:
        empty = [name for name in columns.required if not any(row.values[name])]
        if not empty:
            kept.append(row)
        elif all(name in (*NAME_COLUMNS, "tags") for name in empty):
            raise InputError(f"{row.place}: the {empty[0]} cell is empty. Fill it in, or remove the row.")
        elif any(row.values.values()):
            dropped.append(row.place)
    if dropped and kept:
        logger.warning("Dropped %d rows with an empty text, the first at %s.", len(dropped), dropped[0])
    return kept


def to_dataset(records: Sequence[Mapping[str, object]], names: Sequence[str]) -> Dataset:
    """String columns have their type even when there is no row to infer it from."""
    import pyarrow
    from datasets import Dataset, Features, List, Value

    features = {name: List(Value("string")) if name in LIST_COLUMNS else Value("string") for name in names}
    table = {name: [row.get(name, [] if name in LIST_COLUMNS else "") for row in records] for name in names}
    # Dataset.from_dict would check each cell again in Python.
    return Dataset(pyarrow.table(table, schema=Features(features).arrow_schema))


def read_parts(
    source: str | Path, columns: Columns, streaming: bool = False, look_ahead: bool = True
) -> list[Part]:
    """The parts of a source: train, then validation, then test. A single file is all train.

    A `streaming` caller keeps no rows, so a text file may have any size. Without `look_ahead`, the format
    of a pipe is told from its first line alone, and no line waits for later ones.
    """

    def part(file: str | Path, split: str | None = "train") -> Part:
        rows = _finished(_read_file(file, columns, streaming, look_ahead), columns)
        return Part(source_name(file), split or "train", rows, is_train_by_default=not split)

    path = local_path(source)
    if source == STANDARD_INPUT:
        return [part(STANDARD_INPUT)]
    if (path / "dataset_dict.json").is_file() or (path / "state.json").is_file():
        loaded = _load_saved(path)
    elif source and path.is_dir():
        files = data_files(path)
        if not files:
            raise InputError(
                f"{path}: no data file in this folder. These are read: {', '.join(DATA_SUFFIXES)}."
            )
        if not streaming:
            check_size(path, sum(file.stat().st_size for file in files))
        return _in_split_order(part(file, split_named(str(file.relative_to(path)))) for file in files)
    elif source and path.exists():
        return [part(path)]
    else:
        loaded = _load_from_hub(str(source))
    parts = []
    for split, dataset in (loaded if isinstance(loaded, dict) else {"train": loaded}).items():
        name = f"{source}, split {split}"
        parts.append(Part(name, split_named(split), _finished(read_dataset(dataset, name, columns), columns)))
    return _in_split_order(parts)


def _in_split_order(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: (part.split == "test", part.split == "validation"))


def local_path(source: str | Path) -> Path:
    """With ~ expanded. `Path.expanduser` would raise for a file called ~old.csv."""
    return Path(os.path.expanduser(source))  # noqa: PTH111


def data_files(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.rglob("*"))
        if is_data_file(file.relative_to(folder)) and file.is_file()
    ]


def is_data_file(relative_path: Path) -> bool:
    """Whether a file at this place in a folder is read with the folder."""
    is_hidden = any(part.startswith((".", "~$")) for part in relative_path.parts)
    has_data_name = (
        relative_path.suffix.lower() in DATA_SUFFIXES and relative_path.stem.lower() not in _NOT_DATA
    )
    return has_data_name and not is_hidden


def split_named(name: str) -> str | None:
    """The last word that names a split decides, so dev/train.csv is train and test/0000.parquet is test."""
    if OLD_RULES.get():
        known = [word for word in re.findall("[a-z]+", name.lower()) if word in _OLD_SPLIT_WORDS]
        return _SPLIT_WORDS[known[-1]] if known else "train"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = re.findall("[a-z]+", re.sub(r"(?<=h[eo]ld)[ _-](?=out)", "", spaced))
    stems = (re.sub("(set|data)$", "", word) for word in reversed(words))
    return next((_SPLIT_WORDS[stem] for stem in stems if stem in _SPLIT_WORDS), None)


def _load_saved(folder: Path) -> Dataset | DatasetDict:
    import datasets

    try:
        return datasets.load_from_disk(str(folder))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{folder}: a file of this saved data set is damaged or missing ({error}). Save it again."
        ) from error


def _load_from_hub(source: str) -> Dataset | DatasetDict:
    path, match = Path(source), _HUB_NAME.fullmatch(source)
    # A mistyped path must not turn into a request to the Hub.
    if not match or path.suffix.lower() in DATA_SUFFIXES or path.parent.is_dir():
        raise UnknownSourceError(f"{source}: no such file or folder. Give a path, or owner/name on the Hub.")
    import datasets

    try:
        loaded = datasets.load_dataset(match["name"], match["configuration"])
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        raise InputError(
            f"{source}: no such file, and `datasets` could not load it ({error}). Check the name; a "
            "configuration is chosen as owner/name:configuration."
        ) from error
    if match["split"] and match["split"] not in loaded:
        raise InputError(f"{source}: no split {match['split']!r}. Choose from: {', '.join(loaded)}.")
    return loaded[match["split"]] if match["split"] else loaded


def _finished(rows: Iterable[Row], columns: Columns) -> Iterator[Row]:
    """What all formats share: empty rows go, words are joined, and the cells become strings."""
    for row in map(as_strings, as_sentences(rows, columns)):
        if "text" in columns.required and "text" not in row.values:
            row.values["text"] = " ".join(filter(None, row.values.pop("tokens")))
            row = as_strings(row)  # the joined text has a limit too
        yield row


def _read_file(file: str | Path, columns: Columns, streaming: bool, look_ahead: bool) -> Iterator[Row]:
    path = Path(file)
    suffix, is_pipe = path.suffix.lower(), file == STANDARD_INPUT or not path.is_file()
    if suffix in UNREAD_SUFFIXES:
        raise InputError(f"{path}: {suffix} files are not read. Unpack it, or save it as CSV or xlsx.")
    if suffix in _PACKED:
        if is_pipe:
            raise InputError(f"{path}: not a regular file. Write the data to a file first.")
        check_size(path, path.stat().st_size)
        yield from _PACKED[suffix](path, columns)
        return
    head_size = 1 if is_pipe and not look_ahead else _HEAD_LINES
    # A JSON list is often one line.
    lines = Lines(file, head_size, MAX_FILE_BYTES if suffix in _JSON else MAX_LINE_BYTES)
    if not streaming or suffix == ".json":
        lines.limit_size()
    yield from _reader_for(lines, suffix, columns)(lines, columns)


def _reader_for(lines: Lines, suffix: str, columns: Columns) -> Callable[[Lines, Columns], Iterator[Row]]:
    """People save any format as .txt, and CoNLL as .tsv, so the first lines have a say beside the suffix."""
    if suffix in _JSON or _JSON_START.match("\n".join(lines.head)):
        return read_json
    head = [line for line in lines.head if line.strip()]
    # The usual columns count whether or not they are asked for, so that all callers see the same format.
    usual = replace(columns, optional=[*columns.optional, *_USUAL_COLUMNS])
    top = find_header(lines, usual)
    known_names = len({positions[0] for positions in usual.matches(top.names).values()})
    is_header = len(top.names) > 1 and usual.fit(top.names)
    is_first = bool(head) and lines.head[top.number - 1] == head[0]
    # "text" may stand after a comma in a chat, or be a token of CoNLL, but not beside another column's name.
    if is_header and known_names > 1:
        return read_delimited
    by_content = not OLD_RULES.get()
    if by_content and looks_like_a_chat(head):
        return read_chat
    if by_content and looks_like_inline_tags(head):
        return read_inline_tags
    starts_with_header = is_header and is_first and not is_tag(top.names[-1])
    is_conll = suffix in _CONLL or (by_content and looks_like_conll(lines.head))
    if is_conll and not starts_with_header:
        return read_conll
    delimited_lines = sum(top.delimiter in line for line in head) if len(top.names) > 1 else 0
    keeps_its_shape = delimited_lines > max(MOST_LINES * len(head), 1)  # which prose with commas does not
    if suffix in _DELIMITED or (keeps_its_shape and (is_header or (known_names and is_first))):
        return read_delimited
    if "tokens" in columns.required:
        return read_conll
    tabbed = ["\t" in line.strip() for line in head if not line.startswith("# ")]
    # Only a table can serve these, and its reader says which column is missing.
    if (len(tabbed) > 1 and all(tabbed)) or len(columns.required) > 1 or columns.mapped:
        return read_delimited
    return _read_plain


def _read_plain(lines: Lines, columns: Columns) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        # A row that is written out again keeps its spaces, so that offsets refer to the line as it was given.
        yield Row(
            f"{lines.name}, line {number}",
            {columns.required[0]: line if columns.keep_others else line.strip()},
        )
