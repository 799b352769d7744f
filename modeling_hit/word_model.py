"""What is known of whole words: how each is typed, how common it is, and which words follow which."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from operator import mul
from typing import TYPE_CHECKING

import numpy as np

from modeling_hit.letters import ANUSVARA, CHANDRABINDU, DEVANAGARI_LETTERS, NUKTA, VIRAMA

if TYPE_CHECKING:
    from torch import Tensor

Weights = dict[str, float]
Table = dict[str, Weights]

# What stands in a sentence for a word that is not Hindi.
BOUNDARY, LATIN, NUMBER = "<boundary>", "<latin>", "<number>"
ANY_ENDING = "-"

_CONTEXT_WEIGHT = 0.7  # chosen on the UD tweets
_SHARED_SPELLING_PENALTY = 0.75
_LETTER_ORDER, _LETTER_DISCOUNT = 5, 0.85
_RAREST_IN_TEXT = 3e-7  # a rarer word is known from a word list alone

_HALF_NASAL = re.compile(f"[ङञणन]{VIRAMA}(?=[कखगघचछजझटठडढतथदधसश])|म{VIRAMA}(?=[पफबभ])")
_GLIDE = re.compile("(?<=[अ-औक-हा-ौ])य([ेी])")
_AFTER_GLIDE = {"े": "ए", "ी": "ई"}
_TOLD_APART_BY_NUKTA = {unicodedata.normalize("NFD", word) for word in ("राज़", "सज़ा", "ज़माना", "ज़ंग", "गज़")}


def variant_key(word: str) -> str:
    """What the accepted Devanagari spellings of a word share, as हिन्दी and हिंदी, or गये and गए."""
    if word in _TOLD_APART_BY_NUKTA:
        return word
    word = _HALF_NASAL.sub(ANUSVARA, word.replace(NUKTA, "").replace(CHANDRABINDU, ANUSVARA))
    return _GLIDE.sub(lambda glide: _AFTER_GLIDE[glide[1]], word)


def normalized(weights: Mapping[str, float]) -> Weights:
    """As probabilities, the likeliest first."""
    total = sum(weights.values())
    return {word: weights[word] / total for word in sorted(weights, key=weights.__getitem__, reverse=True)}


class LetterModel:
    """How much a string looks like one of `words`: a Kneser-Ney model of their letters."""

    def __init__(self, words: Iterable[str]) -> None:
        self._counts: dict[str, int] = {}
        self._contexts: dict[str, tuple[int, int]] = {}  # how often each is followed, and by how many letters
        ngrams = Counter(ngram for word in words for ngram in self._ngrams(word))
        for _ in range(_LETTER_ORDER):
            self._counts.update(ngrams)
            for ngram, count in ngrams.items():
                total, followers = self._contexts.get(ngram[:-1], (0, 0))
                self._contexts[ngram[:-1]] = (total + count, followers + 1)
            ngrams = Counter(ngram[1:] for ngram in ngrams)

    def log_probability(self, word: str) -> float:
        score = 0.0
        for ngram in self._ngrams(word):
            probability = 1 / len(DEVANAGARI_LETTERS)
            for start in reversed(range(_LETTER_ORDER)):
                if (context := self._contexts.get(ngram[start:-1])) is None:
                    break
                seen = max(self._counts.get(ngram[start:], 0) - _LETTER_DISCOUNT, 0)
                probability = (seen + _LETTER_DISCOUNT * context[1] * probability) / context[0]
            score += math.log(probability)
        return score

    @staticmethod
    def _ngrams(word: str) -> list[str]:
        padded = "^" * (_LETTER_ORDER - 1) + word + "$"
        return [padded[start : start + _LETTER_ORDER] for start in range(len(word) + 1)]


@dataclass
class WordModel:
    """A hidden Markov model whose states are Devanagari words.

    Args:
        frequencies: Each Devanagari word's share of running text.
        hindi: For a Roman spelling, how often it is expected to mean each Devanagari word in chat.
        english: The same for English words.
        loans: The same for the Devanagari words that are typed as an English word or a name.
        bigrams: For two words, the discounted P(second | first) / P(second).
        backoffs: For a first word, the probability that the discount leaves for `classes`.
        classes: The same ratio between classes. A common word is a class, and so is each common ending.
    """

    frequencies: Weights = field(default_factory=dict)
    backoffs: Weights = field(default_factory=dict)
    hindi: Table = field(default_factory=dict)
    english: Table = field(default_factory=dict)
    loans: Table = field(default_factory=dict)
    bigrams: Table = field(default_factory=dict)
    classes: Table = field(default_factory=dict)

    def standard(self, word: str) -> str:
        """The vocabulary's spelling of a Devanagari word, which may have lost its last dot, as नही has."""
        if word in self.frequencies:
            return word
        key = variant_key(word)
        return self._by_key.get(key) or self._by_key.get(key + ANUSVARA, word)

    def class_of(self, word: str) -> str:
        classes = self.classes
        if word in classes:
            return word
        return next((name for name in (f"-{word[-2:]}", f"-{word[-1:]}") if name in classes), ANY_ENDING)

    def in_context(self, options: Sequence[Weights]) -> list[Weights]:
        """Given each word's readings alone, their probabilities in the sentence, by forward-backward."""
        places = [{BOUNDARY: 1.0}, *options, {BOUNDARY: 1.0}]
        links = [self._links(first, second) for first, second in pairwise(places)]
        forward = [[1.0]]
        for link in links:
            chances = [sum(map(mul, forward[-1], column)) for column in zip(*link, strict=True)]
            total = sum(chances)
            forward.append([chance / total for chance in chances])
        results, backward = [], [1.0]
        for place in range(len(options), 0, -1):
            backward = [sum(map(mul, row, backward)) for row in links[place]]
            total = sum(map(mul, forward[place], backward))
            backward = [chance / total for chance in backward]
            results.append(dict(zip(places[place], map(mul, forward[place], backward), strict=True)))
        return results[::-1]

    def _links(self, first: Weights, second: Weights) -> list[list[float]]:
        """[first, second]: how well two readings go together, times the second's probability."""
        if len(first) == len(second) == 1:
            return [[1.0]]
        followers = [(word, self.class_of(word), chance) for word, chance in second.items()]
        links = []
        for before in first:
            seen, backoff = self.bigrams.get(before, {}), self.backoffs.get(before, 1.0)
            by_class = self.classes.get(self.class_of(before), {})
            links.append(
                [
                    (seen.get(word, 0.0) + backoff * by_class.get(name, 1.0)) ** _CONTEXT_WEIGHT * chance
                    for word, name, chance in followers
                ]
            )
        return links

    @cached_property
    def prefixes(self) -> frozenset[str]:
        return frozenset(word[:end] for word in self.frequencies for end in range(len(word) + 1))

    @cached_property
    def letters(self) -> LetterModel:
        return LetterModel(word for word, share in self.frequencies.items() if share > _RAREST_IN_TEXT)

    @cached_property
    def spellings(self) -> Table:
        """For a Devanagari word, how often each Roman spelling is typed.

        A spelling that mostly means another word counts for less, since many such readings are mistakes.
        """
        spellings: defaultdict[str, Weights] = defaultdict(dict)
        for table in (self.hindi, self.loans):
            for roman, counts in table.items():
                total = sum(counts.values())
                for word, count in counts.items():
                    spellings[word][roman] = (
                        spellings[word].get(roman, 0.0) + count * (count / total) ** _SHARED_SPELLING_PENALTY
                    )
        return dict(spellings)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {variant_key(word): word for word in self.frequencies}

    def to_tensors(self) -> dict[str, "Tensor"]:
        """Each table becomes a sparse matrix of log values, whose columns are places in one list of words."""
        import torch  # slow, and `from_arrays` must do without it

        tables = {name: getattr(self, name) for name in _TABLES}
        rows = [
            *(getattr(self, name) for name in _VECTORS),
            *(row for table in tables.values() for row in table.values()),
        ]
        places = {word: place for place, word in enumerate(sorted(set().union(*rows)))}
        tensors = {"words": torch.from_numpy(_encode(list(places)))}
        for name in _VECTORS:
            tensors[name] = torch.tensor([getattr(self, name).get(word, 0.0) for word in places]).log()
        for name, table in tables.items():
            tensors[f"{name}_rows"] = torch.from_numpy(_encode(list(table)))
            tensors[f"{name}_lengths"] = torch.tensor([len(row) for row in table.values()], dtype=torch.int16)
            tensors[f"{name}_columns"] = torch.tensor(
                [places[word] for row in table.values() for word in row], dtype=torch.int32
            )
            tensors[f"{name}_values"] = torch.tensor(
                [value for row in table.values() for value in row.values()]
            ).log()
        return tensors

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, "Tensor"]) -> "WordModel":
        widened = {name: one.float() if one.is_floating_point() else one for name, one in tensors.items()}
        return cls.from_arrays({name: one.cpu().numpy() for name, one in widened.items()})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "WordModel":
        def values(name: str) -> list[float]:
            return np.exp(arrays[name], dtype=np.float32).tolist()

        def integers(name: str) -> list[int]:
            return arrays[name].tolist()

        words, model = _decode(arrays["words"]), cls()
        for name in _VECTORS:
            getattr(model, name).update(entry for entry in zip(words, values(name), strict=True) if entry[1])
        for name in _TABLES:
            entries = zip(
                map(words.__getitem__, integers(f"{name}_columns")), values(f"{name}_values"), strict=True
            )
            rows = zip(_decode(arrays[f"{name}_rows"]), integers(f"{name}_lengths"), strict=True)
            getattr(model, name).update((row, dict(islice(entries, length))) for row, length in rows)
        return model


_VECTORS = ("frequencies", "backoffs")
_TABLES = ("hindi", "english", "loans", "bigrams", "classes")
# The Devanagari block takes the upper half of a byte, where UTF-8 would need three bytes for a letter.
_TO_BYTE = {0x900 + offset: 0x80 + offset for offset in range(0x80)}
_FROM_BYTE = {byte: letter for letter, byte in _TO_BYTE.items()}


def _encode(words: list[str]) -> np.ndarray:
    text = "".join(f"{word}\n" for word in words).translate(_TO_BYTE)
    return np.array(list(text.encode("latin-1")), dtype=np.uint8)


def _decode(letters: np.ndarray) -> list[str]:
    return letters.tobytes().decode("latin-1").translate(_FROM_BYTE).split("\n")[:-1]
