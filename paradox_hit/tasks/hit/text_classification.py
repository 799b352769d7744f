"""One label for a text."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modeling_hit import HitForSequenceClassification
from modeling_hit.tfidf import Tfidf, character_ngrams, word_ngrams
from modeling_hit.words import split_words
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit.arguments import HitArguments
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.scores import label_scores

_LONGEST_NGRAM = 3


class TextClassification(Head):
    model_class = HitForSequenceClassification
    metrics = ("macro_f1", "weighted_f1", "accuracy")

    @staticmethod
    def read(row: Record) -> Example:
        return Example(split_words(row["text"]), row["label"])

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        serves = super().fit(examples, args, is_trained)
        if not args.tfidf_features:
            self.tokenizer.tfidf = None
        elif not (serves and self.tokenizer.tfidf):
            self.tokenizer.tfidf = fit_tfidf([example.words for example in examples], args.tfidf_features)
        self.config.tfidf_size = self.tokenizer.tfidf_size
        self.config.problem_type = "single_label_classification"
        return serves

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
            for place, name in enumerate(["tfidf_ids", "tfidf_values"]):
                rows = [torch.tensor(example.features[place]) for example in examples]
                inputs[name] = pad_sequence(rows, batch_first=True)
        return inputs

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        labels = [self.config.label2id[example.target] for example in examples]
        return {**self.inputs(examples), "labels": torch.tensor(labels)}

    def predict(self, model: Any, examples: Sequence[Example]) -> list[str]:
        labels: dict[int, int] = {}
        for rows, inputs in self.batches(examples, model.device):
            labels.update(zip(rows, model(**inputs).logits.argmax(-1).tolist(), strict=True))
        return [self.config.id2label[labels[row]] for row in range(len(examples))]

    def score(self, model: Any, examples: Sequence[Example]) -> Scores:
        return label_scores([example.target for example in examples], self.predict(model, examples))


def fit_tfidf(texts: Sequence[Sequence[str]], most: int) -> Tfidf:
    """The `most` frequent word n-grams, and as many character n-grams."""

    def idf(ngrams: Callable[..., Iterator[str]]) -> dict[str, float]:
        vectorizer = TfidfVectorizer(analyzer=partial(ngrams, longest=_LONGEST_NGRAM), max_features=most)
        vectorizer.fit(texts)
        return dict(zip(vectorizer.get_feature_names_out(), vectorizer.idf_.round(4).tolist(), strict=True))

    return Tfidf(idf(word_ngrams), idf(character_ngrams), _LONGEST_NGRAM, _LONGEST_NGRAM)
