"""Give every kind of tagger (a name, a model, a pipeline or a function) one interface, and load each once."""

import hashlib
import re
import sys
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    BatchEncoding,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from modeling_hit import WordTagger
from modeling_hit.checkpoint_files import check_tokenizer_files, check_tokenizer_fits, damaged, read_config
from modeling_hit.errors import ModelInputError
from modeling_hit.released import released_checkpoint
from modeling_hit.words import OLD_RULES, can_have_language, normalize_word, word_spans

OTHER = "other"  # the label of a word that has no language
# The default, a name or a folder, a model with its tokenizer, or a callable: a model, pipeline or function.
Tagger = None | str | PathLike[str] | tuple[PreTrainedModel, PreTrainedTokenizerBase] | Callable
Device = str | torch.device | None
Span = tuple[int, int, str]  # start, end, label

_TEXTS_PER_CALL = 8192
_TEXTS_REMEMBERED = 200_000
_LONGEST_WINDOW = 512
_TOKENS_PER_BATCH = 4096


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
        if isinstance(part, torch.nn.Module):
            return tuple(weight.detach().sum().item() for weight in part.parameters())
    return None


@lru_cache(maxsize=4)
def _adapt_once(tagger: Tagger, device: Device, revision: Hashable) -> CachedTagger:
    return _adapt(tagger, device)


def _adapt(tagger: Tagger, device: Device) -> CachedTagger:
    if tagger is None or isinstance(tagger, str):
        if tagger is None or _model_type(tagger) == "hit":
            return _adapt_hit(WordTagger.from_pretrained(tagger, device or "cpu"))
        return _adapt_model(*_load_subword_model(tagger, device))
    if isinstance(tagger, WordTagger):
        return _adapt_hit(tagger)
    if isinstance(tagger, PreTrainedModel):
        if not tagger.name_or_path:
            raise ModelInputError(
                "This model came from no folder that has its tokenizer. Pass (model, tokenizer)."
            )
        return _adapt_model(tagger, AutoTokenizer.from_pretrained(tagger.name_or_path))
    if isinstance(tagger, tuple) and len(tagger) == 2 and hasattr(tagger[0], "config"):
        return _adapt_model(*tagger)
    if hasattr(tagger, "tokenizer") and isinstance(tagger, transformers.Pipeline):  # pipelines import slowly
        pipeline: transformers.Pipeline = tagger
        return _adapt_model(pipeline.model, pipeline.tokenizer)
    if callable(tagger):
        name = getattr(tagger, "signature", None) or getattr(tagger, "__name__", type(tagger).__name__)
        return CachedTagger(partial(map, lambda text: _locate_labels(tagger(text), text)), f"function={name}")
    raise ModelInputError(
        "tagger must be a model's folder or Hub id, a model, (model, tokenizer), a pipeline or a function, "
        f"not {repr(tagger)[:60]}."
    )


def _adapt_model(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> CachedTagger:
    if model.config.model_type == "hit":
        return _adapt_hit(WordTagger(model, tokenizer))
    tagger = SubwordTagger(model, tokenizer)
    return CachedTagger(tagger, tagger.signature, model.config.id2label.values())


def _adapt_hit(word_tagger: WordTagger) -> CachedTagger:
    def label_batch(texts: list[str]) -> Iterator[list[Span]]:
        return ([(word.start, word.end, word.label) for word in words] for words in word_tagger.stream(texts))

    return CachedTagger(label_batch, word_tagger.signature, word_tagger.model.config.id2label.values())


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


def _model_type(name: str) -> str:
    try:
        return read_config(name)["model_type"]
    except OSError as error:
        raise ModelInputError(
            f"The tagger {name!r} is neither a model's folder nor a model that the Hub could provide. {error}"
        ) from error


def _load_subword_model(name: str, device: Device) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    try:
        model, info = AutoModelForTokenClassification.from_pretrained(
            name, output_loading_info=True, ignore_mismatched_sizes=True
        )
    except SafetensorError as error:
        raise damaged(name, "model.safetensors", error) from error
    except ValueError as error:  # transformers has no token classifier of this model type
        raise ModelInputError(f"{name!r} is not a token classifier: {str(error).splitlines()[0]}") from error
    if missing := sorted([*info["missing_keys"], *(key for key, *_ in info["mismatched_keys"])]):
        raise ModelInputError(
            f"{name!r} is not a trained token classifier: model.safetensors lacks {missing[:3]}."
        )
    # Older models have a vocab.txt instead. Without any, transformers builds a tokenizer that knows no word.
    check_tokenizer_files(name, required=False)
    tokenizer = AutoTokenizer.from_pretrained(name)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ModelInputError(f"{name} has no tokenizer.json. Copy the whole folder of the model.")
    check_tokenizer_fits(model, tokenizer, name)
    return model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")), tokenizer


class SubwordTagger:
    """One label per word from a token classifier such as BERT, for texts of any length.

    A word takes the label of its first sub-word, in the window that shows it the most context.
    """

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise ModelInputError("The tagger needs a fast tokenizer, which tells where each token lies.")
        self.model, self.tokenizer = model, tokenizer
        positions = getattr(model.config, "max_position_embeddings", None) or _LONGEST_WINDOW
        # RoBERTa's positions start at 2.
        self.window = min(tokenizer.model_max_length, positions - 2, _LONGEST_WINDOW)

    @property
    def signature(self) -> str:
        digest = hashlib.sha256()
        for weight in self.model.parameters():
            digest.update(weight.detach().cpu().float().contiguous().numpy())
        name = Path(self.model.name_or_path).name or self.model.config.model_type
        return f"{name}@{digest.hexdigest()[:8]}"

    def __call__(self, texts: list[str]) -> Iterator[list[Span]]:
        windows = self.tokenizer(
            texts,
            truncation=True,
            max_length=self.window,
            stride=self.window // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        # Each is (2, words).
        spans = [np.array(word_spans(text), dtype=int).reshape(-1, 2).T.copy() for text in texts]
        label_ids = [np.full(words.shape[1], -1) for words in spans]
        contexts = [np.full(words.shape[1], -2) for words in spans]
        for window, predicted in self._predict(windows):
            text = windows["overflow_to_sample_mapping"][window]
            words, tokens, context = _first_tokens(spans[text], np.array(windows["offset_mapping"][window]))
            better = context > contexts[text][words]
            contexts[text][words[better]] = context[better]
            label_ids[text][words[better]] = predicted[tokens[better]]
        names = {**self.model.config.id2label, -1: OTHER}  # -1: the tokenizer dropped the whole word
        for (starts, ends), ids in zip(spans, label_ids, strict=True):
            yield list(zip(starts.tolist(), ends.tolist(), map(names.__getitem__, ids.tolist()), strict=True))

    def _predict(self, windows: BatchEncoding) -> list[tuple[int, np.ndarray]]:
        """Each window's number and its tokens' label ids."""
        # Windows of one length need no padding, so that a text's labels never depend on its batch.
        by_length: dict[int, list[int]] = {}
        for window, ids in enumerate(windows["input_ids"]):
            if ids:
                by_length.setdefault(len(ids), []).append(window)
        names = [name for name in self.tokenizer.model_input_names if name in windows]
        predicted: list[tuple[int, np.ndarray]] = []
        was_training = self.model.training
        self.model.eval()
        try:
            for length, group in by_length.items():
                size = max(_TOKENS_PER_BATCH // length, 1)
                for batch in (group[start : start + size] for start in range(0, len(group), size)):
                    inputs = {
                        name: torch.tensor([windows[name][row] for row in batch], device=self.model.device)
                        for name in names
                    }
                    with torch.no_grad():
                        logits = self.model(**inputs).logits  # (batch, length, labels)
                    if logits.shape[1:] != (length, len(self.model.config.id2label)):
                        raise ModelInputError(f"{type(self.model).__name__} is not a token classifier.")
                    predicted.extend(zip(batch, logits.argmax(-1).cpu().numpy(), strict=True))
        finally:
            self.model.train(was_training)
        return predicted


def _first_tokens(spans: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words that a window touches, the first token of each, and its distance from the edge."""
    tokens = np.flatnonzero(offsets[:, 1] > offsets[:, 0])  # special tokens cover no characters
    if len(tokens) == 0:
        return tokens, tokens, tokens
    (word_starts, word_ends), (starts, ends) = spans, offsets[tokens].T
    words = np.arange(word_ends.searchsorted(starts[0], "right"), word_starts.searchsorted(ends[-1]))
    first = ends.searchsorted(word_starts[words], "right")
    touched = starts[first] < word_ends[words]
    words, first = words[touched], first[touched]
    begins_here = starts[first] <= word_starts[words]
    return words, tokens[first], np.where(begins_here, np.minimum(first, len(tokens) - 1 - first), -1)
