"""Write rows in the format that a file's name asks for, with no cell that a spreadsheet would run."""

import base64
import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from paradox_hit.atomic import output_file, output_text
from paradox_hit.corpora.sources import UNREAD_SUFFIXES
from paradox_hit.corpora.tables import FORMULA, SHEET_ROWS
from paradox_hit.errors import InputError

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
TABLE_SUFFIXES = (*_DELIMITERS, ".xlsx")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_UNWRITTEN_SUFFIXES = (*UNREAD_SUFFIXES, ".parquet", ".arrow", ".xlsm", ".safetensors")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_XLSX_CELL_CHARACTERS = 32_767
_XLSX_EXACT_INTEGERS = 10**15
# XML cannot hold these, so xlsx spells them as _x001B_. A text that has such a spelling gets its _ spelt too.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class RowWriter:
    """Writes a row as JSON Lines, or as its plain `line` if it has one and `takes_lines` is set."""

    def __init__(self, stream: IO[str], takes_lines: bool = False, flush: bool = False) -> None:
        self._stream, self.takes_lines, self._flush = stream, takes_lines, flush

    def write(self, row: Mapping[str, object], line: str | None = None) -> None:
        if self.takes_lines and line is not None:  # a line break in a text would shift all later rows
            self._stream.write(_LINE_BREAK.sub(" ", line) + "\n")
        else:
            self._stream.write(_as_json(row) + "\n")
        if self._flush:
            self._stream.flush()


class _TableWriter(RowWriter):
    """Collects the rows in a scratch file, since a header must name the columns of all of them."""

    def __init__(self, stream: IO[str], path: str | Path, is_workbook: bool) -> None:
        super().__init__(stream)
        self._path, self._is_workbook = path, is_workbook
        self._names: dict[str, None] = {}
        self._count = 0

    def write(self, row: Mapping[str, object], line: str | None = None) -> None:
        cells = {name: _as_cell(value) for name, value in row.items()}
        self._names |= dict.fromkeys(cells)
        self._count += 1
        if self._is_workbook:
            self._check_fits_a_sheet(cells)
        super().write(cells)

    def _check_fits_a_sheet(self, cells: Mapping[str, object]) -> None:
        remedy = "Write .jsonl or .csv instead."
        if self._count >= SHEET_ROWS:
            raise InputError(f"{self._path}: an xlsx sheet holds {SHEET_ROWS - 1:,} rows. {remedy}")
        for name, cell in cells.items():
            if isinstance(cell, str) and len(_for_xml(cell)) > _XLSX_CELL_CHARACTERS:  # openpyxl would cut it
                raise InputError(
                    f"{self._path}: {name!r} of row {self._count} is longer than the "
                    f"{_XLSX_CELL_CHARACTERS:,} characters of an xlsx cell. {remedy}"
                )

    def table(self) -> Iterator[list[object]]:
        """The header, and then each row."""
        yield [*self._names]
        self._stream.seek(0)
        for row in map(json.loads, self._stream):
            yield [row.get(name) for name in self._names]


def check_format(path: str | Path) -> None:
    if (suffix := Path(path).suffix.lower()) in _UNWRITTEN_SUFFIXES:
        raise InputError(
            f"{path}: {suffix} files are not written. End the name in .jsonl, .csv, .tsv or .xlsx."
        )


@contextmanager
def open_rows(path: str | Path, as_json: bool = False, flush: bool = False) -> Iterator[RowWriter]:
    """Write to a file, which appears once it is whole, or to standard output for "-".

    A name that says no format gets each row's plain line, or JSON Lines with `as_json`.
    """
    check_format(path)
    suffix = Path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        with output_text(path) as stream:
            yield RowWriter(stream, not as_json and suffix not in _JSON_SUFFIXES, flush)
        return
    with (
        output_file(path) as scratch,
        TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="\n") as collected,
    ):
        writer = _TableWriter(collected, path, is_workbook=suffix == ".xlsx")
        yield writer
        if suffix == ".xlsx":
            _save_workbook(writer.table(), scratch)
        else:
            _save_delimited(writer.table(), scratch, _DELIMITERS[suffix])


def write_rows(rows: Iterable[Mapping[str, object]], path: str | Path) -> None:
    """Write CSV, TSV or xlsx if the name of `path` says so, and otherwise JSON Lines."""
    with open_rows(path) as writer:
        for row in rows:
            writer.write(row)


def _save_delimited(table: Iterable[list[object]], path: Path, delimiter: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        plain, quoted = (
            csv.writer(file, delimiter=delimiter, quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        )
        for row in table:
            # Readers skip a space after the delimiter, unless it is inside quotes.
            has_leading_space = any(isinstance(cell, str) and cell.startswith(" ") for cell in row)
            (quoted if has_leading_space else plain).writerow(map(_inert, row))


def _inert(cell: object) -> object:
    """Spreadsheets take a CSV cell that starts with an apostrophe for text."""
    if isinstance(cell, str) and FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _save_workbook(table: Iterable[list[object]], path: Path) -> None:
    import openpyxl  # slow to import, and few runs need it

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("rows")

    def typed(value: object) -> object:
        if isinstance(value, int) and abs(value) >= _XLSX_EXACT_INTEGERS:
            value = str(value)
        if not isinstance(value, str):
            return value
        cell = openpyxl.cell.WriteOnlyCell(sheet, _for_xml(value))
        cell.data_type = "s"  # openpyxl takes a string that starts with = for a formula
        return cell

    for row in table:
        sheet.append([*map(typed, row)])
    workbook.save(path)


def _for_xml(text: str) -> str:
    return _NOT_XML.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def _as_cell(value: object) -> object:
    """A list or an object stands in its cell as JSON."""
    value = _plain_value(value)
    text = _as_json(value) if isinstance(value, list | dict) else value
    return text.encode(errors="backslashreplace").decode() if isinstance(text, str) else text


def _as_json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):  # most rows need no conversion, which is slow
        return json.dumps(_plain_value(value), ensure_ascii=False)


def _plain_value(value: object) -> object:
    """What JSON can hold of a cell of any format that is read."""
    if isinstance(value, Mapping):
        return {str(key): _plain_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain_value, value)]
    if isinstance(value, Decimal) and Decimal(repr(float(value))) != value:
        return str(value)  # it has more digits than a float
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)
