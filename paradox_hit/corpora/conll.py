"""Read sentences with a tag beside each word: CoNLL, word/TAG lines, and a word on each row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, groupby, islice

from modeling_hit.words import OLD_RULES
from paradox_hit.corpora.columns import (
    LIST_COLUMNS,
    Columns,
    MissingColumnError,
    Row,
    as_list,
    is_list,
    spelled,
)
from paradox_hit.corpora.lines import Lines
from paradox_hit.errors import InputError

_NEW_DOCUMENT = "-DOCSTART-"
_CONLLU_FIELDS = 10
_CONLLU_WORD = re.compile(r"\d+([-.]\d+)?")
# Spans, parts of speech in capitals, and the usual names of languages.
_TAG = re.compile(
    r"O|[BIESLU]-\S+|[A-Z][A-Z_$]{0,9}|(?i:lang\d|en|eng|hi|hin|es|ur|bn|ta|te|mr|ml|kn|gu|pa"
    r"|ne|other|rest|univ|acro|mixed|undef|unk|ambiguous|fw)"
)
MOST_LINES = 0.8  # the share of a file's first lines that must agree on its format
_ROWS_EXAMINED = 100


def is_tag(field: str) -> bool:
    return bool(_TAG.fullmatch(field.strip()))


def looks_like_conll(head: Sequence[str]) -> bool:
    """Whether the first lines of a file are words with tags, as against short texts."""
    lines = _word_lines(head)
    if not lines or _is_conllu(lines[0]):
        return bool(lines)
    rows = [*map(_fields, lines)]
    [(width, _)] = Counter(map(len, rows)).most_common(1)
    words = [fields for fields in rows if len(fields) == len(" ".join(fields).split()) == width]
    if width < 2 or len(words) < max(MOST_LINES * len(lines), 2):
        return False
    tags = [fields[-1] for fields in words]
    has_sentences = "\n\n" in "\n".join(map(str.strip, head[head.index(lines[0]) :])).rstrip()
    if "\t" in lines[0]:
        return has_sentences or _are_tags(tags)
    # Between spaces, "aise hi" and "KYA HUA" have the look of a word and its tag, so more is asked.
    if not _are_tags(tags) or all(fields[0].isupper() for fields in words):
        return False
    distinct = len(set(tags))
    return distinct < len(tags) if has_sentences else 1 < distinct <= len(tags) / 2


def _word_lines(head: Sequence[str]) -> list[str]:
    """The lines that are surely words, and no comments."""
    return [line for line in head if line.strip() and not line.startswith(("#", _NEW_DOCUMENT))]


def _are_tags(fields: Sequence[str]) -> bool:
    return sum(map(is_tag, fields)) >= MOST_LINES * len(fields)


def _field_indices(lines: Lines, examples: Sequence[str], columns: Columns) -> dict[str, int]:
    """The word comes first, or after its number, and its tag last, unless `columns` says otherwise."""
    rows = [*map(_fields, examples)]
    width, firsts, lasts = len(rows[0]), [fields[0] for fields in rows], [fields[-1] for fields in rows]
    is_numbered = width > 2 and all(map(str.isdecimal, firsts))
    indices = (
        {"tokens": 1, "tags": 3}
        if _is_conllu(examples[0])
        else {"tokens": int(is_numbered), "tags": max(width - 1, 1)}
    )
    if (
        not columns.mapped
        and len(rows) > 2
        and len(set(firsts)) < len(set(lasts))
        and _are_tags(firsts)
        and not _are_tags(lasts)
    ):
        raise InputError(
            f"{lines.name}: the tags seem to stand before the words. Give the fields' numbers with the "
            f"columns option (tokens={width} tags=1)."
        )
    for name, number in columns.mapped.items():
        if not number.isdecimal() or int(number) < 1:
            raise InputError(
                f"{lines.name}: CoNLL fields have no names. Map {name} to a field's number, from 1."
            )
        indices["tokens" if name == "text" else name] = int(number) - 1
    if width == 1 and "tags" not in columns.required:
        del indices["tags"]
    return indices


def read_conll(lines: Lines, columns: Columns) -> Iterator[Row]:
    _check_columns(lines, columns, "CoNLL")
    examples = _word_lines(lines.head) or ["word\ttag"]
    example, indices = examples[0], _field_indices(lines, examples, columns)
    width, is_conllu = len(_fields(example)), _is_conllu(example)
    expected = max(width, max(indices.values()) + 1)
    for is_gap, block in groupby(enumerate(lines, 1), key=lambda line: not line[1].strip()):
        sentence = dropwhile(lambda line: _is_comment(line[1], example), () if is_gap else block)
        if not (numbered := [(number, _fields(line)) for number, line in sentence]):
            continue
        for number, fields in numbered:
            if len(fields) != expected:
                message = (
                    f"{lines.name}, line {number}: {len(fields)} fields, not {expected}. "
                    "Give each word a line with its tag after a tab, and end a sentence with a blank line."
                )
                raise (
                    MissingColumnError(message, "tags") if width == len(fields) == 1 else InputError(message)
                )
        # CoNLL-U lists a contraction beside its parts, under an id such as 3-4.
        words = [fields for _, fields in numbered if not is_conllu or fields[0].isdigit()]
        cells = {name: [fields[i] for fields in words] for name, i in indices.items()}
        yield _sentence_row(f"{lines.name}, line {numbered[0][0]}", cells, columns)


def looks_like_inline_tags(head: Sequence[str]) -> bool:
    """Whether the first lines are sentences such as kya/hi hua/hi, which `paradox-hit tag` prints."""
    pairs = [word.rpartition("/") for line in head for word in line.split()]
    return len(pairs) > 1 and all(word for word, _, _ in pairs) and _are_tags([tag for *_, tag in pairs])


def read_inline_tags(lines: Lines, columns: Columns) -> Iterator[Row]:
    _check_columns(lines, columns, "a file of word/TAG pairs")
    for number, line in enumerate(lines, 1):
        place, pairs = f"{lines.name}, line {number}", [word.rpartition("/") for word in line.split()]
        cells = {"tokens": [word for word, _, _ in pairs], "tags": [tag for *_, tag in pairs]}
        if not all(cells["tokens"]):
            raise InputError(f"{place}: a word has no tag, unlike those above. Write each as in kya/hi.")
        yield _sentence_row(place, cells, columns)


def _check_columns(lines: Lines, columns: Columns, kind: str) -> None:
    wanted = [*dict.fromkeys([*columns.required, *columns.mapped])]
    if {*wanted} - {"text", *LIST_COLUMNS}:
        raise MissingColumnError(f"{lines.name}: {kind} has only words and tags. Give a table of {wanted}.")


def _sentence_row(place: str, cells: dict[str, list[str]], columns: Columns) -> Row:
    values = {name: own for name, own in cells.items() if name in columns.names}
    kept = {name: own for name, own in cells.items() if columns.keep_others and name not in columns.ignored}
    return Row(place, values, kept)


def _fields(line: str) -> list[str]:
    return [field.strip() for field in line.split("\t") if field.strip()] if "\t" in line else line.split()


def _is_conllu(line: str) -> bool:
    fields = _fields(line)
    return len(fields) == _CONLLU_FIELDS and bool(_CONLLU_WORD.fullmatch(fields[0]))


def _is_comment(line: str, example: str) -> bool:
    """A hashtag is a word, and so is a lone # on a line that is laid out like the `example` of a word."""
    if not line.startswith("#"):
        return line.startswith(_NEW_DOCUMENT)
    fields = _fields(line)
    if "\t" in line:
        return fields[0].startswith("# ")
    is_like_a_word = "\t" not in example and len(fields) == len(example.split())
    return "=" in line or (fields[0].strip("#") == "" and not is_like_a_word)


def as_sentences(rows: Iterable[Row], columns: Columns) -> Iterator[Row]:
    """The rows that are not empty. Where a table has a word on each row, the words of a sentence make one."""
    rows = dropwhile(lambda row: not row.values, rows)
    head = list(islice(rows, 1))
    if head and "tokens" in head[0].values and "sentence" not in columns.ignored and not OLD_RULES.get():
        head += islice(rows, _ROWS_EXAMINED)
        if _has_a_word_on_each_row([row for row in head if "tokens" in row.values]):
            return map(_joined, _words_by_sentence(chain(head, rows), "sentence" in head[0].values))
    return (row for row in chain(head, rows) if row.values)


def _has_a_word_on_each_row(rows: Sequence[Row]) -> bool:
    """Every row has one tag, but not always one word, since a name such as New Delhi may stand on one row."""

    def count_single(column: str) -> int:
        return sum(not is_list(cell := row.values.get(column)) and len(as_list(cell)) <= 1 for row in rows)

    return count_single("tags") == len(rows) > 1 and count_single("tokens") >= MOST_LINES * len(rows)


def _words_by_sentence(rows: Iterable[Row], has_ids: bool) -> Iterator[list[Row]]:
    """A sentence ends where the id changes, which may be given on its first row alone, or at an empty row."""
    words: list[Row] = []
    current, after_gap, is_split = "", False, has_ids
    for row in rows:
        if "tokens" not in row.values:
            after_gap = True
            continue
        own = spelled(row.values.get("sentence")) or current
        if words and (own != current if has_ids else after_gap):
            yield words
            words, is_split = [], True
        words.append(row)
        current, after_gap = own, False
    if not is_split:
        raise InputError(
            f"{words[0].place}: each row has one word, and nothing shows where a sentence ends. Name the "
            "column that numbers the sentences with the columns option (sentence=NAME), or give sentence= to "
            "read each row alone."
        )
    yield words


def _joined(words: Sequence[Row]) -> Row:
    first = words[0]
    values = {
        name: [word.values.get(name) for word in words] for name in LIST_COLUMNS if name in first.values
    }
    cells = {name: [word.cells.get(name) for word in words] for name in first.cells if name != "sentence"}
    return Row(first.place, first.values | values, {**first.cells, **cells})
