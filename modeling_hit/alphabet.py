"""Turn the characters of a word into ids."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import regex

from modeling_hit.words import normalize_word

# A character outside the alphabet is known by its kind: letter, mark, number, punctuation, symbol or other.
_KINDS = "LMNPSZ"
_FIRST_CHARACTER = 1 + len(_KINDS)
_STRETCHED_LETTER = regex.compile(r"(\p{L})\1{3,}")


def as_read(word: str, width: int) -> str:
    """The characters that the model gets. A word of over `width` keeps its two ends, where affixes lie."""
    word = normalize_word(word) or word
    if len(word) > 3:
        word = _STRETCHED_LETTER.sub(r"\1\1\1", word)
    return word if len(word) <= width else word[: width - width // 2] + word[len(word) - width // 2 :]


class Alphabet(dict[int, str]):
    """A character's id is twice its place, plus 1 for a capital, so both cases share a place. 0 is padding.

    It is a table for `str.translate`, filled as characters turn up: a code point gives `chr(id)`.
    """

    def __init__(self, characters: str) -> None:
        self.characters = characters
        self._places = {character: place for place, character in enumerate(characters, _FIRST_CHARACTER)}
        self.size = 2 * (_FIRST_CHARACTER + len(characters))

    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        kind = _KINDS.find(unicodedata.category(character)[0]) % len(_KINDS)
        place = self._places.get(character.lower(), 1 + kind)
        self[code_point] = chr(2 * place + character.isupper())
        return self[code_point]

    def extended(self, words: Iterable[str], most: int = 5000) -> "Alphabet":
        """This alphabet, then the frequent characters of the distinct `words` that it lacks."""
        counts = Counter("".join(map(normalize_word, dict.fromkeys(words))).lower())
        min_count = min(1 + counts.total() // 5000, 5)  # a small corpus has no character to spare
        new = [key for key, count in counts.most_common() if count >= min_count and key not in self._places]
        return Alphabet(self.characters + "".join(new[: max(most - len(self.characters), 0)]))

    def encode(self, words: Sequence[str], width: int) -> np.ndarray:
        """[words, width] ids."""
        rows = [as_read(word, width).translate(self) for word in words]
        return np.array(rows, dtype=f"U{width}").view(np.uint32).reshape(-1, width).astype(np.int64)
