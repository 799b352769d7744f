"""Read CoNLL: a word on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from paradox_hit.corpora.columns import Columns
from paradox_hit.corpora.lines import stream_lines
from paradox_hit.corpora.values import Row
from paradox_hit.errors import InputError

_CONLLU_FIELDS = 10
_CONLLU_WORD = re.compile(r"\d+([-.]\d+)?")


def read_conll(path: Path, columns: Columns) -> Iterator[Row]:
    """The word comes first and its tag last, unless `columns` gives their field numbers, from 1."""
    chosen = {name: _field_index(path, name, number) for name, number in columns.renamed.items()}
    width = 0
    for is_blank, block in groupby(enumerate(stream_lines(path), 1), key=lambda line: not line[1].strip()):
        lines = [] if is_blank else [(number, _fields(line)) for number, line in block]
        while lines and _is_comment(lines[0][1], width or len(lines[-1][1])):
            del lines[0]
        if not lines:
            continue
        width = width or len(lines[0][1])
        is_conllu = width == _CONLLU_FIELDS and bool(_CONLLU_WORD.fullmatch(lines[0][1][0]))
        indices = {"tokens": 1, "tags": 3} if is_conllu else {"tokens": 0, "tags": max(width - 1, 1)}
        indices = {name: chosen.get(name, i) for name, i in indices.items() if name in columns.names}
        expected = max(width, max(indices.values()) + 1)
        for number, fields in lines:
            if len(fields) != expected:
                raise InputError(
                    f"{path}, line {number}: {len(fields)} fields, not {expected}. "
                    "Give each word a line with its tag after a tab, and end a sentence with a blank line."
                )
        # CoNLL-U lists a contraction beside its parts, under an id such as 3-4.
        words = [fields for _, fields in lines if not is_conllu or fields[0].isdigit()]
        yield Row(f"{path}, line {lines[0][0]}", {name: [w[i] for w in words] for name, i in indices.items()})


def _fields(line: str) -> list[str]:
    line = line.rstrip()
    return re.split(" *\t[ \t]*", line) if "\t" in line else line.split()


def _is_comment(fields: list[str], width: int) -> bool:
    """A hashtag, or a lone # with as many fields as any word has, is a word."""
    first = fields[0]
    if first == "-DOCSTART-" or first.startswith("# "):
        return True
    return first.startswith("#") and (len(fields) != width or "=" in fields[1:])


def _field_index(path: Path, name: str, number: str) -> int:
    if not number.isdecimal() or int(number) < 1:
        raise InputError(f"{path}: CoNLL fields have no names. Map {name} to a field's number, from 1.")
    return int(number) - 1
