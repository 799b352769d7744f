"""One tag for each word."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from modeling_hit import HitForTokenClassification, WordTagger
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.scores import marks_spans, tag_scores


class TokenClassification(Head):
    model_class = HitForTokenClassification
    metrics = ("macro_f1", "weighted_f1", "accuracy")

    @staticmethod
    def read(row: Record) -> Example:
        return Example(row["tokens"], row["tags"])

    def labels_of(self, examples: Sequence[Example]) -> set[str]:
        return {tag for example in examples for tag in example.target}

    def metrics_for(self, examples: Sequence[Example]) -> tuple[str, ...]:
        return ("span_f1", *self.metrics) if marks_spans(self.labels_of(examples)) else self.metrics

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        ids = self.config.label2id
        labels = [torch.tensor([ids[tag] for tag in example.target]) for example in examples]
        return {**self.inputs(examples), "labels": pad_sequence(labels, batch_first=True, padding_value=-100)}

    def predict(self, model: Any, examples: Sequence[Example]) -> list[list[str]]:
        return WordTagger(model, self.tokenizer).label_words([example.words for example in examples])

    def score(self, model: Any, examples: Sequence[Example]) -> Scores:
        return tag_scores([example.target for example in examples], self.predict(model, examples))
