"""Make the strings of a row from whatever a format stores."""

import ast
import json
import re
import unicodedata
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from paradox_hit.corpora.limits import MAX_TEXT_CHARACTERS
from paradox_hit.errors import InputError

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
