"""The letters that the character model reads and writes, and the search through its scores. No torch."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from operator import itemgetter
from string import ascii_lowercase

import numpy as np

from modeling_hit.predictors import softmax

NUKTA, VIRAMA, ANUSVARA, CHANDRABINDU = "\u093c", "\u094d", "\u0902", "\u0901"
# A nukta is always a character of its own.
DEVANAGARI_LETTERS = (
    f"अआइईउऊऋएऐऍऑओऔकखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसहािीुूृेैॅॉोौः{NUKTA}{VIRAMA}{ANUSVARA}{CHANDRABINDU}"
)
# What a word is, which decides the script that it is written into.
ROMAN_HINDI, ENGLISH, DEVANAGARI = "<roman>", "<english>", "<devanagari>"
BLANK = 0  # padding on the way in, and CTC's "no letter" on the way out
OUTPUTS = ["", *ascii_lowercase, *DEVANAGARI_LETTERS]
IDS = {symbol: id for id, symbol in enumerate([*OUTPUTS, ROMAN_HINDI, ENGLISH, DEVANAGARI])}
SLOTS = 3  # letters that one letter can become, as छ becomes "cha" and "x" becomes क्स
WORDS_PER_BATCH = 256
_RAREST_LETTER = 2e-3  # the search leaves out what is less likely than this in its slot

Lattice = list[list[tuple[str, float]]]  # for each slot, the likely letters with their probabilities


def padded_ids(words: Sequence[Sequence[str]]) -> np.ndarray:
    width = max(map(len, words))
    return np.array([[IDS[letter] for letter in word] + [BLANK] * (width - len(word)) for word in words])


def marked_ids(words: Sequence[str], kinds: Sequence[str]) -> np.ndarray:
    """Each word stands between two marks of its kind."""
    return padded_ids([(kind, *word, kind) for word, kind in zip(words, kinds, strict=True)])


class Transducer(ABC):
    """The character model, whether torch or ONNX Runtime runs it."""

    @abstractmethod
    def logits(self, ids: np.ndarray) -> np.ndarray:
        """[words, letters] ids give [words, 3 × letters, outputs] logits."""

    def lattices(self, words: Sequence[str], kind: str) -> Iterator[Lattice]:
        """What the search needs of each word's logits. Sort the words by length to save padding."""
        is_written = np.array([letter.isascii() == (kind == DEVANAGARI) or not letter for letter in OUTPUTS])
        for start in range(0, len(words), WORDS_PER_BATCH):
            batch = words[start : start + WORDS_PER_BATCH]
            ids = marked_ids(batch, [kind] * len(batch))
            probabilities = softmax(np.where(is_written, self.logits(ids), -np.inf))
            kept = (probabilities > _RAREST_LETTER) & (ids != BLANK).repeat(SLOTS, axis=1)[..., None]
            lattices: list[Lattice] = [[[] for _ in range((len(word) + 2) * SLOTS)] for word in batch]
            for (row, slot, letter), probability in zip(
                np.argwhere(kept).tolist(), probabilities[kept].tolist(), strict=True
            ):
                lattices[row][slot].append((OUTPUTS[letter], probability))
            yield from lattices


def search(lattice: Lattice, beams: int, prefixes: Container[str] | None = None) -> dict[str, float]:
    """The likeliest spellings with their probabilities, by CTC's prefix beam search (Graves, 2012).

    With `prefixes`, every spelling is one of them. They include the empty one.
    """
    # A path is a prefix, and its last letter if no blank has come since: an equal letter then adds nothing.
    paths = {("", ""): 1.0}
    after_blank = False
    for slot in lattice:
        is_blank = len(slot) == 1 and not slot[0][0]
        if is_blank and after_blank:
            continue
        after_blank = is_blank
        longer: dict[tuple[str, str], float] = {}
        for (prefix, last), reached in paths.items():
            for letter, probability in slot:
                path = (prefix if letter == last else prefix + letter, letter)
                if prefixes is None or path[0] in prefixes:
                    longer[path] = longer.get(path, 0.0) + reached * probability
        paths = dict(sorted(longer.items(), key=itemgetter(1))[-beams:]) if len(longer) > beams else longer
    spellings: dict[str, float] = {}
    for (prefix, _), probability in paths.items():
        if prefix:
            spellings[prefix] = spellings.get(prefix, 0.0) + probability
    return spellings
