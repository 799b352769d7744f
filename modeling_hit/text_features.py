"""From words to HIT's inputs: word ids, character ids, and TF-IDF features (HIT, §4.3). It needs no torch."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from modeling_hit.unicode_forms import normalize_word

# A character outside the alphabet is known by its kind: letter, mark, number, punctuation, symbol or other.
_KINDS = "LMNPSZ"
_FIRST_CHARACTER = 1 + len(_KINDS)
_STRETCH = re.compile(r"(.)\1{3,}")
# In the order of their ids, which HitConfig has as its defaults.
SPECIAL_TOKENS = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "bos_token": "[BOS]",
    "eos_token": "[EOS]",
    "mask_token": "[MASK]",
}
UNKNOWN_ID = list(SPECIAL_TOKENS).index("unk_token")


def spelling_for_model(word: str, width: int) -> str:
    """The characters that the model reads. A word longer than `width` keeps its prefix and suffix."""
    word = normalize_word(word) or word
    if len(word) > 3 and _STRETCH.search(word):
        word = _STRETCH.sub(lambda run: run[1] * 3 if run[1].isalpha() else run[0], word)
    return word if len(word) <= width else word[: width - width // 2] + word[len(word) - width // 2 :]


class Alphabet(dict[int, str]):
    """The vocabulary of characters. An id is twice the character's index, plus 1 for a capital; 0 is padding.

    It is a table for `str.translate`, filled as characters turn up: a code point gives `chr(id)`.
    """

    def __init__(self, characters: str) -> None:
        self.characters = characters
        self._indices = {character: index for index, character in enumerate(characters, _FIRST_CHARACTER)}
        self.size = 2 * (_FIRST_CHARACTER + len(characters))

    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        kind = _KINDS.find(unicodedata.category(character)[0]) % len(_KINDS)
        index = self._indices.get(character.lower(), 1 + kind)
        self[code_point] = chr(2 * index + character.isupper())
        return self[code_point]

    def extended(self, words: Iterable[str], most: int = 5000) -> "Alphabet":
        """This alphabet, then the frequent characters of the distinct `words` that it lacks."""
        counts = Counter("".join(map(normalize_word, dict.fromkeys(words))).lower())
        min_count = min(1 + counts.total() // 5000, 5)  # a small corpus keeps its rare characters too
        new = [key for key, count in counts.most_common() if count >= min_count and key not in self._indices]
        return Alphabet(self.characters + "".join(new[: max(most - len(self.characters), 0)]))

    def encode(self, words: Sequence[str], width: int) -> np.ndarray:
        """[words, width] ids."""
        rows = [spelling_for_model(word, width).translate(self) for word in words]
        return np.array(rows, dtype=f"U{width}").view(np.uint32).reshape(-1, width).astype(np.int64)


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
    """Word features, then character features. Each kind has sublinear counts, and is L2-normalised."""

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
        # Empty lists would become tensors of the wrong dtype, so a text without features gets one of value 0.
        return (ids, values) if ids else ([0], [0.0])


class WordEncoder:
    """The part of `HitTokenizer` that ONNX models share. A subclass provides the attributes."""

    backend_tokenizer: Any  # it has `token_to_id`
    alphabet: Alphabet
    tfidf: Tfidf | None
    max_word_length: int
    do_lower_case: bool
    pad_token_id: int
    eos_token_id: int

    def encode_words(self, texts: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
        """Padded `input_ids`, `attention_mask` and `character_ids` for lists of words.

        It is quicker than calling the tokenizer, and reads no word as a special token.
        """
        places: dict[str, int] = {}
        flat = [places.setdefault(word, len(places)) for words in texts for word in words]
        lengths = np.array([len(words) for words in texts], dtype=int)
        mask = np.arange(lengths.max(initial=0)) < lengths[:, None]
        grid = np.full(mask.shape, len(places))
        grid[mask] = flat
        ids = np.array([*map(self._word_id, places), self.pad_token_id])
        characters = self.alphabet.encode([*places, ""], self.max_word_length)
        return {
            "input_ids": ids[grid],
            "attention_mask": mask.astype(np.int64),
            "character_ids": characters[grid],
        }

    def _spelling(self, word: str) -> str:
        plain = normalize_word(word)  # first, since a styled capital has no lower case
        return normalize_word(plain.lower()) if self.do_lower_case else plain

    def _word_id(self, word: str) -> int:
        found = self.backend_tokenizer.token_to_id(self._spelling(word))
        return found if found is not None and found >= len(SPECIAL_TOKENS) else UNKNOWN_ID
