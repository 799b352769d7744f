"""The tagger's training examples: texts with soft labels, augmented anew each time they are shown."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from modeling_hit.words import can_have_language
from paradox_hit.languages.scripts import is_devanagari, romanize, without_loans
from paradox_hit.languages.spelling import misspell
from paradox_hit.languages.word_lists import WordLists
from paradox_hit.tasks.language_tagger.sources import ENGLISH, HINDI, LABELS, OTHER, Sources, Words

Probabilities = Sequence[float]  # one for each label
ONE_HOT = [tuple(float(label == own) for label in range(len(LABELS))) for own in range(len(LABELS))]

# The share of texts that get each treatment.
_CROPPED, _ONLY_WORDS, _WITH_RARE_WORDS, _MISSPELT, _WITH_INSERTION = 0.25, 0.25, 0.4, 0.35, 0.05
_CASINGS: dict[Callable[[str], str], float] = {
    str.lower: 0.35,
    str.upper: 0.03,
    str.capitalize: 0.05,
    str: 0.57,
}
_WORDS_CHANGED = 0.25  # of a text that gets rare words or misspellings
# Cyrillic, Arabic, Bengali, Gurmukhi, Tamil, Telugu, Chinese, emoji, symbols, Devanagari and Latin digits.
_OTHER_CHARACTERS = [
    *[(0x410, 0x44F), (0x627, 0x64A), (0x995, 0x9CC), (0xA15, 0xA4C), (0xB95, 0xBCC), (0xC15, 0xC4C)],
    *[(0x4E00, 0x9FFF), (0x1F300, 0x1F64F), (0x2010, 0x2027), (0x21, 0x2F), (0x964, 0x96F), (0x30, 0x39)],
]
# For each labelled corpus: the weight of its labels beside the teacher's, and its repeats in an epoch.
_OWN_LABELS = {"ud": (0.8, 5), "singh2018": (0.5, 2), "icon2016": (0.15, 1)}
_LONGEST = 40
_KNOWN_FROM_TEXT = 3  # a word seen so often needs no list to say what it is


class Example(NamedTuple):
    words: Words
    probabilities: list[Probabilities]


class WordPool:
    """Draws words by a root of their frequency, so that the rare ones get their turn."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        self._words = list(shares)
        self._weights = list(accumulate(share**0.4 for share in shares.values()))

    def draw(self) -> str:
        return random.choices(self._words, cum_weights=self._weights)[0]


class Augmenter:
    """Crops, recases and misspells a text, and swaps in rare words: `pools` has some for each label."""

    def __init__(self, pools: Sequence[WordPool], devanagari: WordPool) -> None:
        self._pools, self._devanagari = pools, devanagari

    def __call__(self, example: Example) -> Example:
        pairs = list(zip(*example, strict=True))
        if random.random() < _ONLY_WORDS:
            pairs = [pair for pair in pairs if can_have_language(pair[0])] or pairs
        if random.random() < _CROPPED:
            length = min(random.choice([1, 2, 2, 3, 3, 4, 5, 6]), len(pairs))
            start = random.randint(0, len(pairs) - length)
            pairs = pairs[start : start + length]
        for share, change in [(_WITH_RARE_WORDS, self._replace), (_MISSPELT, _misspell)]:
            if random.random() < share:
                pairs = [change(*pair) if random.random() < _WORDS_CHANGED else pair for pair in pairs]
        if random.random() < _WITH_INSERTION:
            pairs.insert(random.randint(0, len(pairs)), self._inserted_word())
        (casing,) = random.choices(list(_CASINGS), list(_CASINGS.values()))
        return Example([casing(word) for word, _ in pairs], [probabilities for _, probabilities in pairs])

    def _replace(self, word: str, probabilities: Probabilities) -> tuple[str, Probabilities]:
        """Another word of the same language and case. Short words stay, since they carry the grammar."""
        if len(word) < 4 or max(probabilities) < 0.8 or not can_have_language(word):
            return word, probabilities
        if is_devanagari(word):
            return self._devanagari.draw(), probabilities
        label = probabilities.index(max(probabilities))
        new = self._pools[label].draw()
        return new.capitalize() if word[0].isupper() else new, ONE_HOT[label]

    def _inserted_word(self) -> tuple[str, Probabilities]:
        """A word unlike its neighbours: of either language, or of none."""
        kind = random.randrange(6)
        if kind == 0:
            return self._devanagari.draw(), ONE_HOT[HINDI]
        if kind == 1:
            label = random.choice([HINDI, ENGLISH])
            return self._pools[label].draw(), ONE_HOT[label]
        if kind == 2:
            start = random.choice(["#", "@", "www.", "http://", "https://"])
            end = random.choice([".com", ".in", ".org/"]) if len(start) > 1 else ""
            return start + random.choice([*self._pools, self._devanagari]).draw() + end, ONE_HOT[OTHER]
        first, last = random.choice(_OTHER_CHARACTERS)
        return "".join(chr(random.randint(first, last)) for _ in range(random.randint(1, 6))), ONE_HOT[OTHER]


def _misspell(word: str, probabilities: Probabilities) -> tuple[str, Probabilities]:
    if word.isascii() and probabilities[OTHER] < 0.5:
        word = misspell(word, probabilities[ENGLISH] > probabilities[HINDI])
    return word, probabilities


def make_examples(sources: Sources, lists: WordLists, soft_labels: Sequence[np.ndarray]) -> list[Example]:
    """`soft_labels` has the teacher's probabilities for `sources.texts_to_label()`."""
    examples = []
    for row, probabilities in zip(sources.labelled, soft_labels, strict=False):
        weight, repeats = _OWN_LABELS[row.corpus]
        examples += [
            _example(row.words, weight * np.array(ONE_HOT)[row.labels] + (1 - weight) * probabilities)
        ] * repeats
    taught = list(zip(sources.texts_to_label(), soft_labels, strict=True))
    unlabelled = taught[len(sources.labelled) : len(taught) - 2 * len(sources.translations)]
    examples += [_example(words, probabilities) for words, probabilities in unlabelled]
    hindi = [
        words
        for words in sources.devanagari
        if all(is_devanagari(word) or not can_have_language(word) for word in words)
    ]
    examples += [
        _example(words, np.array([ONE_HOT[HINDI]] * len(words))) for words in hindi + _romanized(hindi, lists)
    ]
    return [
        Example(words[start : start + _LONGEST], probabilities[start : start + _LONGEST])
        for words, probabilities in examples
        for start in range(0, len(words), _LONGEST)
    ]


def taught_translations(sources: Sources, soft_labels: Sequence[np.ndarray]) -> list[tuple[Example, Example]]:
    """`sources.translations`, which `make_examples` leaves out, with the teacher's labels."""
    own = iter(soft_labels[len(soft_labels) - 2 * len(sources.translations) :])
    return [
        (_example(english, next(own)), _example(hinglish, next(own)))
        for english, hinglish in sources.translations
    ]


def make_augmenter(sources: Sources, lists: WordLists) -> Augmenter:
    counts = Counter(word.lower() for words in sources.mixed for word in words)

    def pool(shares: Mapping[str, float]) -> WordPool:
        return WordPool({word: share for word, share in shares.items() if counts[word] < _KNOWN_FROM_TEXT})

    return Augmenter(list(map(pool, lists.by_label())), WordPool(lists.devanagari))


def _example(words: Words, probabilities: np.ndarray) -> Example:
    """Script and form settle some words, whatever the teacher says."""
    return Example(
        words,
        [
            ONE_HOT[OTHER] if not can_have_language(word) else ONE_HOT[HINDI] if is_devanagari(word) else own
            for word, own in zip(words, probabilities.astype(float).round(3).tolist(), strict=True)
        ],
    )


def _romanized(texts: Sequence[Words], lists: WordLists) -> list[Words]:
    """Plain Hindi in Latin letters, without loans, and without the rare words: in reviews they are brands."""
    native = set(without_loans(word for word, share in lists.devanagari.items() if share > 1e-4))
    kept = [[word for word in words if word in native or not is_devanagari(word)] for words in texts]
    spelt = iter(romanize([word for words in kept for word in words], random.Random(0)))
    return [[next(spelt) for _ in words] for words in kept]
