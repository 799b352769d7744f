"""What unlabelled text and word lists say about each word, whatever its sentence."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from modeling_hit.words import can_have_language
from paradox_hit.tasks.language_tagger.romanize import is_devanagari
from paradox_hit.tasks.language_tagger.sources import Sources, Words
from paradox_hit.tasks.language_tagger.word_lists import WordLists


class Rate:
    """How often something holds for a lowercased word, drawn towards `prior` for a rare word."""

    def __init__(self, cases: Iterable[tuple[str, float]], prior: float) -> None:
        self._sums: dict[str, list[float]] = defaultdict(lambda: [prior / 2, 0.5])
        for word, value in cases:
            sums = self._sums[word.lower()]
            sums[0] += value
            sums[1] += 1

    def __getitem__(self, word: str) -> float:
        sums = self._sums.get(word)
        return sums[0] / sums[1] if sums else -1.0


class Lexicon:
    def __init__(self, sources: Sources, lists: WordLists) -> None:
        mixed = sources.mixed + [row.words for row in sources.labelled]
        self._counts = [
            Counter(word.lower() for words in texts for word in words) for texts in (sources.english, mixed)
        ]
        self._lists = lists
        # Capitals inside a sentence mark names, unless the writer puts them everywhere or nowhere.
        cased = [words for words in mixed + sources.english if 0 < _capitalised_share(words) < 0.5]
        inner = [word for words in cased for before, word in pairwise(words) if before[-1] not in '.!?":']
        self._rates = [
            Rate(((word, word.istitle()) for word in inner), 0.1),
            Rate(((word, word.isupper()) for word in inner), 0.05),
            Rate((case for words, marks in sources.names for case in zip(words, marks, strict=True)), 0.1),
            Rate((case for pair in sources.pairs for case in _survivors(*pair)), 0.4),
            Rate((case for words in mixed for case in self._company(words, -1)), 0),
            Rate((case for words in mixed for case in self._company(words, 1)), 0),
        ]

    def features(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._describe(word) for word in words], dtype=np.float32)

    def _describe(self, word: str) -> list[float]:
        lower = word.lower()
        forms = (lower, lower.title(), lower.upper())
        return [
            self._englishness(lower),
            *(math.log1p(counts[lower]) / 3 for counts in self._counts),
            *(
                math.log(shares.get(lower, 0) * 1e8 + 1) / 5
                for shares in (self._lists.english, self._lists.romanized)
            ),
            *(rate[lower] for rate in self._rates),
            *(
                1 - math.log(ranks[form] + 1) / 12 if form in ranks else -0.3
                for ranks in self._lists.ranks
                for form in forms
            ),
            min(len(word), 15) / 5,
            word.istitle(),
            word.isupper(),
            word.islower(),
            word.isalpha(),
            can_have_language(word),
            is_devanagari(word),
        ]

    def _englishness(self, lower: str) -> float:
        english, mixed = (float(counts[lower]) for counts in self._counts)
        english += 3e5 * self._lists.english.get(lower, 0)
        hindi = 1e5 * self._lists.romanized.get(lower, 0)
        return math.log((english + 0.1) / (hindi + 0.3 * mixed + 0.1)) / 2

    def _company(self, words: Words, step: int) -> Iterable[tuple[str, float]]:
        """Each word with how English its neighbour on one side is."""
        spoken = [word.lower() for word in words if word.isalpha()][::step]
        return zip(spoken, map(self._englishness, spoken[1:]), strict=False)


def _capitalised_share(words: Words) -> float:
    return sum(word[0].isupper() for word in words[1:]) / len(words)


def _survivors(english: Words, hinglish: Words) -> Iterable[tuple[str, float]]:
    """English words and names stand in the translation too. Hindi words do not."""
    translation = {word.lower() for word in english}
    return ((word, word.lower() in translation) for word in hinglish)
