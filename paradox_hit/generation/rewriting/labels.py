"""Rewrite rows, so that the labels of their words and spans follow those words."""

import ast
import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

import regex

from paradox_hit.corpora import Row
from paradox_hit.corpora.columns import as_list, is_blank, spelled
from paradox_hit.errors import InputError
from paradox_hit.generation.rewriting.facts import Span, fact_spans
from paradox_hit.generation.rewriting.rewriter import Rewrite, Rewriter, RewrittenWord, Style
from paradox_hit.languages.switch_points import ENGLISH, HINDI, OTHER

TOKEN_COLUMNS = ("tokens", "words")
TAG_COLUMNS = ("tags", "labels", "slots", "upos", "xpos")  # and any name that ends in "_tags"
_GRAMMAR_COLUMN = regex.compile("(?i)[ux]?pos|chunk")  # its labels cover the sentence, and mark no slots
_INSIDE_WORD = regex.compile(r"(?<=[\p{L}\p{M}])(?=[\p{L}\p{M}])")
SPAN_COLUMNS = ("spans", "entities", "slots", "labels", "label")
_OUTSIDE = "O"
_PREFIX = regex.compile("([BIESLU])-(.+)")


def rewrite_rows(
    rewriter: Rewriter,
    rows: Sequence[Row],
    num_texts: int = 1,
    style: Style | None = None,
    protect: Iterable[str] = (),
    seed: int = 0,
    offsets: bool = False,
) -> Iterator[list[dict[str, object]]]:
    """Each row's versions, as whole rows. `offsets` adds each word's place in the result and the source."""
    labelled = list(map(_Labels, rows))
    texts, slots = [row.text for row in rows], [labels.slots for labels in labelled]
    for row, labels, versions in zip(
        rows, labelled, rewriter.versions(texts, num_texts, style, protect, seed, slots), strict=True
    ):
        yield [row.with_results(**_as_dict(version, offsets) | labels.moved(version)) for version in versions]


def _as_dict(rewrite: Rewrite, offsets: bool) -> dict[str, object]:
    fields = rewrite._asdict()
    words = fields.pop("words")
    return fields | ({"words": [word._asdict() for word in words]} if offsets else {})


class _Labels:
    """What a row's columns say of its words. `slots` are the spans that have to stay together."""

    def __init__(self, row: Row) -> None:
        self.row, self.slots = row, list[Span]()
        cells = {name: cell for name, cell in row.cells.items() if not is_blank(cell)}
        self.spans = {
            name: spans
            for name, cell in cells.items()
            if name.lower() in SPAN_COLUMNS and (spans := _as_spans(cell))
        }
        # Offsets count in the cell, and the text has lost that cell's leading spaces.
        cell = str(row.cells.get("text", row.text))
        self.shift = len(cell) - len(cell.lstrip())
        self.slots += [self._bounds(span, name) for name, spans in self.spans.items() for span in spans]

        self.token_column = next((name for name in cells if name.lower() in TOKEN_COLUMNS), None)
        tokens = as_list(cells[self.token_column]) if self.token_column else [*row.text.split()]
        if any(isinstance(token, Mapping) for token in tokens):  # the `words` that another command wrote
            self.token_column, tokens = None, [*row.text.split()]
        self.tags: dict[str, list[object]] = {}
        names = (name for name in cells if name.lower() in TAG_COLUMNS or name.lower().endswith("_tags"))
        for name in (name for name in names if name not in self.spans):
            tags = as_list(cells[name])
            if self.token_column and len(tags) != len(tokens) and name.lower().endswith("tags"):
                raise InputError(f"{row.place}: there are {len(tokens)} tokens, but {len(tags)} {name}.")
            # Without tokens, a list may well hold the topics of the whole text, and not labels of its words.
            if len(tags) == len(tokens) and (self.token_column or _marks_slots(tags)):
                self.tags[name] = tags
        self.places = self._locate(map(spelled, tokens)) if self.tags or self.token_column else []
        for name, tags in self.tags.items():
            if _marks_slots(tags) and not _GRAMMAR_COLUMN.match(name):
                self.slots += [(self.places[own[0]][0], self.places[own[-1]][1]) for own in _slots_of(tags)]

    def _bounds(self, span: Mapping[str, object] | list[object], column: str) -> Span:
        start, end = (span["start"], span["end"]) if isinstance(span, Mapping) else span[:2]
        if isinstance(start, int) and isinstance(end, int):
            start, end = max(start - self.shift, 0) if start >= 0 else start, end - self.shift
            if (
                0 <= start < end <= len(str(self.row.cells.get("text", self.row.text)))
                and self.row.text[start:end].strip()
            ):
                end = min(end, len(self.row.text))
                if self._cuts_word(start) or self._cuts_word(end):
                    raise InputError(
                        f"{self.row.place}: {span} in {column} cuts a word: {self.row.text[start:end]!r}. "
                        "Count characters from 0, with the end excluded and a table's line break as one."
                    )
                return start, end
        raise InputError(
            f"{self.row.place}: {span} in {column} holds no word of the text. Give the offsets in "
            f"characters, or ignore the column with the columns option ({column}=)."
        )

    def _cuts_word(self, place: int) -> bool:
        """A label may cover part of a fact, such as a hashtag, since that comes back whole."""
        text = self.row.text
        return bool(_INSIDE_WORD.match(text, place)) and not any(a < place < b for a, b in fact_spans(text))

    def _locate(self, tokens: Iterable[str]) -> list[Span]:
        places, end = [], 0
        for token in map(str.strip, tokens):
            if (start := self.row.text.find(token, end)) < 0:
                raise InputError(
                    f"{self.row.place}: the token {token!r} is not in the text. Mend it, or ignore the "
                    f"tokens and their labels with the columns option ({self.token_column}=)."
                )
            places.append((start, end := start + len(token)))
        return places

    def moved(self, rewrite: Rewrite) -> dict[str, object]:
        """The label columns, as they hold for `rewrite`."""
        columns: dict[str, object] = {
            name: [self._moved_span(span, name, rewrite) for span in spans]
            for name, spans in self.spans.items()
        }
        if not self.places:
            return columns
        tokens = list(self._tokens(rewrite.words))
        lists = {name: self._moved_tags(tags, tokens) for name, tags in self.tags.items()}
        lists[self.token_column or "tokens"] = [rewrite.text[own[0].start : own[-1].end] for _, own in tokens]
        return columns | lists

    def _moved_span(self, span: Mapping[str, object] | list[object], column: str, rewrite: Rewrite) -> object:
        first, last = self._bounds(span, column)
        inside = [
            word
            for word in rewrite.words
            if word.source_start is not None and first <= word.source_start < last
        ]
        start, end = inside[0].start, inside[-1].end
        if not isinstance(span, Mapping):
            return [start, end, *span[2:]]
        return {**span, "start": start, "end": end} | (
            {"text": rewrite.text[start:end]} if "text" in span else {}
        )

    def _tokens(self, words: Sequence[RewrittenWord]) -> Iterator[tuple[int | None, list[RewrittenWord]]]:
        """Each token of the result, and the number of the source's. "t-shirt" stays one if it was one."""
        number: int | None = None
        token: list[RewrittenWord] = []
        for word in words:
            own = None
            if word.source_start is not None:
                own = bisect_right(self.places, word.source_start, key=lambda place: place[0]) - 1
                own = own if own >= 0 and word.source_start < self.places[own][1] else None
            if token and (own != number or token[-1].end < word.start):
                yield number, token
                token = []
            number = own
            token.append(word)
        if token:
            yield number, token

    def _moved_tags(
        self, tags: list[object], tokens: Sequence[tuple[int | None, list[RewrittenWord]]]
    ) -> list[object]:
        if {*map(str, tags)} <= {HINDI, ENGLISH, OTHER}:  # a word's language has changed with it
            return [own[0].language for _, own in tokens]
        outside = 0 if isinstance(tags[0], int) else _OUTSIDE
        moved: list[object] = []
        for number, run in groupby(number for number, _ in tokens):
            tag = outside if number is None else tags[number]
            later = f"I-{match[2]}" if (match := _PREFIX.fullmatch(str(tag))) else tag
            moved += [tag, *(later for _ in list(run)[1:])]
        return moved


def _as_spans(cell: object) -> list[Mapping[str, object] | list[object]] | None:
    """Objects with a start and an end, as in Rasa, or lists that begin with them, as in spaCy and doccano."""
    for parse in (json.loads, ast.literal_eval):  # pandas writes a list into a table as Python prints it
        if isinstance(cell, str) and cell.startswith("["):
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
                cell = parse(cell)
    if not isinstance(cell, list | tuple):
        return None
    spans = [list(span) if isinstance(span, tuple) else span for span in cell]
    return spans if all(map(_is_span, spans)) else None


def _is_span(span: object) -> bool:
    if isinstance(span, Mapping):
        return {"start", "end"} <= span.keys()
    return isinstance(span, list) and len(span) >= 2 and isinstance(span[0], int)


def _marks_slots(tags: Sequence[object]) -> bool:
    """BIO tags do, as do the class numbers of `datasets`, where 0 is outside. Parts of speech do not."""
    return any(tag == _OUTSIDE or tag == 0 or _PREFIX.fullmatch(str(tag)) for tag in tags)


def _slots_of(tags: Sequence[object]) -> list[list[int]]:
    slots: list[list[int]] = []
    for place, tag in enumerate(tags):
        if tag not in (_OUTSIDE, 0):
            if not slots or slots[-1][-1] != place - 1 or str(tag)[:2] in ("B-", "S-", "U-"):
                slots.append([])
            slots[-1].append(place)
    return slots
