"""From raw text to labels, for HIT's taggers and classifiers, whether torch or ONNX Runtime runs them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, overload

import numpy as np

from modeling_hit.errors import ModelInputError
from modeling_hit.text_features import WordEncoder

_WORDS_PER_PIECE = 4096
_CHARACTERS_PER_CHUNK = 200_000
_HYPOTHESIS = "This example is {}."  # as in the stock zero-shot pipeline

SPAN_TAG = re.compile("[BIESLUM]-")  # in BIO, IOBES, BILOU or BMES

Arrays = dict[str, np.ndarray]


class TaggedWord(NamedTuple):
    word: str
    start: int
    end: int
    label: str
    score: float


class Entity(NamedTuple):
    """A whole name. `text` is `source[start:end]`, and `score` is that of its least sure word."""

    text: str
    start: int
    end: int
    label: str
    score: float


def entities(source: str, words: Iterable[TaggedWord]) -> list[Entity]:
    """Join the tagged `words` of the text `source`, whose labels are such as B-PERSON, into whole spans."""
    found: list[Entity] = []
    open_label = None
    for _, start, end, tag, score in words:
        if not SPAN_TAG.match(tag):
            open_label = None
            continue
        position, label = tag[0], tag[2:]
        if label == open_label and position in "IMEL":
            first = found.pop()
            start, score = first.start, min(first.score, score)
        found.append(Entity(source[start:end], start, end, label, score))
        open_label = label if position in "BIM" else None
    return found


class Prediction(NamedTuple):
    label: str
    score: float


class Settings(NamedTuple):
    """What the code around the network needs of its config."""

    labels: list[str]
    window: int
    match_labels: bool
    problem_type: str | None

    @classmethod
    def of(cls, config: Mapping) -> "Settings":
        """`config` is config.json, or the attributes of a `HitConfig`."""
        names = {int(id): name for id, name in config["id2label"].items()}
        labels = [names[id] for id in range(len(names))]
        window = config["max_position_embeddings"]
        return cls(labels, window, config.get("match_labels", False), config.get("problem_type"))


class Predictor(ABC):
    """A network and its tokenizer. `tagging.py` has the subclasses for torch, `onnx_models.py` the others."""

    tokenizer: WordEncoder
    words_per_batch = 16_384  # a batch reads the characters of each distinct word once

    @property
    @abstractmethod
    def settings(self) -> Settings: ...

    @property
    @abstractmethod
    def signature(self) -> str:
        """The model's name and a hash of its weights, for telling whether two scores had the same tagger."""

    @abstractmethod
    def logits(self, inputs: Arrays) -> np.ndarray:
        """The network's answer to a padded batch."""

    @abstractmethod
    def word_spans(self, text: str) -> list[tuple[int, int]]: ...

    def _split(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.word_spans(text)]


class BaseTagger(Predictor):
    """Gives each word a label. One text gives a list of `TaggedWord`s, and many texts give a list each."""

    @overload
    def __call__(self, texts: str) -> list[TaggedWord]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, texts: Iterable[str]) -> list[list[TaggedWord]]: ...
    def __call__(self, texts: str | Iterable[str]) -> list:
        return self._tag([texts])[0] if isinstance(texts, str) else list(self.stream(texts))

    def stream(self, texts: str | Iterable[str]) -> Iterator[list[TaggedWord]]:
        """Each text's words in turn, in constant memory. One string is one text."""
        for chunk in _chunks(texts, " For lists of words, use label_words."):
            yield from self._tag(chunk)

    def label_words(self, texts: Sequence[Sequence[str]]) -> list[list[str]]:
        """The labels of words that are split already."""
        if isinstance(texts, str) or any(isinstance(words, str) for words in texts):
            raise TypeError("label_words takes a list of words for each text. For strings, call the tagger.")
        return [labels for labels, _ in self._predict(texts)]

    def _tag(self, texts: list[str]) -> list[list[TaggedWord]]:
        spans = [self.word_spans(text) for text in texts]
        words = [[text[start:end] for start, end in own] for text, own in zip(texts, spans, strict=True)]
        return [
            list(map(TaggedWord, own, *zip(*places, strict=True), labels, scores)) if own else []
            for own, places, (labels, scores) in zip(words, spans, self._predict(words), strict=True)
        ]

    def _predict(self, texts: Sequence[Sequence[str]]) -> list[tuple[list[str], list[float]]]:
        """A text that would overfill a batch goes through in pieces, each with a margin for context."""
        margin = self.settings.window
        starts = [
            (row, start)
            for row, words in enumerate(texts)
            for start in range(0, len(words), _WORDS_PER_PIECE)
        ]
        pieces = [
            texts[row][max(start - margin, 0) : start + _WORDS_PER_PIECE + margin] for row, start in starts
        ]
        results: list[tuple[list[str], list[float]]] = [([], []) for _ in texts]
        for (row, start), (labels, scores) in zip(starts, self._run(pieces), strict=True):
            own = slice(min(start, margin), min(start, margin) + _WORDS_PER_PIECE)
            results[row][0].extend(labels[own])
            results[row][1].extend(scores[own])
        return results

    def _run(self, texts: Sequence[Sequence[str]]) -> list[tuple[list[str], list[float]]]:
        names = np.array(self.settings.labels, dtype=object)
        results: list[tuple[list[str], list[float]]] = [([], []) for _ in texts]
        for batch in length_batches([len(words) for words in texts], self.words_per_batch):
            logits = self.logits(self.tokenizer.encode_words([texts[row] for row in batch]))
            labels, scores = names[logits.argmax(-1)].tolist(), softmax(logits).max(-1).tolist()
            for row, own, probabilities in zip(batch, labels, scores, strict=True):
                results[row] = (own[: len(texts[row])], probabilities[: len(texts[row])])
        return results


class BaseClassifier(Predictor):
    """Gives a text its likeliest label. One text gives a `Prediction`, and many texts give a list.

    A zero-shot model chooses among `labels`, and any other among its own. Scores are the stock pipelines'.
    """

    @overload
    def __call__(self, texts: str, labels: Sequence[str] | None = None) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, texts: Iterable[str], labels: Sequence[str] | None = None) -> list[Prediction]: ...
    def __call__(
        self, texts: str | Iterable[str], labels: Sequence[str] | None = None
    ) -> Prediction | list[Prediction]:
        if not self.settings.match_labels and labels is not None:
            raise ModelInputError(
                f"This model has its own labels: {', '.join(self.settings.labels[:20])}. Only a zero-shot "
                "model takes others."
            )
        if self.settings.match_labels and (isinstance(labels, str) or len(set(labels or ())) < 2):
            raise ModelInputError("This is a zero-shot model. Give it two or more labels to choose from.")
        choices = list(dict.fromkeys(labels or ()))
        found = list(chain.from_iterable(self._classify(chunk, choices) for chunk in _chunks(texts)))
        return found[0] if isinstance(texts, str) else found

    def _classify(self, texts: list[str], choices: list[str]) -> list[Prediction]:
        words, names = list(map(self._split, texts)), choices or self.settings.labels
        hypotheses = [self._split(_HYPOTHESIS.format(label)) for label in choices]
        # Each text is a row for each hypothesis.
        lengths = [sum(len(text) + len(own) for own in hypotheses or [[]]) for text in words]
        scores = np.empty((len(texts), len(names)), np.float32)
        for batch in length_batches(lengths, self.words_per_batch):
            own = [words[row] for row in batch]
            scores[batch] = self._match(own, hypotheses) if choices else self._score(own)
        return [Prediction(names[row.argmax()], float(row.max())) for row in scores]

    def _score(self, texts: list[list[str]]) -> np.ndarray:
        logits, kind = self.logits(self._encode(texts)), self.settings.problem_type
        if kind == "regression":
            return logits
        is_each_apart = kind == "multi_label_classification" or logits.shape[1] == 1
        return np.exp(-np.logaddexp(0, -logits)) if is_each_apart else softmax(logits)

    def _match(self, texts: list[list[str]], hypotheses: list[list[str]]) -> np.ndarray:
        inputs = self._encode([[*text, "", *own] for text in texts for own in hypotheses])
        ends = np.repeat(list(map(len, texts)), len(hypotheses))
        inputs["input_ids"][np.arange(len(ends)), ends] = self.tokenizer.eos_token_id
        return softmax(self.logits(inputs)[:, 1].reshape(len(texts), -1))

    def _encode(self, texts: list[list[str]]) -> Arrays:
        inputs = self.tokenizer.encode_words(texts)
        if tfidf := self.tokenizer.tfidf:
            features = [tfidf.encode(words) for words in texts]
            shape = len(texts), max(len(ids) for ids, _ in features)
            ids, values = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
            for row, (own_ids, own_values) in enumerate(features):
                ids[row, : len(own_ids)], values[row, : len(own_ids)] = own_ids, own_values
            inputs |= {"tfidf_ids": ids, "tfidf_values": values}
        return inputs


def _chunks(texts: str | Iterable[str], hint: str = "") -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in [texts] if isinstance(texts, str) else texts:
        if not isinstance(text, str):
            raise TypeError(f"Each text must be a string, not {text!r}.{hint}")
        chunk.append(text)
        size += len(text) + 20  # empty texts take room too
        if size >= _CHARACTERS_PER_CHUNK:
            yield chunk
            chunk, size = [], 0
    yield chunk


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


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
