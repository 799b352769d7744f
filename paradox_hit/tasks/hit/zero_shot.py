"""One label for a text, out of labels that are given as words when the model is called."""

import random
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel

from modeling_hit import HitForSequenceClassification
from modeling_hit.hit_heads import MATCH_LABELS
from modeling_hit.words import split_words
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.hit_arguments import HitArguments
from paradox_hit.tasks.hit.metrics import label_scores

_PIPELINE_TEMPLATE = "This example is {}."
_TEMPLATES = (_PIPELINE_TEMPLATE, "{}")


class ZeroShot(Head):
    """An example's `features` are the labels to choose from: those of the set that it came from."""

    model_class = HitForSequenceClassification
    metrics = ("macro_f1", "weighted_f1", "accuracy", "two_way_accuracy")
    matches_labels = True

    @staticmethod
    def read(row: Record) -> Example:
        return Example(split_words(row["text"]), row["label"], tuple(row["candidates"]))

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        self.config.match_labels, self.config.problem_type = True, "single_label_classification"
        self.name_labels(MATCH_LABELS)
        if not args.freeze_encoder:  # the labels may be in another script than the texts
            labels = sorted({label for example in examples for label in example.features})
            self.tokenizer.learn([_PIPELINE_TEMPLATE, *labels], vocab_size=0)
        return is_trained

    def label_count(self, example: Example) -> int:
        return 2

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        """Each text comes with a wrong label, and then with its own."""
        texts, labels = [], []
        for example in examples:
            template = random.choice(_TEMPLATES)
            wrong = random.choice([label for label in example.features if label != example.target])
            texts += [example.words] * 2
            labels += [split_words(template.format(label)) for label in (wrong, example.target)]
        inputs = self.inputs(
            [Example([*text, "", *label]) for text, label in zip(texts, labels, strict=True)]
        )
        inputs["input_ids"][range(len(texts)), list(map(len, texts))] = self.tokenizer.eos_token_id
        return {**inputs, "labels": torch.tensor([0, 1] * len(examples))}

    def predict(self, model: PreTrainedModel, examples: Sequence[Example]) -> list[str]:
        return [max(own, key=own.__getitem__) for own in self._log_odds(model, examples)]

    def score(self, model: PreTrainedModel, examples: Sequence[Example]) -> Scores:
        """`two_way_accuracy` is the thesis's easier task: the true label against one drawn at random."""
        odds, gold = self._log_odds(model, examples), [example.target for example in examples]
        wins = (
            sum(other < own[label] for other in own.values()) / (len(own) - 1)
            for own, label in zip(odds, gold, strict=True)
        )
        predicted = [max(own, key=own.__getitem__) for own in odds]
        return {**label_scores(gold, predicted), "two_way_accuracy": fmean(wins)}

    def _log_odds(self, model: PreTrainedModel, examples: Sequence[Example]) -> list[dict[str, float]]:
        """What the pipeline would give for each text's labels, with each text and label encoded once."""
        names = sorted({label for example in examples for label in example.features})
        labels = self._embeddings(
            model, [Example(split_words(_PIPELINE_TEMPLATE.format(name))) for name in names]
        )
        rows = (
            dict(zip(names, row.tolist(), strict=True))
            for row in self._embeddings(model, examples) @ labels.T
        )
        return [{name: row[name] for name in one.features} for row, one in zip(rows, examples, strict=True)]

    def _embeddings(self, model: PreTrainedModel, examples: Sequence[Example]) -> Tensor:
        vectors = torch.zeros(len(examples), self.config.d_model)
        for rows, inputs in self.batches(examples, model.device):
            vectors[rows] = model.label_matcher.embed(model.hit(**inputs).pooler_output).float().cpu()
        return vectors
