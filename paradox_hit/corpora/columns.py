"""Find the columns that a caller needs among those that a file has, and read their cells as strings."""

import ast
import json
import logging
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from paradox_hit.corpora.lines import MAX_TEXT_CHARACTERS
from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)

LIST_COLUMNS = ("tokens", "tags")
# These are compared for equality, so their Unicode forms must not make two of one.
NAME_COLUMNS = ("author", "label")
# Tried in this order when no column has our own name.
_OTHER_NAMES = {
    "author": ["author_id"],
    "time": ["timestamp", "datetime", "date", "created_at", "year", "posted_time_in_years"],
    "tokens": ["words", "token", "word"],
    "tags": ["ner_tags", "pos_tags", "labels", "tag"],
    "sentence": [
        stem + end
        for stem in ("sentence", "sent")
        for end in ("_id", "id", "_#", "#", "_no", "_number", "_idx", "")
    ],
}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_ROUNDED_NUMBER = re.compile(r"\d(\.\d+)?[eE]\+\d+")
_LARGEST_EXACT_FLOAT = 2**53
_PRINTED_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++""")
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_PRINTED_ITEM.pattern})[,\s]*+)*+\]")


class MissingColumnError(InputError):
    """A needed column is absent, so that a caller may try other columns."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


class Row(NamedTuple):
    """A row of a source. One that is wholly empty has no `values`."""

    place: str  # the file and the line, for messages
    values: dict[str, Any]  # the columns that were asked for, by our names
    cells: Mapping[str, object] = {}  # with `keep_others`, every column as the source has it

    @property
    def text(self) -> str:
        return self.values["text"]

    def with_results(self, **results: object) -> dict[str, object]:
        """The whole row and the `results`. A column that has a result's name is kept as input_NAME."""
        row = {**self.cells, "text": self.text}
        taken = {*row, *results}
        renamed = {name: _unused(name, taken) for name in results if name != "text" and name in row}
        return {renamed.get(name, name): cell for name, cell in row.items()} | results


@dataclass(frozen=True)
class Columns:
    """The columns to read.

    `renamed` has the source's names for those that it calls something else. A name that maps to nothing is
    ignored, be it one of ours or one of the source's. `keep_others` fills each row's `cells`.
    """

    required: Sequence[str]
    optional: Sequence[str] = ()
    renamed: Mapping[str, str | None] = field(default_factory=dict)
    keep_others: bool = False

    def __post_init__(self) -> None:
        for name, theirs in self.renamed.items():
            if theirs and name not in self.names:
                raise InputError(f"{name!r} is not a column to map. Choose from: {', '.join(self.names)}.")
            if not theirs and name in self.required:
                raise InputError(f"The {name} column is needed, so it cannot be ignored. Give {name}=NAME.")

    @cached_property
    def names(self) -> list[str]:
        """Tokens can stand in for a text, and a table with a word on each row has a `sentence` column."""
        implied = ["tokens", "sentence"] if {"text", "tokens"} & {*self.required} else []
        return list(dict.fromkeys([*self.required, *self.optional, *implied]))

    @cached_property
    def mapped(self) -> dict[str, str]:
        return {name: theirs for name, theirs in self.renamed.items() if theirs}

    @cached_property
    def ignored(self) -> set[str]:
        return {_plain(name) for name, theirs in self.renamed.items() if not theirs}

    def matches(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each of our columns that `header` has, the positions that could hold it."""
        plain_header = [_plain(cell) for cell in header]
        found: dict[str, list[int]] = {}
        for name in self.names:
            if name in self.ignored or not self._is_sought(name, found):
                continue
            usual = [one for one in (name, *_OTHER_NAMES.get(name, [])) if one not in self.ignored]
            for spelling in [self.mapped[name]] if name in self.mapped else usual:
                wanted = _plain(spelling)
                if positions := [i for i, cell in enumerate(plain_header) if cell == wanted]:
                    found[name] = [i for i in positions if header[i] == spelling] or positions
                    break
        return found

    def _is_sought(self, name: str, found: Container[str]) -> bool:
        if name in (*self.required, *self.optional, *self.mapped):
            return True
        return "tokens" in found if name == "sentence" else "text" not in found and "text" not in self.mapped

    def missing(self, found: Container[str]) -> list[str]:
        """An optional column that the user has named must be there too."""
        needed = {*self.required, *self.mapped}
        if "tokens" in found and "text" not in self.mapped:
            needed.discard("text")
        return [name for name in self.names if name in needed and name not in found]

    def fit(self, header: Sequence[str]) -> bool:
        return not self.missing(self.matches(header))


class Header:
    """A source's column names, matched with the `columns` to read. It makes a `Row` of each list of cells."""

    def __init__(self, names: Sequence[str], columns: Columns, place: str) -> None:
        found = columns.matches(names)
        for name in columns.missing(found):
            listed = ", ".join([repr(cell[:40]) for cell in names if cell][:20]) or "none"
            raise MissingColumnError(
                f"{place}: no column {columns.mapped.get(name, name)!r} among {listed}. Name the columns in "
                f"a header, or say which one holds the {name} with the columns option ({name}=NAME).",
                name,
            )
        for name, positions in found.items():
            if len(positions) > 1:
                raise InputError(f"{place}: {len(positions)} columns could be {name!r}. Rename all but one.")
        self._ours = {name: positions[0] for name, positions in found.items()}
        self._kept = self._kept_positions(names, columns) if columns.keep_others else {}
        self._unnamed = {i for i, name in enumerate(names) if not name.strip()}
        self.used = sorted({*self._ours.values(), *self._kept.values()})

    def _kept_positions(self, names: Sequence[str], columns: Columns) -> dict[str, int]:
        renamed = {i: name for name, i in self._ours.items() if name in ("sentence", "text")}
        kept: dict[str, int] = {}
        for i, name in enumerate(names):
            if i in renamed:
                kept[renamed[i]] = i
            elif _plain(name) not in columns.ignored:
                name = _unused(name.strip(), [*renamed.values()])
                kept[name if name and name not in kept else _unused(f"{name or 'column'}_{i + 1}", kept)] = i
        return kept

    def row(self, place: str, cells: Sequence[object]) -> Row:
        # A lone empty cell was written on purpose: it is how a table of one column holds an empty text.
        if len(cells) != 1 and all(map(is_blank, cells)):
            return Row(place, {})
        values = {name: _stripped(cells[i]) for name, i in self._ours.items()}
        if not self._kept:
            return Row(place, values)
        return Row(
            place,
            values,
            {
                name: cells[i]
                for name, i in self._kept.items()
                if i not in self._unnamed or not is_blank(cells[i])
            },
        )


def parse_columns(settings: Iterable[str]) -> dict[str, str]:
    """The `columns` argument of the readers, from settings such as `text=Tweet`, or `time=` to ignore one."""
    columns = {}
    for setting in settings:
        name, is_setting, column = setting.partition("=")
        if not (name and is_setting):
            raise InputError(f"--columns takes NAME=COLUMN, as in text=Tweet, not {setting!r}.")
        columns[name] = column
    return columns


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = f"input_{name}"
    return name


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or cell != cell  # NaN is how pandas writes an empty cell


def _stripped(cell: object) -> object:
    return cell.strip() if isinstance(cell, str) else cell


def as_strings(row: Row) -> Row:
    """The row with a string in each of our columns, or a list of strings where the column is one per word."""
    values: dict[str, Any] = {}
    for name, value in row.values.items():
        if name in LIST_COLUMNS:
            values[name] = [_string(_stripped(item), name, row.place) for item in as_list(value)]
            _check_length(sum(map(len, values[name])) if name == "tokens" else 0, name, row.place)
        elif name != "sentence":
            values[name] = _string(value, name, row.place)
    return Row(row.place, values, row.cells)


def _string(value: object, name: str, place: str) -> str:
    if isinstance(value, str):
        text = value
    elif isinstance(value, list | tuple | dict | bytes):
        raise InputError(f"{place}: {name} holds a {type(value).__name__}. Give one string there.")
    else:
        text = spelled(value)
    _check_length(len(text), name, place)
    if not text.isascii() and _HALF_CHARACTER.search(text):
        raise InputError(f"{place}: {name} holds half of an escaped character, such as \\ud83d. Remove it.")
    if name == "author" and _ROUNDED_NUMBER.fullmatch(text):
        raise InputError(f"{place}: the author {text} is a rounded number. Export that column as text.")
    return unicodedata.normalize("NFC", text) if name in NAME_COLUMNS else text


def _check_length(length: int, name: str, place: str) -> None:
    if length > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{place}: {name} has {length:,} characters, past the limit of {MAX_TEXT_CHARACTERS:,}. "
            "Split it into shorter texts."
        )


def spelled(cell: object) -> str:
    """A typed cell as it would stand in a CSV file."""
    if is_blank(cell):
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _LARGEST_EXACT_FLOAT:
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def is_list(cell: object) -> bool:
    """Whether the cell holds a list, be it one that a program printed into a table."""
    return isinstance(cell, list | tuple) or bool(isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell))


def as_list(cell: object) -> list[object]:
    """A cell that holds no list holds words between spaces."""
    if isinstance(cell, list | tuple):
        return list(cell)
    text = spelled(cell)
    if is_list(text):
        with suppress(ValueError):
            return json.loads(text)
        # Item by item, because NumPy prints no commas, and Python would join its strings into one.
        with suppress(SyntaxError, ValueError):
            return [ast.literal_eval(item) for item in _PRINTED_ITEM.findall(text)]
    return [*text.split()]


def warn_of_lookalikes(rows: Iterable[Row]) -> None:
    """Point out an author, a label or a tag that is typed in two ways, and so counts as two.

    They are not merged, because ids such as aB3 and Ab3 do name two authors.
    """
    first_places: dict[tuple[str, str], str] = {}
    for row in rows:
        for column in row.values.keys() & NAME_COLUMNS:
            first_places.setdefault((column, row.values[column]), row.place)
        for tag in row.values.get("tags", ()):
            first_places.setdefault(("tag", tag), row.place)
    first_spellings: dict[tuple[str, str], str] = {}
    lookalikes = []
    for (column, name), place in first_places.items():
        if (earlier := first_spellings.setdefault((column, _loose_spelling(name)), name)) != name:
            lookalikes.append(f"{place}: the {column} {name!r} is kept apart from {earlier!r}")
    if lookalikes:
        logger.warning(
            "%s (%d such in all). Spell them alike if they are one.", lookalikes[0], len(lookalikes)
        )


def _loose_spelling(name: str) -> str:
    words = unicodedata.normalize("NFKC", name).casefold().split()
    return " ".join(words).removesuffix(".0").rstrip(".")
