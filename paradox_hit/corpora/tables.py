"""Read the formats that have named columns: delimited text, xlsx, JSON, Parquet and `datasets` tables."""

import csv
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import pyarrow
import pyarrow.parquet
from datasets import ClassLabel, Dataset

from paradox_hit.corpora.columns import Columns, Row
from paradox_hit.corpora.lines import MAX_LINE_BYTES, check_size, decode, stream_lines
from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)


HEADER_SEARCH_ROWS = 30
_DELIMITERS = ",\t;|"
# The csv module takes a carriage return for the end of a row. No decoded text has this stand-in.
_CARRIAGE_RETURN = "\ud800"

NumberedCells = tuple[int, list[str]]


def find_header(path: Path, columns: Columns) -> tuple[int, str, list[str]]:
    """The line number, delimiter and cells of the first line that looks most like the header."""
    delimiters = _DELIMITERS if path.suffix.lower() == ".csv" else "\t" + _DELIMITERS
    candidates = []
    for number, line in enumerate(islice(stream_lines(path), HEADER_SEARCH_ROWS), 1):
        for delimiter in delimiters:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                candidates.append((number, delimiter, cells))
    return max(candidates, key=lambda found: _likeness(found[2], columns), default=(1, ",", []))


def read_delimited(path: Path, columns: Columns) -> Iterator[Row]:
    header_line, delimiter, header = find_header(path, columns)
    if not any(header):
        return
    positions = _locate(header, header_line, f"{path}, line", columns)
    width = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    for number, cells in _body(path, header_line, delimiter, len(header)):
        if not cells or cells == header or (len(cells) != len(header) and not "".join(cells).strip()):
            continue
        if len(cells) < width or "".join(cells[len(header) :]).strip():
            raise InputError(
                f"{path}, line {number}: {len(cells)} cells under a header of {width}. Give the row one cell "
                f"for each column, with double quotes around a text that holds {delimiter!r} or a line break."
            )
        yield Row(f"{path}, line {number}", {name: cells[i] for name, i in positions.items()})


def _body(path: Path, header_line: int, delimiter: str, width: int) -> Iterable[NumberedCells]:
    unread = islice(stream_lines(path), header_line, None)
    if delimiter != "\t":
        return _unquote(path, unread, header_line, delimiter)
    lines = list(unread)
    if any(line.count("\t") != width - 1 for line in lines if line):
        return _unquote(path, lines, header_line, delimiter)
    # Many programs write tab-separated files with no quoting, where a text may open with a quote mark.
    # Each line has a row's cells, so quotes count only if they keep to their lines.
    with suppress(InputError):
        quoted = list(_unquote(path, lines, header_line, delimiter))
        if width == 1 or len(quoted) == len(lines):
            return quoted
    return enumerate((line.split("\t") if line else [] for line in lines), header_line + 1)


def _unquote(path: Path, lines: Iterable[str], offset: int, delimiter: str) -> Iterator[NumberedCells]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    guarded = (line.replace("\r", _CARRIAGE_RETURN) + "\n" for line in lines)
    reader = csv.reader(guarded, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    number = offset + 1
    try:
        for cells in reader:
            yield number, [cell.replace(_CARRIAGE_RETURN, "\r") for cell in cells]
            number = offset + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {number}: a quoted text does not end with its cell. Put double quotes around the "
            "whole text, and double each one inside it."
        ) from error


def read_workbook(path: Path, columns: Columns) -> Iterator[Row]:
    sheets = {title: rows for title, rows in _read_sheets(path).items() if rows}
    if not sheets:
        return
    headers = {title: _sheet_header(rows, columns) for title, rows in sheets.items()}
    fitting = [title for title, (_, header) in headers.items() if columns.fit(header)]
    if len(fitting) > 1:
        raise InputError(f"{path}: the sheets {fitting} all have these columns. Save the one to read alone.")
    title = fitting[0] if fitting else next(iter(sheets))
    header_row, header = headers[title]
    positions = _locate(header, header_row, f"{path}, sheet {title!r}, row", columns)
    for number, cells in enumerate(sheets[title][header_row:], header_row + 1):
        if _as_header(cells) != header:
            values = {name: cells[i] if i < len(cells) else None for name, i in positions.items()}
            yield Row(f"{path}, sheet {title!r}, row {number}", values)


def _read_sheets(path: Path) -> dict[str, list[Sequence[Any]]]:
    import openpyxl  # slow to import, and few runs need it

    try:
        with ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook:
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # some programs record too small a range
            return {sheet.title: list(map(_unescaped, sheet.values)) for sheet in workbook.worksheets}
    except (BadZipFile, KeyError, ParseError, OSError) as error:
        raise InputError(f"{path}: not a readable xlsx file. Save it again as xlsx or as CSV.") from error


def _unescaped(cells: Sequence[Any]) -> list[Any]:
    """openpyxl leaves a carriage return as Excel stores it."""
    return [cell.replace("_x000D_", "\r") if isinstance(cell, str) else cell for cell in cells]


def _locate(header: Sequence[str], number: int, place: str, columns: Columns) -> dict[str, int]:
    positions = columns.locate(header, f"{place} {number}")
    if number > 1:
        logger.warning("%s %d: taken for the header. What stands above it is not read.", place, number)
    return positions


def _sheet_header(rows: Sequence[Sequence[Any]], columns: Columns) -> NumberedCells:
    candidates = enumerate(map(_as_header, rows[:HEADER_SEARCH_ROWS]), 1)
    return max(candidates, key=lambda found: _likeness(found[1], columns))


def _as_header(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]


def _likeness(cells: Sequence[str], columns: Columns) -> tuple[bool, int, int]:
    matches = len(columns.matches(cells))
    # With no name to go by, a message should still show the first row that has several cells.
    return columns.fit(cells), matches, 0 if matches else min(2, sum(bool(cell.strip()) for cell in cells))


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


def __getattr__(name: str) -> object:  # TEMPORARY
    if name != "read_rows":
        raise AttributeError(name)
    from paradox_hit.corpora.sources import read_rows

    return read_rows
