"""Read CoNLL: a word on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby
from pathlib import Path

from paradox_hit.corpora.columns import Columns, Row
from paradox_hit.corpora.lines import stream_lines
from paradox_hit.errors import InputError

_NEW_DOCUMENT = "-DOCSTART-"
_CONLLU_FIELDS = 10
_CONLLU_WORD = re.compile(r"\d+([-.]\d+)?")


def read_conll(path: Path, columns: Columns) -> Iterator[Row]:
    """The word comes first and its tag last, unless `columns` gives their field numbers, from 1."""
    chosen = {name: _field_index(path, name, number) for name, number in columns.renamed.items()}
    # A line that is surely a word shows what the words of this file look like.
    plain_lines = (line for line in stream_lines(path) if not line.startswith(("#", _NEW_DOCUMENT)))
    example = next(filter(str.strip, plain_lines), "word\ttag")
    first_fields = _fields(example)
    width = len(first_fields)
    is_conllu = width == _CONLLU_FIELDS and bool(_CONLLU_WORD.fullmatch(first_fields[0]))
    usual = {"tokens": 1, "tags": 3} if is_conllu else {"tokens": 0, "tags": max(width - 1, 1)}
    indices = {name: chosen.get(name, i) for name, i in usual.items() if name in columns.names}
    expected = max(width, max(indices.values()) + 1)
    for is_blank, block in groupby(enumerate(stream_lines(path), 1), key=lambda line: not line[1].strip()):
        sentence = dropwhile(lambda line: _is_comment(line[1], example), block)
        lines = [(number, _fields(line)) for number, line in sentence]
        if is_blank or not lines:
            continue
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
    return [field.strip() for field in line.split("\t") if field.strip()] if "\t" in line else line.split()


def _is_comment(line: str, example: str) -> bool:
    """A hashtag is a word, and so is a lone # on a line that is laid out like the `example` of a word."""
    if not line.startswith("#"):
        return line.startswith(_NEW_DOCUMENT)
    fields = _fields(line)
    if "\t" in line:
        return fields[0].startswith("# ")
    is_like_a_word = "\t" not in example and len(fields) == len(example.split())
    return "=" in line or (fields[0].strip("#") == "" and not is_like_a_word)


def _field_index(path: Path, name: str, number: str) -> int:
    if not number.isdecimal() or int(number) < 1:
        raise InputError(f"{path}: CoNLL fields have no names. Map {name} to a field's number, from 1.")
    return int(number) - 1
