"""Text and token classification, and the linear SVM whose scores each blends with its network's.

Trained together, the SVM and the network overfit a small set. Fitted apart, their errors differ and the blend
gains.
"""

import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import eq
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_matrix, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm
from transformers import PreTrainedModel

from modeling_hit import (
    HitConfig,
    HitForSequenceClassification,
    HitForTokenClassification,
    WordTagger,
)
from modeling_hit.hit_heads import CONSTANT_KEY, NgramTagger, word_features
from modeling_hit.text_features import Tfidf, character_ngrams, word_ngrams
from modeling_hit.words import split_words
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit.calibration import calibrate, expected_calibration_error
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.hit_arguments import HitArguments
from paradox_hit.tasks.hit.metrics import has_span_tags, label_scores, tag_scores

_LOG_ODDS_PER_MARGIN = 4.0  # brings an SVM's margins to the scale of logits
_PROBE_STRENGTH = 0.05  # scikit-learn's C
SHARES = (0.5, 0.65, 0.35, 0.8, 0.2)  # the values of `linear_share` to try; a tie goes to the earlier


class SvmSettings(NamedTuple):
    strength: float  # scikit-learn's C
    balance: float  # 1 weighs every label alike, and 0 every example


class Blend(NamedTuple):
    linear_share: float
    rare_label_bonus: float  # times a label's surprisal; at 1 the network takes all labels as equally likely


def feature_matrix(batches: Iterable[tuple[Tensor, Tensor]], width: int) -> csr_matrix:
    """Each batch has the columns and the values of its rows, [rows, features]. Padding has value 0."""
    parts = []
    for columns, values in batches:
        rows, places = values.nonzero(as_tuple=True)
        cells = rows.int().numpy(), columns[rows, places].int().numpy()
        parts.append(csr_matrix((values[rows, places].double().numpy(), cells), shape=(len(values), width)))
    return vstack(parts, format="csr")


def fit_svm(features: csr_matrix, labels: Sequence[int], count: int, settings: SvmSettings) -> Tensor:
    """The weights, [features, `count` labels], of one SVM for each label, on the scale of logits."""
    ids = np.asarray(labels)
    importance = np.bincount(ids)[ids] ** -float(settings.balance)
    svm = LinearSVC(
        C=settings.strength, dual=True, tol=0.1, max_iter=100, fit_intercept=False, random_state=0
    )
    weights = np.zeros((features.shape[1], count), dtype=np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for label in tqdm(range(count), desc="linear part", leave=False, delay=3, disable=None):
            weights[:, label] = svm.fit(features, ids == label, importance / importance.mean()).coef_[0]
    return torch.from_numpy(weights) * _LOG_ODDS_PER_MARGIN


def fit_probe(layer: nn.Linear, vectors: Tensor, labels: Sequence[int]) -> None:
    """Set a last layer by logistic regression. A random one learns slowly, and distorts a trained encoder."""
    if len(set(labels)) < 2:
        return
    mean, spread = vectors.mean(0), vectors.std().clamp(min=1e-6)
    probe = LogisticRegression(C=_PROBE_STRENGTH, tol=1e-3)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        probe.fit(((vectors - mean) / spread).numpy(), labels)
    weight, bias = torch.tensor(probe.coef_).float() / spread, torch.tensor(probe.intercept_).float()
    if len(weight) == 1:  # of two labels, scikit-learn gives the log-odds of the second
        weight, bias = torch.cat([-weight, weight]) / 2, torch.cat([-bias, bias]) / 2
    layer.bias.fill_(bias.min())  # for a label that is too rare to be among these
    layer.weight[probe.classes_], layer.bias[probe.classes_] = weight, bias - weight @ mean


def _sample(examples: Sequence[Example], most: int) -> list[Example]:
    return random.Random(0).sample(examples, min(len(examples), most))


def _surprisal(labels: Sequence[int]) -> Tensor:
    return -(torch.tensor(labels).bincount() / len(labels)).log()


def choose_share(
    validate: Callable[[PreTrainedModel], Scores],
    metric: str,
    model: PreTrainedModel,
    shares: Iterable[float] = SHARES,
) -> Scores:
    """Give `model` the `linear_share` that scores best, and return those scores."""
    scores = {}
    for share in shares:
        model.config.linear_share = share
        scores[share] = validate(model)
    model.config.linear_share = max(scores, key=lambda share: scores[share][metric])
    return scores[model.config.linear_share]


_LONGEST_NGRAM = 3
_TEXTS_PER_CHUNK = 64
_MOST_PROBED_TEXTS = 4000
_TEXT_SVM_CHOICES = (SvmSettings(0.1, balance=1), SvmSettings(1.0, balance=0.5))


class TextClassification(Head):
    """One label for a text."""

    model_class = HitForSequenceClassification
    metrics = ("macro_f1", "weighted_f1", "accuracy")

    @staticmethod
    def read(row: Record) -> Example:
        return Example(split_words(row["text"]), row["label"])

    @staticmethod
    def recommended(config: HitConfig, examples: Sequence[Example]) -> dict[str, Any]:
        return {"linear_share": 0.5}

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        keeps_head = super().fit(examples, args, is_trained)
        if not args.tfidf_features:
            self.tokenizer.tfidf = None
        elif not (keeps_head and self.tokenizer.tfidf):
            self.tokenizer.tfidf = fit_tfidf([example.words for example in examples], args.tfidf_features)
        self.config.tfidf_size = self.tokenizer.tfidf_size
        self.config.problem_type = "single_label_classification"
        if not self.config.tfidf_size:
            self.config.linear_share = 0.0
        self.fits_linear_apart = bool(self.config.linear_share) and not keeps_head
        return keeps_head

    def fit_linear_part(
        self, model: PreTrainedModel, examples: Sequence[Example], validation: Sequence[Example]
    ) -> Scores:
        config, gold = self.config, [example.target for example in validation]
        features, held_out = (self.feature_matrix(rows) for rows in (examples, validation))
        labels = [config.label2id[example.target] for example in examples]

        def scores(weights: Tensor) -> Scores:
            best = (held_out @ weights.numpy()).argmax(1).tolist()
            return label_scores(gold, [config.id2label[label] for label in best])

        choices = (fit_svm(features, labels, config.num_labels, settings) for settings in _TEXT_SVM_CHOICES)
        weights = max(choices, key=lambda weights: scores(weights)["macro_f1"])
        model.tfidf_classifier.requires_grad_(False).weight.copy_(weights / config.tfidf_scale)
        return scores(weights)

    @torch.no_grad()
    def fit_last_layer(self, model: PreTrainedModel, examples: Sequence[Example]) -> None:
        probed = _sample(examples, _MOST_PROBED_TEXTS)
        vectors, labels = [], []
        for rows, inputs in self.batches(probed, model.device):
            vectors.append(model.eval().hit(**inputs).pooler_output)
            labels += [self.config.label2id[probed[row].target] for row in rows]
        fit_probe(model.classifier, torch.cat(vectors), labels)

    def labels_of(self, examples: Sequence[Example]) -> set[str]:
        return {example.target for example in examples}

    def prepare(self, example: Example) -> Example:
        tfidf = self.tokenizer.tfidf
        return example._replace(features=tfidf.encode(example.words)) if tfidf else example

    def label_count(self, example: Example) -> int:
        return 1

    def inputs(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        inputs = super().inputs(examples)
        if self.tokenizer.tfidf:
            inputs["tfidf_ids"], inputs["tfidf_values"] = _padded_features(examples)
        return inputs

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        labels = [self.config.label2id[example.target] for example in examples]
        return {
            **self.inputs(examples),
            "labels": torch.tensor(labels),
            "network_only": torch.tensor(self.fits_linear_apart),
        }

    def predict(self, model: PreTrainedModel, examples: Sequence[Example]) -> list[str]:
        return [self.config.id2label[label] for label in self.logits(model, examples).argmax(-1).tolist()]

    @torch.no_grad()
    def logits(
        self, model: PreTrainedModel, examples: Sequence[Example], network_only: bool = False
    ) -> Tensor:
        """[examples, labels], on the CPU."""
        logits = torch.zeros(len(examples), self.config.num_labels)
        for rows, inputs in self.batches(examples, model.device):
            logits[rows] = model(**inputs, network_only=network_only).logits.float().cpu()
        return logits

    @torch.no_grad()
    def choose_blend(
        self,
        model: PreTrainedModel,
        examples: Sequence[Example],
        validation: Sequence[Example],
        metric: str,
        blends: Iterable[Blend],
    ) -> Scores:
        """Give `model` the first of the `blends` that scores best, and return those scores."""
        config, gold = self.config, [example.target for example in validation]
        surprisal = _surprisal([config.label2id[example.target] for example in examples])
        network, config.linear_share = self.logits(model, validation, network_only=True), 1.0
        linear, scores = self.logits(model, validation), {}
        for blend in blends:
            best = (network + blend.rare_label_bonus * surprisal).lerp(linear, blend.linear_share).argmax(-1)
            scores[blend] = label_scores(gold, [config.id2label[label] for label in best.tolist()])
        chosen = max(scores, key=lambda blend: scores[blend][metric])
        config.linear_share = chosen.linear_share
        model.classifier.bias += (chosen.rare_label_bonus * surprisal).to(model.device)
        return scores[chosen]

    def calibrate(self, model: PreTrainedModel, validation: Sequence[Example]) -> None:
        ids = self.config.label2id
        if known := [example for example in validation if example.target in ids]:
            calibrate(model, self.logits(model, known), torch.tensor([ids[one.target] for one in known]))

    def evaluate(self, model: PreTrainedModel, examples: Sequence[Example]) -> Scores:
        scores, ids = self.logits(model, examples).softmax(-1).max(-1)
        gold, predicted = [one.target for one in examples], [self.config.id2label[id] for id in ids.tolist()]
        error = expected_calibration_error(scores.tolist(), list(map(eq, gold, predicted)))
        return {**label_scores(gold, predicted), "calibration_error": error}

    def score(self, model: PreTrainedModel, examples: Sequence[Example]) -> Scores:
        return label_scores([example.target for example in examples], self.predict(model, examples))

    def feature_matrix(self, examples: Sequence[Example]) -> csr_matrix:
        chunks = (
            examples[start : start + _TEXTS_PER_CHUNK] for start in range(0, len(examples), _TEXTS_PER_CHUNK)
        )
        return feature_matrix(map(_padded_features, chunks), self.config.tfidf_size)


def _padded_features(examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    ids, values = (
        pad_sequence([torch.tensor(example.features[place]) for example in examples], batch_first=True)
        for place in range(2)
    )
    return ids, values


def fit_tfidf(texts: Sequence[Sequence[str]], most: int) -> Tfidf:
    """The `most` frequent word n-grams, and as many character n-grams."""

    def idf(ngrams: Callable[..., Iterator[str]]) -> dict[str, float]:
        vectorizer = TfidfVectorizer(analyzer=partial(ngrams, longest=_LONGEST_NGRAM), max_features=most)
        vectorizer.fit(texts)
        return dict(zip(vectorizer.get_feature_names_out(), vectorizer.idf_.round(4).tolist(), strict=True))

    return Tfidf(idf(word_ngrams), idf(character_ngrams), _LONGEST_NGRAM, _LONGEST_NGRAM)


_TAGGER_SVM = SvmSettings(1.0, balance=0.5)
_MOST_PROBED_SENTENCES = 500
_RARE_TAG_BONUS = 0.5  # times a tag's surprisal; it offsets the network's leaning to frequent tags


class TokenClassification(Head):
    """One tag for each word."""

    model_class = HitForTokenClassification
    usual_share = 0.35
    metrics = ("macro_f1", "weighted_f1", "accuracy")

    @staticmethod
    def read(row: Record) -> Example:
        return Example(row["tokens"], row["tags"])

    @staticmethod
    def recommended(config: HitConfig, examples: Sequence[Example]) -> dict[str, Any]:
        has_spans = has_span_tags(tag for example in examples for tag in example.target)
        return {"use_crf": has_spans, "linear_share": 0.5 if config.use_characters else 0.0}

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        keeps_head, config = super().fit(examples, args, is_trained), self.config
        self.fits_linear_apart = bool(config.linear_share and args.tfidf_features) and not keeps_head
        if self.fits_linear_apart:
            self._keys = self._frequent_keys(examples, 2 * args.tfidf_features)
            config.ngram_size = len(self._keys)
        elif not (config.linear_share and args.tfidf_features and config.ngram_size):
            config.ngram_size, config.linear_share = 0, 0.0
        return keeps_head

    def fit_linear_part(
        self, model: PreTrainedModel, examples: Sequence[Example], validation: Sequence[Example]
    ) -> Scores:
        config, tagger = self.config, model.ngram_tagger.requires_grad_(False)
        tagger.keys.copy_(self._keys)
        labels: list[int] = []

        def features() -> Iterator[tuple[Tensor, Tensor]]:
            for rows, inputs in self.batches(examples, "cpu"):
                labels.extend(config.label2id[tag] for row in rows for tag in examples[row].target)
                yield tagger.look_up(inputs["character_ids"], inputs["attention_mask"].bool())

        weights = fit_svm(
            feature_matrix(features(), config.ngram_size), labels, config.num_labels, _TAGGER_SVM
        )
        tagger.classifier.weight.copy_(weights)
        scores = self._score_alone(tagger, validation)
        tagger.classifier.weight[self._keys == CONSTANT_KEY] += _RARE_TAG_BONUS * _surprisal(labels)
        return scores

    @torch.no_grad()
    def fit_last_layer(self, model: PreTrainedModel, examples: Sequence[Example]) -> None:
        probed = _sample(examples, _MOST_PROBED_SENTENCES)
        vectors, labels = [], []
        for rows, inputs in self.batches(probed, model.device):
            vectors.append(model.eval().hit(**inputs).last_hidden_state[inputs["attention_mask"].bool()])
            labels += [self.config.label2id[tag] for row in rows for tag in probed[row].target]
        fit_probe(model.classifier, torch.cat(vectors), labels)

    def _score_alone(self, tagger: NgramTagger, examples: Sequence[Example]) -> Scores:
        gold, predicted = [], []
        for rows, inputs in self.batches(examples, "cpu"):
            best = tagger(inputs["character_ids"], inputs["attention_mask"].bool()).argmax(-1).tolist()
            for row, ids in zip(rows, best, strict=True):
                gold.append(examples[row].target)
                predicted.append([self.config.id2label[id] for id in ids[: len(gold[-1])]])
        return tag_scores(gold, predicted)

    def _frequent_keys(self, examples: Sequence[Example], most: int) -> Tensor:
        found = []
        for _, inputs in self.batches(examples, "cpu"):
            keys, values = word_features(inputs["character_ids"], inputs["attention_mask"].bool())
            found.append(keys[values > 0])
        keys, counts = torch.cat(found).unique(return_counts=True)
        return keys[counts.argsort(descending=True, stable=True)[:most]].sort().values

    def labels_of(self, examples: Sequence[Example]) -> set[str]:
        return {tag for example in examples for tag in example.target}

    def metrics_for(self, examples: Sequence[Example]) -> tuple[str, ...]:
        return ("span_f1", *self.metrics) if has_span_tags(self.labels_of(examples)) else self.metrics

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        ids = self.config.label2id
        labels = [torch.tensor([ids[tag] for tag in example.target]) for example in examples]
        padded = pad_sequence(labels, batch_first=True, padding_value=-100)
        return {
            **self.inputs(examples),
            "labels": padded,
            "network_only": torch.tensor(self.fits_linear_apart),
        }

    def predict(self, model: PreTrainedModel, examples: Sequence[Example]) -> list[list[str]]:
        return WordTagger(model, self.tokenizer).label_words([example.words for example in examples])

    def score(self, model: PreTrainedModel, examples: Sequence[Example]) -> Scores:
        return tag_scores([example.target for example in examples], self.predict(model, examples))
