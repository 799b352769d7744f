"""Read formats whose rows carry their own column names: JSON, Parquet and `datasets` tables."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet
from datasets import ClassLabel, Dataset

from paradox_hit.corpora.columns import Columns
from paradox_hit.corpora.limits import check_size
from paradox_hit.corpora.lines import decode, stream_lines
from paradox_hit.corpora.values import Row
from paradox_hit.errors import InputError

# Numbers keep their spelling, so that a long id loses no digit.
_parse_json = partial(json.loads, parse_int=str, parse_float=str, strict=False)


def read_json(path: Path, columns: Columns) -> Iterator[Row]:
    """Read JSON Lines or one JSON list of objects, whichever the file holds."""
    with path.open("rb") as stream:
        is_list = stream.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
    keys: dict[tuple[str, ...], dict[str, int]] = {}
    for place, record in _list_items(path) if is_list else _line_items(path):
        if not isinstance(record, dict):
            raise InputError(
                f'{place}: not a JSON object. Write each row like {{"{columns.names[0]}": ...}}.'
            )
        header = tuple(record)
        if header not in keys:
            keys[header] = columns.locate(header, place)
        yield Row(place, {name: record[header[i]] for name, i in keys[header].items()})


def _line_items(path: Path) -> Iterable[tuple[str, Any]]:
    for number, line in enumerate(stream_lines(path), 1):
        if line.strip():
            yield f"{path}, line {number}", _parse(line, path, number)


def _list_items(path: Path) -> Iterable[tuple[str, Any]]:
    items = _parse(decode(path.read_bytes(), path), path, 1)
    return ((f"{path}, item {number}", item) for number, item in enumerate(items, 1))


def _parse(text: str, path: Path, first_line: int) -> Any:
    try:
        return _parse_json(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {first_line + error.lineno - 1}: broken JSON at character {error.colno} "
            f"({error.msg}). Write one object on each line, or one list of objects."
        ) from error
    except RecursionError as error:
        raise InputError(f"{path}, line {first_line}: JSON nested too deeply. Write flat objects.") from error


def read_parquet(path: Path, columns: Columns) -> Iterator[Row]:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            header = file.schema_arrow.names
            used = sorted({header[i] for i in columns.locate(header, str(path)).values()})
            check_size(path, _unpacked_bytes(file.metadata, used))
            table = file.read(used)
        dataset = Dataset(table)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}). Export it again.") from error
    return read_dataset(dataset, str(path), columns)


def _unpacked_bytes(metadata: pyarrow.parquet.FileMetaData, names: list[str]) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(i) for group in groups for i in range(group.num_columns))
    # A column of lists is stored as name.list.element.
    return sum(
        chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema.split(".list.")[0] in names
    )


def read_dataset(dataset: Dataset, name: str, columns: Columns) -> Iterator[Row]:
    header = dataset.column_names
    theirs = {ours: header[i] for ours, i in columns.locate(header, name).items()}
    dataset = dataset.select_columns(sorted(set(theirs.values()))).with_format(None)
    check_size(name, dataset.data.nbytes)
    table = dataset[:]
    values = [_with_label_names(table[column], dataset.features[column]) for column in theirs.values()]
    for number, cells in enumerate(zip(*values, strict=True), 1):
        yield Row(f"{name}, row {number}", dict(zip(theirs, cells, strict=True)))


def _with_label_names(values: list[Any], feature: Any) -> list[Any]:
    if isinstance(feature, ClassLabel):
        return [None if value is None or value < 0 else feature.names[value] for value in values]
    if isinstance(getattr(feature, "feature", None), ClassLabel):
        return [_with_label_names(value or [], feature.feature) for value in values]
    return values
