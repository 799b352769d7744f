"""Give each word of raw text a label, with a HIT token classifier."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple, Self, overload

import numpy as np
import torch

from modeling_hit.checkpoint_files import check_tokenizer_fits, read_config
from modeling_hit.errors import ModelInputError
from modeling_hit.modeling_hit import HitForTokenClassification
from modeling_hit.released import released_checkpoint
from modeling_hit.tokenization_hit import HitTokenizer
from modeling_hit.words import word_spans

SHIPPED_TAGGER = "hit-hinglish-lid"
_WORDS_PER_BATCH = 4096
_CHARACTERS_PER_CHUNK = 200_000


class TaggedWord(NamedTuple):
    word: str
    start: int
    end: int
    label: str
    score: float


class WordTagger:
    """`WordTagger.from_pretrained()("kya hua")` gives two `TaggedWord`s; many texts give a list each."""

    def __init__(self, model: HitForTokenClassification, tokenizer: HitTokenizer) -> None:
        # Not isinstance: a checkpoint's remote code has its own copies of these classes.
        if not hasattr(model, "word_classifier") or not hasattr(tokenizer, "encode_words"):
            raise ModelInputError(
                "A WordTagger needs a HIT token classifier and its tokenizer, "
                f"not a {type(model).__name__} and a {type(tokenizer).__name__}."
            )
        self.model, self.tokenizer = model, tokenizer

    @classmethod
    def from_pretrained(
        cls, path: str | PathLike[str] | None = None, device: str | torch.device = "cpu"
    ) -> Self:
        """`path` is a folder or a Hub id. None is the shipped Hinglish language tagger."""
        name = released_checkpoint(SHIPPED_TAGGER if path is None else fspath(path))
        kinds = read_config(name).get("architectures") or ["config without a model"]
        if kinds != [HitForTokenClassification.__name__]:
            raise ModelInputError(f"{name} is a {kinds[0]}, and not a HIT token classifier.")
        model, tokenizer = HitForTokenClassification.from_pretrained(name), HitTokenizer.from_pretrained(name)
        check_tokenizer_fits(model, tokenizer, name)
        return cls(model.to(device), tokenizer)

    @property
    def signature(self) -> str:
        """The model's name and a hash of its weights, for telling whether two scores had the same tagger."""
        digest = hashlib.sha256()
        for _, weight in sorted(self.model.state_dict().items()):
            if weight.is_floating_point():
                digest.update(weight.cpu().float().contiguous().numpy())
        return f"{Path(self.model.name_or_path).name or 'hit'}@{digest.hexdigest()[:8]}"

    @overload
    def __call__(self, texts: str) -> list[TaggedWord]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, texts: Iterable[str]) -> list[list[TaggedWord]]: ...
    def __call__(self, texts: str | Iterable[str]) -> list:
        return self._tag([texts])[0] if isinstance(texts, str) else list(self.stream(texts))

    def stream(self, texts: str | Iterable[str]) -> Iterator[list[TaggedWord]]:
        """Each text's words in turn, in constant memory. One string is one text."""
        chunk: list[str] = []
        size = 0
        for text in [texts] if isinstance(texts, str) else texts:
            if not isinstance(text, str):
                raise TypeError(
                    f"Each text must be a string, not {text!r}. For lists of words, use label_words."
                )
            chunk.append(text)
            size += len(text) + 20  # empty texts take room too
            if size >= _CHARACTERS_PER_CHUNK:
                yield from self._tag(chunk)
                chunk, size = [], 0
        yield from self._tag(chunk)

    def label_words(self, texts: Sequence[Sequence[str]]) -> list[list[str]]:
        """The labels of words that are split already."""
        if isinstance(texts, str) or any(isinstance(words, str) for words in texts):
            raise TypeError("label_words takes a list of words for each text. For strings, call the tagger.")
        return [labels for labels, _ in self._predict(texts)]

    def _tag(self, texts: list[str]) -> list[list[TaggedWord]]:
        spans = [word_spans(text) for text in texts]
        words = [[text[start:end] for start, end in own] for text, own in zip(texts, spans, strict=True)]
        return [
            list(map(TaggedWord, own, *zip(*places, strict=True), labels, scores)) if own else []
            for own, places, (labels, scores) in zip(words, spans, self._predict(words), strict=True)
        ]

    def _predict(self, texts: Sequence[Sequence[str]]) -> list[tuple[list[str], list[float]]]:
        """A text that would overfill a batch goes through in pieces, each with a margin for context."""
        margin = self.model.config.max_position_embeddings
        starts = [
            (row, start)
            for row, words in enumerate(texts)
            for start in range(0, len(words), _WORDS_PER_BATCH)
        ]
        pieces = [
            texts[row][max(start - margin, 0) : start + _WORDS_PER_BATCH + margin] for row, start in starts
        ]
        results: list[tuple[list[str], list[float]]] = [([], []) for _ in texts]
        for (row, start), (labels, scores) in zip(starts, self._run(pieces), strict=True):
            own = slice(min(start, margin), min(start, margin) + _WORDS_PER_BATCH)
            results[row][0].extend(labels[own])
            results[row][1].extend(scores[own])
        return results

    def _run(self, texts: Sequence[Sequence[str]]) -> list[tuple[list[str], list[float]]]:
        config = self.model.config
        names = np.array([config.id2label[label] for label in range(config.num_labels)], dtype=object)
        results: list[tuple[list[str], list[float]]] = [([], []) for _ in texts]
        was_training = self.model.training
        self.model.eval()
        try:
            for batch in length_batches([len(words) for words in texts], _WORDS_PER_BATCH):
                inputs = self.tokenizer.encode_words([texts[row] for row in batch])
                tensors = {
                    name: torch.from_numpy(array).to(self.model.device) for name, array in inputs.items()
                }
                with torch.no_grad():
                    scores, labels = self.model(**tensors).logits.float().softmax(-1).cpu().max(-1)
                for row, own, probabilities in zip(
                    batch, names[labels.numpy()].tolist(), scores.tolist(), strict=True
                ):
                    results[row] = (own[: len(texts[row])], probabilities[: len(texts[row])])
        finally:
            self.model.train(was_training)
        return results


def length_batches(lengths: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
    """Group rows of like length, so that a padded batch has at most `most_tokens`, or a single row."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and max(lengths[row], 1) * (len(batch) + 1) > most_tokens:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
