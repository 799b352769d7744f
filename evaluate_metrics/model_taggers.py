"""Taggers that torch runs: HIT, or a token classifier such as BERT, given by name, model or pipeline."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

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

from evaluate_metrics.tagger_kinds import OTHER, Device, Span, Tagger
from modeling_hit import WordTagger
from modeling_hit.checkpoint_files import check_tokenizer_files, check_tokenizer_fits, damaged, read_config
from modeling_hit.errors import ModelInputError
from modeling_hit.words import word_spans

_LONGEST_WINDOW = 512
_TOKENS_PER_BATCH = 4096


def as_model_tagger(tagger: Tagger, device: Device) -> "WordTagger | SubwordTagger | None":
    """None if `tagger` is no model, and names none."""
    if tagger is None or isinstance(tagger, str):
        if tagger is None or _model_type(tagger) == "hit":
            return WordTagger.from_pretrained(tagger, device or "cpu")
        return SubwordTagger(*_load_subword_model(tagger, device))
    if isinstance(tagger, PreTrainedModel):
        if not tagger.name_or_path:
            raise ModelInputError(
                "This model came from no folder that has its tokenizer. Pass (model, tokenizer)."
            )
        return _with_tokenizer(tagger, AutoTokenizer.from_pretrained(tagger.name_or_path))
    if isinstance(tagger, tuple) and len(tagger) == 2 and hasattr(tagger[0], "config"):
        return _with_tokenizer(*tagger)
    if hasattr(tagger, "tokenizer") and isinstance(tagger, transformers.Pipeline):  # pipelines import slowly
        pipeline: transformers.Pipeline = tagger
        return _with_tokenizer(pipeline.model, pipeline.tokenizer)
    return None


def _with_tokenizer(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase
) -> "WordTagger | SubwordTagger":
    return (WordTagger if model.config.model_type == "hit" else SubwordTagger)(model, tokenizer)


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
