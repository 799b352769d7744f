"""Multilingual BERT, fine-tuned by the usual recipe. Its word embeddings are frozen, to save time."""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
    set_seed,
)

from baselines.interface import Experiment, Trained
from modeling_hit.tagging import length_batches
from paradox_hit.corpora.splits import Record
from paradox_hit.training import Task, TrainingArguments, train

NAME = "google-bert/bert-base-multilingual-cased"
_RECIPE = {
    "num_train_epochs": 3,
    "per_device_train_batch_size": 16,
    "optim": "adamw",
    "learning_rate": 7e-5,
    "warmup_ratio": 0.1,
    "weight_decay": 0.01,
}


class _Bert:
    def __init__(self, experiment: Experiment) -> None:
        self.tags_words = experiment.task == "token-classification"
        self.labels = sorted({label for row in experiment.train for label in self._labels(row)})
        self.tokenizer = AutoTokenizer.from_pretrained(NAME)
        kind = AutoModelForTokenClassification if self.tags_words else AutoModelForSequenceClassification
        self.model = kind.from_pretrained(NAME, num_labels=len(self.labels))
        self.model.get_input_embeddings().requires_grad_(False)

    def _labels(self, row: Record) -> list[str]:
        return row["tags"] if self.tags_words else [row["label"]]

    def encode(self, rows: list[Record]) -> Any:
        texts = [row["tokens" if self.tags_words else "text"] for row in rows]
        return self.tokenizer(
            texts, is_split_into_words=self.tags_words, padding=True, truncation=True, return_tensors="pt"
        )

    def lengths(self, rows: list[Record]) -> list[int]:
        return self.encode(rows).attention_mask.sum(1).tolist()

    def collate(self, rows: list[Record]) -> dict[str, Tensor]:
        inputs = self.encode(rows)
        if not self.tags_words:
            return {**inputs, "labels": torch.tensor([self.labels.index(row["label"]) for row in rows])}
        labels = torch.full_like(inputs.input_ids, -100)
        for number, row in enumerate(rows):
            for word, tag in enumerate(row["tags"]):
                if pieces := inputs.word_to_tokens(number, word):
                    labels[number, pieces.start] = self.labels.index(tag)
        return {**inputs, "labels": labels}

    @torch.no_grad()
    def predict(self, rows: list[Record]) -> list[Any]:
        found = {}
        for places in length_batches(self.lengths(rows), 1024):
            inputs = self.encode([rows[place] for place in places])
            best = self.model(**inputs.to(self.model.device)).logits.argmax(-1).tolist()
            for number, place in enumerate(places):
                if self.tags_words:  # a word that BERT's tokenizer erases takes the tag at [CLS]
                    spans = map(partial(inputs.word_to_tokens, number), range(len(rows[place]["tokens"])))
                    found[place] = [self.labels[best[number][span.start if span else 0]] for span in spans]
                else:
                    found[place] = self.labels[best[number]]
        return [found[place] for place in range(len(rows))]


def mbert(experiment: Experiment) -> Trained:
    set_seed(experiment.seed)
    bert = _Bert(experiment)
    task = Task(
        bert.model,
        bert.tokenizer,
        experiment.train,
        bert.lengths(experiment.train),
        bert.collate,
        validate=lambda _: {"score": experiment.score(bert.predict(experiment.validation))},
        metric="score",
        greater_is_better=True,
    )
    train(
        task,
        TrainingArguments(str(experiment.folder), experiment.is_finished, seed=experiment.seed, **_RECIPE),
    )
    return Trained(bert.predict, bert.model.num_parameters())
