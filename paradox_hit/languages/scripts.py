"""Hindi's two scripts. Whatever in this project changes a text's script goes through the released model."""

import random
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING

from modeling_hit.speller import DEVANAGARI_WORD, plain_form
from paradox_hit.serving.loading import onnx_standard_spellings

if TYPE_CHECKING:
    from modeling_hit import Transliterator


def is_devanagari(word: str) -> bool:
    return "\u0900" <= word[:1] < "\u0964"


@cache
def shipped_transliterator(device: str = "cpu") -> "Transliterator":
    from modeling_hit import Transliterator  # it imports torch, which `stats` does without

    return Transliterator.from_pretrained(device=device)


def romanize(texts: Iterable[str], rng: random.Random | None = None) -> list[str]:
    """Each text or word in Roman letters. With `rng`, spellings are drawn by their frequency."""
    return [conversion.text for conversion in shipped_transliterator().to_roman(list(texts), rng)]


def without_loans(words: Iterable[str]) -> list[str]:
    """The Devanagari words that are not known to be typed as an English word or a name."""
    model = shipped_transliterator().speller.word_model
    loans = {word for own in model.loans.values() for word in own}
    return [word for word in words if model.standard(plain_form(word)) not in loans]


@cache
def _standard_speller() -> Callable[[Iterable[str]], dict[str, str]]:
    return onnx_standard_spellings() or shipped_transliterator().speller.standard_spellings


def standard_spellings(words: Iterable[str]) -> dict[str, str]:
    """The Roman spelling that `normalize` gives each Devanagari word."""
    forms = {word: form for word in set(words) if DEVANAGARI_WORD.fullmatch(form := plain_form(word))}
    spellings = _standard_speller()(forms.values()) if forms else {}
    return {word: spellings[form] for word, form in forms.items()}
