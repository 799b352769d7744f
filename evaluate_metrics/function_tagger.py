"""Find in a text the words that a user's tagging function has labelled."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from evaluate_metrics.labeler import Span
from modeling_hit.words import word_spans


def place_answer(answer: Any, text: str) -> list[Span]:
    """`answer` holds bare labels, or (word, label) pairs."""
    if isinstance(answer, str):
        answer = answer.split()
    items = list(answer) if isinstance(answer, Iterable) and not isinstance(answer, Mapping) else [answer]
    if items and all(map(_is_word_and_label, items)):
        return _find_words(items, text)
    if not all(isinstance(item, str) for item in items):
        raise ValueError(
            "A tagger function takes one text and returns its labels, or (word, label) pairs. "
            f"For {text[:60]!r} it returned {repr(items)[:100]}."
        )
    for spans in ([match.span() for match in re.finditer(r"\S+", text)], word_spans(text)):
        if len(spans) == len(items):
            return [(start, end, label) for (start, end), label in zip(spans, items, strict=True)]
    raise ValueError(
        f"The tagger function returned {len(items)} labels for the {len(text.split())} words of "
        f"{text[:60]!r}. If it splits words in its own way, return (word, label) pairs."
    )


def _is_word_and_label(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and all(isinstance(part, str) for part in item)


def _find_words(pairs: Iterable[tuple[str, str]], text: str) -> list[Span]:
    lowered = _lower_in_place(text)
    spans, end = [], 0
    for word, label in pairs:
        start = lowered.find(_lower_in_place(word), end)
        if start < 0:
            raise ValueError(f"The tagger function returned {word!r}, which is not next in {text[:60]!r}.")
        end = start + len(word)
        spans.append((start, end, label))
    return spans


def _lower_in_place(text: str) -> str:
    return text.replace("İ", "i").lower()  # the one letter whose lower case is longer
