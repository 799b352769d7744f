"""How varied and how new a set of texts is. The CM metrics see neither."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from statistics import fmean

from modeling_hit.words import plain_words


class Variety:
    def __init__(self, training_texts: Iterable[str], seeded: bool) -> None:
        self._seeded = seeded
        self._training = {" ".join(self._words(text)) for text in training_texts}

    def measure(self, texts: Sequence[str]) -> dict[str, float | None]:
        sequences = [self._words(text) for text in texts]
        copies = [bool(words) and " ".join(words) in self._training for words in sequences]
        return {
            "distinct_texts": _distinct_share(sequences),
            "distinct_1": _distinct_share([word for words in sequences for word in words]),
            "distinct_2": _distinct_share([pair for words in sequences for pair in pairwise(words)]),
            "copy_share": fmean(copies) if self._training else None,
            "empty_share": fmean(not words for words in sequences),
        }

    def _words(self, text: str) -> tuple[str, ...]:
        if self._seeded:  # the seed word was given, so it shows neither variety nor novelty
            text = " ".join(text.split()[1:])
        return plain_words(text)


def _distinct_share(items: Sequence[Hashable]) -> float:
    return len(set(items)) / max(len(items), 1)
