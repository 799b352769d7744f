"""Read the formats that have named columns: delimited text, xlsx, JSON, Parquet and `datasets` tables.

These call the parsers that pandas and `datasets` call (csv, openpyxl, json and pyarrow) directly, since a
message needs each row's line, and a packed file must be measured before it is expanded.
"""

from __future__ import annotations

import csv
import json
import logging
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile, ZipFile

from modeling_hit.words import OLD_RULES
from paradox_hit.corpora.columns import Columns, Header, Row, is_blank, spelled
from paradox_hit.corpora.lines import (
    MAX_FILE_BYTES,
    MAX_LINE_BYTES,
    MAX_TEXT_CHARACTERS,
    Lines,
    check_line,
    check_size,
    within_limit,
)
from paradox_hit.errors import InputError
from paradox_hit.moved import names_from

if TYPE_CHECKING:
    import pyarrow
    from datasets import Dataset
    from openpyxl.worksheet.worksheet import Worksheet
    from pyarrow.parquet import ParquetFile

logger = logging.getLogger(__name__)

SHEET_ROWS = 1_048_576  # the most that xlsx allows
# A spreadsheet runs a CSV cell that starts like this, so it is written with an apostrophe in front.
FORMULA = re.compile(r"'*\s*[=+@-]")
_HEADER_SEARCH_ROWS = 30
_UNNAMED_COLUMNS = 100  # so far from the left, a column of a sheet is read even without a name
_DELIMITERS = ",\t;|"
# The csv module takes a carriage return for the end of a row. No decoded text has this stand-in.
_CARRIAGE_RETURN = "\ud800"
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_XLSX_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
# Decimal keeps the spelling of a number, such as 1.10.
_JSON = json.JSONDecoder(parse_float=Decimal, strict=False)
_WHITE_SPACE = re.compile(r"\s*")
_ROWS_PER_BATCH = 1024
# What a row and a value of a packed file count towards the size limit, however well they are compressed.
_ROW_BYTES, _VALUE_BYTES = 32, 8

NumberedCells = tuple[int, list[str]]


class HeaderRow(NamedTuple):
    """A row near the top of a table that may be its header."""

    number: int
    names: list[str]
    delimiter: str = ""


def find_header(lines: Lines, columns: Columns) -> HeaderRow:
    """The first line that looks most like the header, under the delimiter that makes it so."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    delimiters = _DELIMITERS if lines.name.lower().endswith(".csv") else "\t" + _DELIMITERS
    candidates = []
    for number, line in enumerate(lines.head[:_HEADER_SEARCH_ROWS], 1):
        # Splitting a huge text four ways would take long, and only a first line that long can be a header.
        for delimiter in delimiters if number == 1 or len(line) <= MAX_TEXT_CHARACTERS else "":
            with suppress(csv.Error):
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                candidates.append(HeaderRow(number, names, delimiter))
    return _likeliest(candidates, columns)


def _likeliest(candidates: Iterable[HeaderRow], columns: Columns) -> HeaderRow:
    def likeness(row: HeaderRow) -> tuple[bool, bool, int, int]:
        found = columns.matches(row.names)
        # With no name to go by, a message should still show the first row that has several cells.
        filled = 0 if found else min(2, sum(not is_blank(name) for name in row.names))
        return not columns.missing(found), found.keys() >= {*columns.required}, len(found), filled

    return max(candidates, key=likeness, default=HeaderRow(1, []))


def _header(top: HeaderRow, columns: Columns, place: str) -> Header:
    header = Header(list(map(_without_apostrophe, top.names)), columns, f"{place} {top.number}")
    if top.number > 1:
        logger.warning("%s %d: taken for the header. What stands above it is not read.", place, top.number)
    return header


def _width(cells: Sequence[object]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if not is_blank(cell)), default=0)


def read_delimited(lines: Lines, columns: Columns) -> Iterator[Row]:
    top = find_header(lines, columns)
    if not (width := _width(top.names)):
        return
    header = _header(top, columns, f"{lines.name}, line")
    for number, cells in _body(lines, top):
        place = f"{lines.name}, line {number}"
        if cells == top.names:  # where two files were joined
            continue
        if len(cells) != len(top.names) and all(map(is_blank, cells)):
            yield Row(place, {})
        elif len(cells) < width or _width(cells[len(top.names) :]):
            raise InputError(
                f"{place}: {len(cells)} cells under a header of {width}. Give the row one cell for each "
                f"column, with double quotes around a text that holds {top.delimiter!r} or a line break."
            )
        else:
            padding = [""] * (len(top.names) - len(cells))
            yield header.row(
                place, [_without_apostrophe(cell) if "'" in cell else cell for cell in cells] + padding
            )


def _without_apostrophe(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) and not OLD_RULES.get() else cell


def _body(lines: Lines, top: HeaderRow) -> Iterable[NumberedCells]:
    if top.delimiter != "\t":
        return _unquote(islice(lines, top.number, None), top, lines.name)
    lines.limit_size()
    body = list(islice(lines, top.number, None))
    if any(line.count("\t") != len(top.names) - 1 for line in body if line):
        return _unquote(body, top, lines.name)
    # Many programs write tab-separated files with no quoting, where a text may open with a quote mark.
    # Each line has a row's cells, so quotes count only if they keep to their lines.
    with suppress(InputError):
        quoted = list(_unquote(body, top, lines.name))
        if len(top.names) == 1 or len(quoted) == len(body):
            return quoted
    return enumerate((line.split("\t") if line else [] for line in body), top.number + 1)


def _unquote(body: Iterable[str], top: HeaderRow, name: str) -> Iterator[NumberedCells]:
    guarded = (line.replace("\r", _CARRIAGE_RETURN) + "\n" for line in body)
    reader = csv.reader(guarded, delimiter=top.delimiter, strict=True, skipinitialspace=top.delimiter != "\t")
    number = top.number + 1
    try:
        for cells in reader:
            yield number, [cell.replace(_CARRIAGE_RETURN, "\r") for cell in cells]
            number = top.number + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: a quoted text does not end with its cell. Put double quotes around the "
            "whole text, and double each one inside it."
        ) from error


def read_workbook(path: Path, columns: Columns) -> list[Row]:
    import openpyxl  # slow to import, and few runs need it

    try:
        with ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook:
            tops = {sheet.title: _sheet_header(sheet, columns) for sheet in workbook.worksheets}
            filled = [title for title, top in tops.items() if top.names]
            fitting = [title for title in filled if columns.fit(tops[title].names)]
            # Words stand in for a text only where no sheet has the text itself.
            fitting = [
                one for one in fitting if columns.matches(tops[one].names).keys() >= {*columns.required}
            ] or fitting
            if len(fitting) > 1:
                raise InputError(
                    f"{path}: the sheets {fitting} all have these columns. Save the one to read alone."
                )
            if not filled:
                return []
            title = (fitting or filled)[0]
            return list(_sheet_rows(workbook[title], tops[title], columns, path))
    except InputError:
        raise
    # openpyxl has no error of its own, and both of its XML parsers raise a SyntaxError.
    except (*_ZIP_ERRORS, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a readable xlsx file. Save it again as xlsx or as CSV.") from error


def _sheet_header(sheet: Worksheet, columns: Columns) -> HeaderRow:
    sheet.reset_dimensions()  # some programs record too small a range, and others the whole sheet
    rows = enumerate(sheet.iter_rows(max_row=_HEADER_SEARCH_ROWS, values_only=True), 1)
    candidates = (HeaderRow(number, [*map(spelled, cells[: _width(cells)])]) for number, cells in rows)
    return _likeliest((row for row in candidates if row.names), columns)


def _sheet_rows(sheet: Worksheet, top: HeaderRow, columns: Columns, path: Path) -> Iterator[Row]:
    place = f"{path}, sheet {sheet.title!r}, row"
    # A note far to the right of the header does not make a table of all the empty columns before it.
    used = [i for i, name in enumerate(top.names) if name or i < _UNNAMED_COLUMNS]
    names = [top.names[i] for i in used]
    header = _header(top._replace(names=names), columns, place)
    # Without `max_col`, each row would be padded as far as its last styled cell.
    rows = sheet.iter_rows(top.number + 1, SHEET_ROWS, max_col=len(top.names), values_only=True)
    size, empty = 0, None
    for number, padded in enumerate(rows, top.number + 1):
        if padded is empty:  # openpyxl gives one and the same tuple for all the rows that are absent
            continue
        cells = [padded[i] for i in used]
        if cells.count(None) == len(cells):
            if empty is None:
                yield Row(f"{place} {number}", {})
            empty = padded
            continue
        # One long text can be stored once, and stand in every cell.
        size += sum(len(cell) if isinstance(cell, str) else _VALUE_BYTES for cell in cells)
        check_size(path, size)
        empty = None
        if [*map(spelled, cells)] != names:
            yield header.row(f"{place} {number}", [*map(_unescaped, cells)])


def _unescaped(cell: object) -> object:
    """openpyxl leaves a control character, such as a carriage return, as Excel stores it."""
    if not isinstance(cell, str) or "_x" not in cell:
        return cell
    return _XLSX_ESCAPE.sub(lambda code: chr(int(code[1], 16)), cell)


def read_json(lines: Lines, columns: Columns) -> Iterator[Row]:
    """Read JSON Lines, a list of objects, or an object that holds such a list."""
    headers: dict[tuple[str, ...], Header] = {}
    for place, record in _json_records(lines, columns):
        if not isinstance(record, dict):
            raise InputError(
                f'{place}: not a JSON object. Write each row like {{"{columns.names[0]}": ...}}.'
            )
        if record:
            if (keys := tuple(record)) not in headers:
                headers[keys] = Header(keys, columns, place)
            yield headers[keys].row(place, [*record.values()])


def _json_records(lines: Lines, columns: Columns) -> Iterator[tuple[str, object]]:
    first = next(filter(None, map(str.strip, lines.head)), "")
    if first.startswith("[") or first.endswith(("{", "[", ",")):  # a value that goes on over many lines
        lines.limit_size()
        pieces: Iterable[tuple[int, str]] = [(1, "\n".join(lines))]
    else:
        pieces = enumerate(lines, 1)
    for first_line, piece in pieces:
        for number, value, size in _json_values(piece, lines.name, first_line):
            place = f"{lines.name}, line {number}"
            if (items := _listed_rows(value, columns, place)) is None:
                check_line(lines.name, number, size)
                yield place, value
            else:
                place = lines.name if number == 1 else place
                yield from ((f"{place}, item {i}", item) for i, item in enumerate(items, 1))


def _json_values(text: str, name: str, first_line: int) -> Iterator[tuple[int, object, int]]:
    """Each value in `text`, with its line and its length."""
    number, counted, end = first_line, 0, 0
    while (start := _WHITE_SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        number, counted = number + text.count("\n", counted, start), start
        try:
            value, end = _JSON.raw_decode(text, start)
        except json.JSONDecodeError as error:
            is_cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
            raise InputError(
                f"{name}, line {first_line + error.lineno - 1}: broken JSON at character {error.colno} "
                f"({'it is cut off' if is_cut else error.msg}). Write one object on each line, or one "
                "list of objects."
            ) from error
        except RecursionError as error:
            raise InputError(f"{name}, line {number}: JSON nested too deeply. Write flat objects.") from error
        except (ValueError, ArithmeticError) as error:
            raise InputError(f"{name}, line {number}: a number is too large. Put it in quotes.") from error
        yield number, value, end - start


def _listed_rows(value: object, columns: Columns, place: str) -> list[object] | None:
    """The rows of a list, or of a wrapper such as {"data": [...]}. None if `value` is itself a row."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if columns.fit([*value]) and all(map(_is_pandas_column, value.values())):
        numbers = dict.fromkeys(chain.from_iterable(value.values()))
        return [{name: column.get(number) for name, column in value.items()} for number in numbers]
    lists = {
        key: own for key, own in value.items() if isinstance(own, list) and own and isinstance(own[0], dict)
    }
    if not lists or columns.fit([*value]):
        return None
    fitting = [key for key, rows in lists.items() if columns.fit([*rows[0]])]
    if len(fitting) > 1:
        raise InputError(f"{place}: {fitting} each hold a list of rows. Save each list as a file of its own.")
    # Where no list fits, the message about the missing column should show the keys of the likeliest rows.
    return (
        lists[fitting[0]]
        if fitting
        else lists.get("data", next(iter(lists.values())) if len(value) == 1 else None)
    )


def _is_pandas_column(value: object) -> bool:
    """`DataFrame.to_json` by default writes each column as {row number: cell}."""
    return isinstance(value, dict) and all(map(str.isdecimal, value))


def read_parquet(path: Path, columns: Columns) -> Iterator[Row]:
    import pyarrow  # it and `datasets` are slow to import, so each function that needs them does so itself
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            schema = file.schema_arrow
            used = [schema.names[i] for i in Header(schema.names, columns, str(path)).used]
            batches = list(within_limit(path, _packed_batches(file, path, used), _expanded_bytes))
        yield from _arrow_rows(batches, {name: _feature(schema, name) for name in used}, str(path), columns)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}). Export it again.") from error


def _feature(schema: pyarrow.Schema, name: str) -> object:
    """The column's type in `datasets`, which has the names of its labels. None if it has no such type."""
    import pyarrow
    from datasets import Features

    try:
        return Features.from_arrow_schema(pyarrow.schema([schema.field(name)], schema.metadata))[name]
    except ValueError:
        return None


def _packed_batches(file: ParquetFile, path: Path, names: list[str]) -> Iterator[pyarrow.RecordBatch]:
    """Batches that are small however the file expands: a repeated text stays one entry of a dictionary."""
    import pyarrow
    from pyarrow.parquet import ParquetFile

    groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
    # The parts of a nested column are stored under paths such as tokens.list.element.
    nested = tuple(
        f"{name}." for name in names if pyarrow.types.is_nested(file.schema_arrow.field(name).type)
    )
    chunks = [
        chunk
        for group in groups
        for chunk in map(group.column, range(group.num_columns))
        if chunk.path_in_schema in names or chunk.path_in_schema.startswith(nested)
    ]
    stored = [chunk.total_uncompressed_size for chunk in chunks]
    counted = _ROW_BYTES * sum(group.num_rows for group in groups) + _VALUE_BYTES * sum(
        chunk.num_values for chunk in chunks
    )
    check_size(path, max(sum(stored), counted))
    has_dictionary = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    # Other encodings can repeat a value too, but no value is longer than its chunk.
    batch_size = min(max(MAX_FILE_BYTES // max([1, *stored]), 1), _ROWS_PER_BATCH)
    with ParquetFile(path, read_dictionary=sorted(has_dictionary)) as packed:
        for group in range(len(groups)):
            yield from packed.iter_batches(batch_size, [group], names, use_threads=False)


def _expanded_bytes(data: pyarrow.RecordBatch | pyarrow.Array) -> int:
    import pyarrow.compute

    if isinstance(data, pyarrow.RecordBatch):
        return sum(map(_expanded_bytes, data.columns))
    if isinstance(data, pyarrow.StructArray):
        return sum(map(_expanded_bytes, data.flatten()))
    if isinstance(data, pyarrow.DictionaryArray):
        lengths = pyarrow.compute.binary_length(data.dictionary).take(data.indices)
        return pyarrow.compute.sum(lengths, min_count=0).as_py()
    return _expanded_bytes(data.values) if pyarrow.types.is_nested(data.type) else data.nbytes


def read_dataset(dataset: Dataset, name: str, columns: Columns) -> Iterator[Row]:
    names = dataset.column_names
    dataset = dataset.select_columns([names[i] for i in Header(names, columns, name).used])
    check_size(name, dataset.data.nbytes)
    yield from _arrow_rows(
        dataset.with_format("arrow").iter(_ROWS_PER_BATCH), dataset.features, name, columns
    )


def _arrow_rows(
    batches: Iterable[pyarrow.RecordBatch | pyarrow.Table],
    features: Mapping[str, object],
    name: str,
    columns: Columns,
) -> Iterator[Row]:
    header = Header([*features], columns, name)
    rows = (
        zip(
            *(_with_label_names(batch[column].to_pylist(), kind) for column, kind in features.items()),
            strict=True,
        )
        for batch in batches
    )
    for number, cells in enumerate(chain.from_iterable(rows), 1):
        yield header.row(f"{name}, row {number}", cells)


def _with_label_names(values: list, feature: object) -> list:
    """A ClassLabel of -1 is a hidden label."""
    from datasets import ClassLabel

    if isinstance(feature, ClassLabel):
        return [None if value is None or value < 0 else feature.int2str(value) for value in values]
    if isinstance(item := getattr(feature, "feature", None), ClassLabel):
        return [_with_label_names(value or [], item) for value in values]
    return values


__getattr__ = names_from("corpora.sources", "UnknownSourceError", "read_rows", "read_table", "to_dataset")
