"""The one reader: a file, a folder or a `datasets` name becomes rows of strings."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

import datasets
import pyarrow
from datasets import Dataset, Features, List, Value

from paradox_hit.corpora.columns import (
    LIST_COLUMNS,
    NAME_COLUMNS,
    Columns,
    MissingColumnError,
    Row,
    as_strings,
)
from paradox_hit.corpora.conll import read_conll
from paradox_hit.corpora.lines import check_size, stream_lines
from paradox_hit.corpora.tables import (
    HEADER_SEARCH_ROWS,
    find_header,
    read_dataset,
    read_delimited,
    read_json,
    read_parquet,
    read_workbook,
)
from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)

Reader = Callable[[Path, Columns], Iterator[Row]]


def _read_plain(path: Path, columns: Columns) -> Iterator[Row]:
    if len(columns.needed) > 1 or columns.renamed:
        # Only a table can serve, and its reader says which column is missing.
        yield from read_delimited(path, columns)
        return
    for number, line in enumerate(stream_lines(path), 1):
        yield Row(f"{path}, line {number}", {columns.required[0]: line})


def _read_text_file(path: Path, columns: Columns) -> Iterator[Row]:
    """A .txt file is whatever people did not find another suffix for."""
    head = [line for line in islice(stream_lines(path), HEADER_SEARCH_ROWS) if line.strip()]
    if head and all(line.lstrip().startswith('{"') for line in head):
        return read_json(path, columns)
    _, delimiter, header = find_header(path, columns)
    # One comma beside the word "text" happens in prose too, so a table must keep its shape.
    if len(header) > 1 and columns.fit(header) and sum(delimiter in line for line in head) > 0.8 * len(head):
        return read_delimited(path, columns)
    if "tokens" in columns.required:
        return read_conll(path, columns)
    tabbed = ["\t" in line.strip() for line in head if not line.startswith("# ")]
    if len(tabbed) > 1 and all(tabbed):
        return read_delimited(path, columns)
    return _read_plain(path, columns)


def _read_conll_file(path: Path, columns: Columns) -> Iterator[Row]:
    if "tokens" in columns.required:
        return read_conll(path, columns)
    if columns.needed != ["text"]:
        raise MissingColumnError(f"{path}: CoNLL has only words and tags. Give a table of {columns.needed}.")
    sentences = read_conll(path, Columns(["tokens"]))
    return (Row(place, {"text": " ".join(values["tokens"])}) for place, values in sentences)


READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json),
    **dict.fromkeys([".conll", ".conllu", ".iob", ".bio"], _read_conll_file),
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".txt": _read_text_file,
}
_OTHER_FORMATS = {".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".zip", ".gz", ".bz2", ".xz", ".zst"}


def read_file(path: Path, columns: Columns) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files are not read. Unpack it, or save it as CSV or xlsx.")
    if not path.is_file():
        raise InputError(f"{path}: not a regular file. Write the data to a file first.")
    check_size(path, path.stat().st_size)
    return READERS.get(suffix, _read_text_file)(path, columns)


_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*/\w[\w.-]*)(:(?P<configuration>[\w.-]+))?")
_SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_NOT_DATA = {"readme", "license", "dataset_info", "dataset_infos"}


class UnknownSourceError(InputError):
    """Nothing has this name, so that a caller may add the names that it knows."""


def read_table(
    source: str | Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    keep_empty: bool = False,
) -> Dataset:
    """Read the `required` columns and those of `optional` that the source has, as strings.

    `columns` maps these names to the source's. Plain text fills the one required column. Rows with an
    empty text are dropped and counted, unless `keep_empty` is set.
    """
    wanted = Columns(required, optional, columns or {})
    rows = read_rows(source, wanted, keep_empty)
    present = [name for name in wanted.names if any(name in row.values for row in rows)]
    return to_dataset([row.values for row in rows], present)


def read_rows(source: str | Path, columns: Columns, keep_empty: bool = False) -> list[Row]:
    return list(chain.from_iterable(read_splits(source, columns, keep_empty).values()))


def read_splits(source: str | Path, columns: Columns, keep_empty: bool = False) -> dict[str, list[Row]]:
    """The rows of train, validation and test, as far as the source has them. A file is all train."""
    splits: dict[str, list[Row]] = {"train": [], "validation": [], "test": []}
    for name, unread in _parts(str(source), columns):
        rows = [as_strings(row) for row in unread]
        splits[_split_named(name)] += rows if keep_empty else _without_empty(rows, columns)
    if not any(splits.values()):
        raise InputError(
            f"{source}: no row has any {' and '.join(columns.required)}. Check that it has data."
        )
    return {name: rows for name, rows in splits.items() if rows}


def to_dataset(records: Sequence[Mapping[str, object]], names: Sequence[str]) -> Dataset:
    """String columns have their type even when there is no row to infer it from."""
    features = {name: List(Value("string")) if name in LIST_COLUMNS else Value("string") for name in names}
    table = {name: [row.get(name, [] if name in LIST_COLUMNS else "") for row in records] for name in names}
    # Dataset.from_dict would check each cell again in Python.
    return Dataset(pyarrow.table(table, schema=Features(features).arrow_schema))


def _parts(source: str, columns: Columns) -> list[tuple[str, Iterable[Row]]]:
    path = Path(source).expanduser()
    if (path / "dataset_dict.json").is_file() or (path / "state.json").is_file():
        loaded = datasets.load_from_disk(str(path))
    elif source and path.is_dir():
        return [(str(file.relative_to(path)), read_file(file, columns)) for file in _data_files(path)]
    elif source and path.exists():
        return [("train", read_file(path, columns))]
    else:
        loaded = _load_from_hub(source)
    splits = {"train": loaded} if isinstance(loaded, Dataset) else loaded
    return [(name, read_dataset(split, f"{source}, split {name}", columns)) for name, split in splits.items()]


def _data_files(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in READERS
        and file.stem.lower() not in _NOT_DATA
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(f"{folder}: no data file in this folder. These are read: {', '.join(READERS)}.")
    check_size(folder, sum(file.stat().st_size for file in files))
    return files


def _load_from_hub(source: str) -> datasets.DatasetDict:
    path, match = Path(source), _HUB_NAME.fullmatch(source)
    # A mistyped path must not turn into a request to the Hub.
    if not match or path.suffix.lower() in READERS or path.parent.is_dir():
        raise UnknownSourceError(f"{source}: no such file or folder. Give a path, or owner/name on the Hub.")
    try:
        return datasets.load_dataset(match["name"], match["configuration"])
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        raise InputError(
            f"{source}: no such file, and `datasets` could not load it ({error}). Check the name; a "
            "configuration is chosen as owner/name:configuration."
        ) from error


def _split_named(name: str) -> str:
    words = re.findall("[a-z]+", name.lower())
    # The last such word decides, so that dev/train.csv is train and test/0000.parquet is test.
    return next((_SPLIT_WORDS[word] for word in reversed(words) if word in _SPLIT_WORDS), "train")


def _without_empty(rows: list[Row], columns: Columns) -> list[Row]:
    kept, dropped = [], []
    for row in rows:
        empty = [name for name in columns.required if not row.values[name]]
        if not empty:
            kept.append(row)
        elif all(name in (*NAME_COLUMNS, "tags") for name in empty):
            raise InputError(f"{row.place}: the {empty[0]} cell is empty. Fill it in, or remove the row.")
        elif any(row.values.values()):
            dropped.append(row.place)
    if dropped and kept:
        logger.warning("Dropped %d rows with an empty text, the first at %s.", len(dropped), dropped[0])
    return kept
