"""Measure in a text what steering asks for."""

import math
from collections import Counter
from collections.abc import Sequence

import regex

from evaluate_metrics import LanguageTagger

_LETTER = regex.compile(r"[\p{L}\p{M}]")
_LATIN = regex.compile(r"\p{Latin}")


def measure_mixing(texts: Sequence[str], tagger: LanguageTagger, language: str) -> list[tuple[float, ...]]:
    """Each text's `modeling_paradox.steering.CONTROLS`. NaN where there is nothing to measure."""
    measured: list[tuple[float, ...]] = []
    for text, tags in zip(texts, tagger(texts), strict=True):
        counts, letters = Counter(tags), len(_LETTER.findall(text))
        share = counts[language] / len(tags) if tags else math.nan
        cmi = 1 - max(counts.values()) / len(tags) if tags else math.nan
        measured.append((share, cmi, 1 - len(_LATIN.findall(text)) / letters if letters else math.nan))
    return measured
