"""The TF-IDF features that sequence classification joins to the pooled vector (HIT, §4.3)."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from modeling_hit.words import normalize_word


def word_ngrams(words: Sequence[str], longest: int) -> Iterator[str]:
    plain = [normalize_word(word).lower() for word in words]
    for size in range(1, longest + 1):
        yield from (" ".join(plain[start : start + size]) for start in range(len(plain) - size + 1))


def character_ngrams(words: Sequence[str], longest: int) -> Iterator[str]:
    """The n-grams inside each word, with a space at either end of it."""
    for word in words:
        edged = f" {normalize_word(word).lower()} "
        for size in range(1, longest + 1):
            yield from (edged[start : start + size] for start in range(len(edged) - size + 1))


@dataclass
class Tfidf:
    """Word features, then character features. Each kind has sublinear counts and a length of 1."""

    word_idf: dict[str, float]
    character_idf: dict[str, float]
    longest_word_ngram: int = 3
    longest_character_ngram: int = 3

    @classmethod
    def load(cls, file: str | Path) -> "Tfidf":
        return cls(**json.loads(Path(file).read_text(encoding="utf-8")))

    def save(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    @property
    def size(self) -> int:
        return len(self.word_idf) + len(self.character_idf)

    @cached_property
    def _tables(self) -> list[dict[str, tuple[int, float]]]:
        return [
            {ngram: (feature, idf) for feature, (ngram, idf) in enumerate(table.items(), first)}
            for table, first in [(self.word_idf, 0), (self.character_idf, len(self.word_idf))]
        ]

    def encode(self, words: Sequence[str]) -> tuple[list[int], list[float]]:
        """The ids and the values of the features that are not 0."""
        ids: list[int] = []
        values: list[float] = []
        kinds: list[Iterable[str]] = [
            word_ngrams(words, self.longest_word_ngram),
            character_ngrams(words, self.longest_character_ngram),
        ]
        for table, ngrams in zip(self._tables, kinds, strict=True):
            counts = Counter(filter(None, map(table.get, ngrams)))
            raw = [(1 + math.log(count)) * idf for (_, idf), count in counts.items()]
            length = math.hypot(*raw)
            ids += [feature for feature, _ in counts]
            values += [value / length for value in raw]
        # One empty feature keeps the lists' types known to whatever makes tensors of them.
        return (ids, values) if ids else ([0], [0.0])
