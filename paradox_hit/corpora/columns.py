"""Find the columns that a caller needs among those that a file has, and read their cells as strings."""

import ast
import json
import logging
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from paradox_hit.corpora.lines import MAX_TEXT_CHARACTERS
from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)

# Tried in this order when no column has our own name.
_OTHER_NAMES = {
    "author": ["author_id"],
    "time": ["timestamp", "datetime", "date", "created_at", "year", "posted_time_in_years"],
    "tokens": ["words"],
    "tags": ["ner_tags", "pos_tags", "labels"],
}


class MissingColumnError(InputError):
    """A needed column is absent, so that a caller may try other columns."""


@dataclass(frozen=True)
class Columns:
    """The columns to read, and the file's names for those that it calls something else."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.renamed:
            if name not in self.names:
                raise InputError(f"{name!r} is not a column to map. Choose from: {', '.join(self.names)}.")

    @property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    @property
    def needed(self) -> list[str]:
        """An optional column that the user has named must be there too."""
        return [name for name in self.names if name in self.required or name in self.renamed]

    def matches(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each of our columns that `header` has, the positions that could hold it."""
        plain_header = [_plain(cell) for cell in header]
        found = {}
        for name in self.names:
            spellings = [self.renamed[name]] if name in self.renamed else [name, *_OTHER_NAMES.get(name, [])]
            for spelling in spellings:
                if positions := [i for i, cell in enumerate(plain_header) if cell == _plain(spelling)]:
                    exact = [i for i in positions if header[i] == spelling]
                    found[name] = exact or positions
                    break
        return found

    def fit(self, header: Sequence[str]) -> bool:
        return self.matches(header).keys() >= set(self.needed)

    def locate(self, header: Sequence[str], place: str) -> dict[str, int]:
        """The position in `header` of each of our columns that it has."""
        found = self.matches(header)
        for name in self.needed:
            if name not in found:
                raise MissingColumnError(
                    f"{place}: no column {self.renamed.get(name, name)!r} among {_listed(header)}. Name the "
                    f"columns in a header, or say which one holds the {name} with the columns option "
                    f"({name}=NAME)."
                )
        for name, positions in found.items():
            if len(positions) > 1:
                raise InputError(f"{place}: {len(positions)} columns could be {name!r}. Rename all but one.")
        return {name: positions[0] for name, positions in found.items()}


def parse_columns(settings: Iterable[str]) -> dict[str, str]:
    """The `columns` argument of the readers, from settings such as `text=Tweet`."""
    columns = {}
    for setting in settings:
        name, _, column = setting.partition("=")
        if not (name and column):
            raise InputError(f"--columns takes NAME=COLUMN, as in text=Tweet, not {setting!r}.")
        columns[name] = column
    return columns


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _listed(header: Iterable[str]) -> str:
    return ", ".join([repr(cell[:40]) for cell in header if cell][:20]) or "none"


LIST_COLUMNS = ("tokens", "tags")
# These are compared for equality, so their Unicode forms must not make two of one.
NAME_COLUMNS = ("author", "label")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_ROUNDED_NUMBER = re.compile(r"\d(\.\d+)?[eE]\+\d+")
_LARGEST_EXACT_FLOAT = 2**53
_PRINTED_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d++""")
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_PRINTED_ITEM.pattern})[,\s]*+)*+\]")


class Row(NamedTuple):
    """A row's values by our column names, and where it stands for the sake of messages."""

    place: str
    values: dict[str, Any]


def as_strings(row: Row) -> Row:
    """The row with a string in each column, or a list of strings where the column is one per word."""
    values: dict[str, Any] = {}
    for name, value in row.values.items():
        if name in LIST_COLUMNS:
            values[name] = [_string(item, name, row.place) for item in _items(value)]
        else:
            values[name] = _string(value, name, row.place)
    return Row(row.place, values)


def _string(value: Any, name: str, place: str) -> str:
    if not isinstance(value, str):
        if isinstance(value, list | tuple | dict | bytes):
            raise InputError(f"{place}: {name} holds a {type(value).__name__}. Give one string there.")
        value = _spelled(value)
    if len(value) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{place}: {name} has {len(value):,} characters, past the limit of {MAX_TEXT_CHARACTERS:,}. "
            "Split it into shorter texts."
        )
    if _HALF_CHARACTER.search(value):
        raise InputError(f"{place}: {name} holds half of an escaped character, such as \\ud83d. Remove it.")
    if name == "author" and _ROUNDED_NUMBER.fullmatch(value):
        raise InputError(f"{place}: the author {value} is a rounded number. Export that column as text.")
    return (unicodedata.normalize("NFC", value) if name in NAME_COLUMNS else value).strip()


def _spelled(value: Any) -> str:
    if value is None or value != value:  # NaN is how pandas writes an empty cell
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT:
        return str(int(value))
    return value.isoformat() if isinstance(value, date) else str(value)


def _items(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    text = _spelled(value).strip()
    # A table's cell has no lists: it holds words between spaces, or a list as a program printed it.
    if _PRINTED_LIST.fullmatch(text):
        with suppress(ValueError):
            return json.loads(text)
        # Item by item, because NumPy prints no commas, and Python would join its strings into one.
        with suppress(SyntaxError, ValueError):
            return [ast.literal_eval(item) for item in _PRINTED_ITEM.findall(text)]
    return text.split()


def warn_of_lookalikes(rows: Iterable[Row]) -> None:
    """They are not merged, because ids such as aB3 and Ab3 do name two authors."""
    first_places: dict[tuple[str, str], str] = {}
    for row in rows:
        for column in row.values.keys() & NAME_COLUMNS:
            first_places.setdefault((column, row.values[column]), row.place)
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
