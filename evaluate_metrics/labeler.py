"""Ask a tagger about each distinct text once."""

import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from evaluate_metrics.labels import OTHER
from modeling_hit.words import can_have_language, normalize_word

Span = tuple[int, int, str]  # start, end, label

_TEXTS_PER_CALL = 8192
_TEXTS_REMEMBERED = 200_000


class LabelledText(NamedTuple):
    text: str
    offsets: Sequence[int]  # start, end, start, end, ...
    labels: tuple[str, ...]


class Labeler:
    """Remembers a tagger's answers, so that metrics that score the same texts share them."""

    def __init__(self, label_batch: Callable[[list[str]], Iterable[Iterable[Span]]], signature: str) -> None:
        self._label_batch = label_batch
        self.signature = signature
        self._remembered: dict[str, LabelledText] = {}

    def __call__(self, texts: Sequence[str]) -> list[LabelledText]:
        texts = [normalize_word(text) for text in texts]  # NFC and NFD must score alike under any tagger
        known = self._remembered
        if len(known) > _TEXTS_REMEMBERED:
            known = self._remembered = {text: known[text] for text in texts if text in known}
        new = [text for text in dict.fromkeys(texts) if text not in known and text.strip()]
        for start in range(0, len(new), _TEXTS_PER_CALL):
            batch = new[start : start + _TEXTS_PER_CALL]
            known.update(zip(batch, self._label(batch), strict=True))
        return [known.get(text) or LabelledText(text, (), ()) for text in texts]

    def _label(self, texts: list[str]) -> Iterator[LabelledText]:
        for text, spans in zip(texts, self._label_batch(texts), strict=True):
            offsets, labels = array("I"), []
            for start, end, label in spans:
                word = text[start:end]
                offsets.extend((start, end))
                labels.append(sys.intern(label) if word.isalpha() or can_have_language(word) else OTHER)
            yield LabelledText(text, offsets, tuple(labels))
