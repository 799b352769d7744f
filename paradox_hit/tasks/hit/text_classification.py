"""One label for a text."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modeling_hit import HitConfig, HitForSequenceClassification
from modeling_hit.text_features import Tfidf, character_ngrams, word_ngrams
from modeling_hit.words import split_words
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit.arguments import HitArguments
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.linear_part import SvmSettings, feature_matrix, fit_svm
from paradox_hit.tasks.hit.scores import label_scores

_LONGEST_NGRAM = 3
_TEXTS_PER_CHUNK = 64
_SVM_CHOICES = (SvmSettings(0.1, balance=1), SvmSettings(1.0, balance=0.5))


class TextClassification(Head):
    model_class = HitForSequenceClassification
    metrics = ("macro_f1", "weighted_f1", "accuracy")

    @staticmethod
    def read(row: Record) -> Example:
        return Example(split_words(row["text"]), row["label"])

    @staticmethod
    def recommended(config: HitConfig, examples: Sequence[Example]) -> dict[str, Any]:
        return {"linear_share": 0.5}

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        serves = super().fit(examples, args, is_trained)
        if not args.tfidf_features:
            self.tokenizer.tfidf = None
        elif not (serves and self.tokenizer.tfidf):
            self.tokenizer.tfidf = fit_tfidf([example.words for example in examples], args.tfidf_features)
        self.config.tfidf_size = self.tokenizer.tfidf_size
        self.config.problem_type = "single_label_classification"
        if not self.config.tfidf_size:
            self.config.linear_share = 0.0
        self.fits_apart = bool(self.config.linear_share) and not serves
        return serves

    def fit_linear_part(self, model: Any, examples: Sequence[Example], validation: Sequence[Example]) -> None:
        config, gold = self.config, [example.target for example in validation]
        features, held_out = (self._feature_matrix(rows) for rows in (examples, validation))
        labels = [config.label2id[example.target] for example in examples]

        def macro_f1(weights: Tensor) -> float:
            best = (held_out @ weights.numpy()).argmax(1).tolist()
            return label_scores(gold, [config.id2label[label] for label in best])["macro_f1"]

        choices = (fit_svm(features, labels, config.num_labels, settings) for settings in _SVM_CHOICES)
        model.tfidf_classifier.requires_grad_(False).weight.copy_(
            max(choices, key=macro_f1) / config.tfidf_scale
        )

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
            "network_only": torch.tensor(self.fits_apart),
        }

    def predict(self, model: Any, examples: Sequence[Example]) -> list[str]:
        labels: dict[int, int] = {}
        for rows, inputs in self.batches(examples, model.device):
            labels.update(zip(rows, model(**inputs).logits.argmax(-1).tolist(), strict=True))
        return [self.config.id2label[labels[row]] for row in range(len(examples))]

    def score(self, model: Any, examples: Sequence[Example]) -> Scores:
        return label_scores([example.target for example in examples], self.predict(model, examples))

    def _feature_matrix(self, examples: Sequence[Example]) -> Any:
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
