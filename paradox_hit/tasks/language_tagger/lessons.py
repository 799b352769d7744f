"""What the student learns from: every text, with a probability for each word's label."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from modeling_hit.words import can_have_language
from paradox_hit.tasks.language_tagger.noise import CERTAIN, Lesson, Noise, WordPool
from paradox_hit.tasks.language_tagger.romanize import is_devanagari, romanize
from paradox_hit.tasks.language_tagger.sources import HINDI, OTHER, Sources, Words
from paradox_hit.tasks.language_tagger.word_lists import WordLists

# For each labelled corpus: the weight of its labels beside the teacher's, and its showings in an epoch.
_OWN_LABELS = {"ud": (0.8, 5), "singh2018": (0.5, 2), "icon2016": (0.15, 1)}
_LONGEST = 40
_KNOWN_FROM_TEXT = 3  # a word seen so often needs no list to say what it is


def texts_to_label(sources: Sources) -> list[Words]:
    return [row.words for row in sources.labelled] + sources.mixed + sources.english


def make_lessons(sources: Sources, lists: WordLists, taught: Sequence[np.ndarray]) -> list[Lesson]:
    """`taught` has the teacher's probabilities for `texts_to_label`."""
    lessons = []
    for row, chances in zip(sources.labelled, taught, strict=False):
        weight, showings = _OWN_LABELS[row.corpus]
        lessons += [
            _lesson(row.words, weight * np.array(CERTAIN)[row.labels] + (1 - weight) * chances)
        ] * showings
    unlabelled = list(zip(texts_to_label(sources), taught, strict=True))[len(sources.labelled) :]
    lessons += [_lesson(words, chances) for words, chances in unlabelled]
    rng = random.Random(0)
    for words in sources.devanagari:
        if all(is_devanagari(word) or not can_have_language(word) for word in words):
            lessons.append(_lesson(words, np.array([CERTAIN[HINDI]] * len(words))))
            lessons.append(_romanized(words, lists, rng))
    return [
        Lesson(words[start : start + _LONGEST], chances[start : start + _LONGEST])
        for words, chances in lessons
        for start in range(0, len(words), _LONGEST)
    ]


def make_noise(sources: Sources, lists: WordLists) -> Noise:
    counts = Counter(word.lower() for words in sources.mixed for word in words)

    def pool(shares: Mapping[str, float]) -> WordPool:
        return WordPool({word: share for word, share in shares.items() if counts[word] < _KNOWN_FROM_TEXT})

    return Noise(list(map(pool, lists.by_label())), WordPool(lists.devanagari))


def _lesson(words: Words, chances: np.ndarray) -> Lesson:
    """Script and form settle some words, whatever the teacher says."""
    return Lesson(
        words,
        [
            CERTAIN[OTHER] if not can_have_language(word) else CERTAIN[HINDI] if is_devanagari(word) else own
            for word, own in zip(words, chances.astype(float).round(3).tolist(), strict=True)
        ],
    )


def _romanized(words: Words, lists: WordLists, rng: random.Random) -> Lesson:
    """Plain Hindi in Latin letters, without the rare words: in reviews they are loans and brands."""
    kept = [word for word in words if lists.devanagari.get(word, 0) > 1e-4 or not is_devanagari(word)]
    spelt = [(romanize(word, rng) or word) if is_devanagari(word) else word for word in kept]
    return _lesson(spelt, np.array([CERTAIN[HINDI]] * len(spelt)))
