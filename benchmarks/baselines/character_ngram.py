"""A character n-gram model with interpolated Kneser-Ney smoothing. It knows no author."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from random import Random

_START, _END = "\x02", "\x03"
_DISCOUNT = 0.85
_CODE_POINTS = 0x110000
_LONGEST_TEXT = 300


class CharacterNgram:
    def __init__(self, texts: Iterable[str], order: int = 8) -> None:
        self.span = order - 1
        padded = (_START * self.span + text + _END for text in texts)
        grams = Counter(text[i : i + order] for text in padded for i in range(len(text) - self.span))
        self.followers: dict[str, dict[str, int]] = defaultdict(dict)
        for _ in range(order):
            for gram, count in grams.items():
                self.followers[gram[:-1]][gram[-1]] = count
            grams = Counter(gram[1:] for gram in grams)  # a lower order counts contexts, not occurrences

    def probability(self, context: str, character: str) -> float:
        chance = 1 / _CODE_POINTS
        for start in range(len(context), -1, -1):
            if counts := self.followers.get(context[start:]):
                own = max(counts.get(character, 0) - _DISCOUNT, 0)
                chance = (own + _DISCOUNT * len(counts) * chance) / sum(counts.values())
        return chance

    def bits(self, text: str) -> float:
        text = _START * self.span + text + _END
        places = range(self.span, len(text))
        return -sum(math.log2(self.probability(text[i - self.span : i], text[i])) for i in places)

    def write(self, beginning: str, random: Random) -> str:
        text = _START * self.span + beginning
        while not text.endswith(_END) and len(text) < _LONGEST_TEXT:
            text += self._draw(text[-self.span :], random)
        return text.strip(_START + _END)

    def _draw(self, context: str, random: Random) -> str:
        for start in range(len(context) + 1):
            if counts := self.followers.get(context[start:]):
                weights = [*(count - _DISCOUNT for count in counts.values()), _DISCOUNT * len(counts)]
                if character := random.choices([*counts, ""], weights)[0]:
                    return character
        return _END
