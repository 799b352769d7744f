"""Show the student each text anew every time, so that it copes with more than tweets."""

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from modeling_hit.words import can_have_language
from paradox_hit.tasks.language_tagger.romanize import is_devanagari
from paradox_hit.tasks.language_tagger.sources import ENGLISH, HINDI, LABELS, OTHER, Words
from paradox_hit.tasks.language_tagger.spelling import misspell

Chances = Sequence[float]  # one for each label
CERTAIN = [tuple(float(label == own) for label in range(len(LABELS))) for own in range(len(LABELS))]

# The share of texts that get each treatment.
_CROPPED, _ONLY_WORDS, _WITH_RARE_WORDS, _MISSPELT, _WITH_STRANGER = 0.25, 0.25, 0.4, 0.35, 0.05
_CASINGS: dict[Callable[[str], str], float] = {
    str.lower: 0.35,
    str.upper: 0.03,
    str.capitalize: 0.05,
    str: 0.57,
}
_WORDS_CHANGED = 0.25  # of a text that gets rare words or misspellings
# Cyrillic, Arabic, Bengali, Gurmukhi, Tamil, Telugu, Chinese, emoji, symbols, Devanagari and Latin digits.
_STRANGE_CHARACTERS = [
    *[(0x410, 0x44F), (0x627, 0x64A), (0x995, 0x9CC), (0xA15, 0xA4C), (0xB95, 0xBCC), (0xC15, 0xC4C)],
    *[(0x4E00, 0x9FFF), (0x1F300, 0x1F64F), (0x2010, 0x2027), (0x21, 0x2F), (0x964, 0x96F), (0x30, 0x39)],
]


class Lesson(NamedTuple):
    words: Words
    chances: list[Chances]


class WordPool:
    """Draws words by a root of their frequency, so that the rare ones get their turn."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        self._words = list(shares)
        self._weights = list(accumulate(share**0.4 for share in shares.values()))

    def draw(self) -> str:
        return random.choices(self._words, cum_weights=self._weights)[0]


class Noise:
    """`pools` has Latin-script words for each label."""

    def __init__(self, pools: Sequence[WordPool], devanagari: WordPool) -> None:
        self._pools, self._devanagari = pools, devanagari

    def __call__(self, lesson: Lesson) -> Lesson:
        pairs = list(zip(*lesson, strict=True))
        if random.random() < _ONLY_WORDS:
            pairs = [pair for pair in pairs if can_have_language(pair[0])] or pairs
        if random.random() < _CROPPED:
            length = min(random.choice([1, 2, 2, 3, 3, 4, 5, 6]), len(pairs))
            start = random.randint(0, len(pairs) - length)
            pairs = pairs[start : start + length]
        for share, change in [(_WITH_RARE_WORDS, self._replace), (_MISSPELT, _misspell)]:
            if random.random() < share:
                pairs = [change(*pair) if random.random() < _WORDS_CHANGED else pair for pair in pairs]
        if random.random() < _WITH_STRANGER:
            pairs.insert(random.randint(0, len(pairs)), self._stranger())
        (casing,) = random.choices(list(_CASINGS), list(_CASINGS.values()))
        return Lesson([casing(word) for word, _ in pairs], [chances for _, chances in pairs])

    def _replace(self, word: str, chances: Chances) -> tuple[str, Chances]:
        """Another word of the same language and case. Short words stay, since they carry the grammar."""
        if len(word) < 4 or max(chances) < 0.8 or not can_have_language(word):
            return word, chances
        if is_devanagari(word):
            return self._devanagari.draw(), chances
        label = chances.index(max(chances))
        new = self._pools[label].draw()
        return new.capitalize() if word[0].isupper() else new, CERTAIN[label]

    def _stranger(self) -> tuple[str, Chances]:
        """A word unlike its neighbours: of either language, or of none."""
        kind = random.randrange(6)
        if kind == 0:
            return self._devanagari.draw(), CERTAIN[HINDI]
        if kind == 1:
            label = random.choice([HINDI, ENGLISH])
            return self._pools[label].draw(), CERTAIN[label]
        if kind == 2:
            start = random.choice(["#", "@", "www.", "http://", "https://"])
            end = random.choice([".com", ".in", ".org/"]) if len(start) > 1 else ""
            return start + random.choice([*self._pools, self._devanagari]).draw() + end, CERTAIN[OTHER]
        first, last = random.choice(_STRANGE_CHARACTERS)
        return "".join(chr(random.randint(first, last)) for _ in range(random.randint(1, 6))), CERTAIN[OTHER]


def _misspell(word: str, chances: Chances) -> tuple[str, Chances]:
    if word.isascii() and chances[OTHER] < 0.5:
        word = misspell(word, chances[ENGLISH] > chances[HINDI])
    return word, chances
