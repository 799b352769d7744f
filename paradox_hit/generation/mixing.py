"""Measure in a text what steering asks for."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import regex
import torch

from evaluate_metrics import LanguageTagger
from evaluate_metrics.mixing import cmi
from modeling_paradox import UNKNOWN_PERSONA
from paradox_hit.generation.examples import Example

_LETTER = regex.compile(r"[\p{L}\p{M}]")
_LATIN = regex.compile(r"\p{Latin}")


def measure_mixing(texts: Sequence[str], tagger: LanguageTagger, language: str) -> list[tuple[float, ...]]:
    """Each text's `modeling_paradox.steering.CONTROLS`. NaN where there is nothing to measure."""
    measured: list[tuple[float, ...]] = []
    for text, tags in zip(texts, tagger(texts), strict=True):
        letters = len(_LETTER.findall(text))
        share = tags.count(language) / len(tags) if tags else math.nan
        native = 1 - len(_LATIN.findall(text)) / letters if letters else math.nan
        measured.append((share, cmi(tags) if tags else math.nan, native))
    return measured


def record_habits(model: Any, examples: Sequence[Example]) -> None:
    """Give each persona among `examples` the mean mixing of its texts."""
    measured = defaultdict(list)
    for example in examples:
        if example.persona != UNKNOWN_PERSONA:
            measured[example.persona].append(example.mixing)
    for persona, mixings in measured.items():
        model.encoder.embed_mixing.habits[persona] = torch.tensor(mixings).nanmean(0)
