"""Give every kind of tagger (a name, a model, a pipeline or a function) one interface, and load each once."""

import re
import sys
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from evaluate_metrics.tagger_kinds import OTHER, Device, Span, Tagger
from modeling_hit.errors import ModelInputError
from modeling_hit.predictors import BaseTagger
from modeling_hit.released import released_checkpoint
from modeling_hit.words import OLD_RULES, can_have_language, normalize_word, word_spans

_TEXTS_PER_CALL = 8192
_TEXTS_REMEMBERED = 200_000


class LabelledText(NamedTuple):
    text: str
    offsets: Sequence[int]  # start, end, start, end, ...
    labels: tuple[str, ...]


class CachedTagger:
    """Remembers a tagger's answers, so that metrics that score the same texts share them."""

    def __init__(
        self,
        label_batch: Callable[[list[str]], Iterable[Iterable[Span]]],
        signature: str,
        labels: Iterable[str] = (),
    ) -> None:
        self._label_batch = label_batch
        self.signature = signature
        self.labels = tuple(labels)  # all that a model can give; a function's are unknown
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
                labels.append(sys.intern(label) if can_have_language(word) else OTHER)
            yield LabelledText(text, offsets, tuple(labels))


def load_tagger(tagger: Tagger, device: Device = None) -> CachedTagger:
    """The same CachedTagger as last time, unless the tagger's weights have changed."""
    if isinstance(tagger, str | PathLike):
        folder = Path(released_checkpoint(str(tagger))).expanduser()
        tagger = str(folder.resolve() if folder.is_dir() else tagger)
    if isinstance(tagger, Hashable):
        return _adapt_once(tagger, device, (_revision(tagger), OLD_RULES.get()))
    return _adapt(tagger, device)


def _revision(tagger: Tagger) -> Hashable:
    """Something that changes when a model is trained further, or its folder is written again."""
    if isinstance(tagger, str):
        return tuple(file.stat().st_mtime_ns for file in sorted(Path(tagger).glob("*.*")))
    for part in tagger if isinstance(tagger, tuple) else (tagger, getattr(tagger, "model", None)):
        if (torch := sys.modules.get("torch")) and isinstance(part, torch.nn.Module):
            return tuple(weight.detach().sum().item() for weight in part.parameters())
    return None


@lru_cache(maxsize=4)
def _adapt_once(tagger: Tagger, device: Device, revision: Hashable) -> CachedTagger:
    return _adapt(tagger, device)


def _adapt(tagger: Tagger, device: Device) -> CachedTagger:
    if isinstance(tagger, BaseTagger):
        return _adapt_hit(tagger)
    from evaluate_metrics.model_taggers import as_model_tagger  # it imports torch

    if (by_model := as_model_tagger(tagger, device)) is not None:
        if isinstance(by_model, BaseTagger):
            return _adapt_hit(by_model)
        return CachedTagger(by_model, by_model.signature, by_model.model.config.id2label.values())
    if callable(tagger):
        name = getattr(tagger, "signature", None) or getattr(tagger, "__name__", type(tagger).__name__)
        return CachedTagger(partial(map, lambda text: _locate_labels(tagger(text), text)), f"function={name}")
    raise ModelInputError(
        "tagger must be a model's folder or Hub id, a model, (model, tokenizer), a pipeline or a function, "
        f"not {repr(tagger)[:60]}."
    )


def _adapt_hit(word_tagger: BaseTagger) -> CachedTagger:
    def label_batch(texts: list[str]) -> Iterator[list[Span]]:
        return ([(word.start, word.end, word.label) for word in words] for words in word_tagger.stream(texts))

    return CachedTagger(label_batch, word_tagger.signature, word_tagger.settings.labels)


def _locate_labels(answer: object, text: str) -> list[Span]:
    """Find in `text` the words that a user's function has labelled, with labels or (word, label) pairs."""
    if isinstance(answer, str):
        answer = answer.split()
    items: list = (
        list(answer) if isinstance(answer, Iterable) and not isinstance(answer, Mapping) else [answer]
    )
    if items and all(map(_is_word_and_label, items)):
        return _find_words(items, text)
    if not all(isinstance(item, str) for item in items):
        raise ModelInputError(
            "A tagger function takes one text and returns its labels, or (word, label) pairs. "
            f"For {text[:60]!r} it returned {repr(items)[:100]}."
        )
    for spans in ([match.span() for match in re.finditer(r"\S+", text)], word_spans(text)):
        if len(spans) == len(items):
            return [(start, end, label) for (start, end), label in zip(spans, items, strict=True)]
    raise ModelInputError(
        f"The tagger function returned {len(items)} labels for the {len(text.split())} words of "
        f"{text[:60]!r}. If it splits words in its own way, return (word, label) pairs."
    )


def _is_word_and_label(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and all(isinstance(part, str) for part in item)


def _find_words(pairs: Iterable[tuple[str, str]], text: str) -> list[Span]:
    lowered = _lower_in_place(text)
    spans, end = [], 0
    for word, label in pairs:
        start = lowered.find(_lower_in_place(word), end)
        if start < 0:
            raise ModelInputError(
                f"The tagger function returned {word!r}, which is not next in {text[:60]!r}."
            )
        end = start + len(word)
        spans.append((start, end, label))
    return spans


def _lower_in_place(text: str) -> str:
    return text.replace("İ", "i").lower()  # the one letter whose lower case is longer


def __getattr__(name: str) -> object:
    if name != "SubwordTagger":  # it was defined here
        raise AttributeError(name)
    from evaluate_metrics.model_taggers import SubwordTagger

    return SubwordTagger
