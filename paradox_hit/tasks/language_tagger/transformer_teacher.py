"""A fine-tuned XLM-R. It reads context and knows names better than the trees, and costs far more."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from torch import Tensor
from tqdm.auto import tqdm
from transformers import AutoModelForTokenClassification, AutoTokenizer, set_seed

from modeling_hit.tagging import length_batches
from paradox_hit.tasks.language_tagger.sources import LABELS, Labelled, Words
from paradox_hit.training import Task, TrainingArguments, train

_MODEL = "FacebookAI/xlm-roberta-base"
_LAYERS = 8  # of 12, to save a third of the work
_EPOCHS = {"ud": 5, "singh2018": 2}  # the last epochs see only the corpus whose manner is wanted
_LONGEST = 256
_WORDS_PER_BATCH = 1024


class TransformerTeacher:
    def __init__(self, rows: Sequence[Labelled], validation: Sequence[Labelled], folder: Path) -> None:
        """Fine-tune into `folder`, unless it holds the finished model."""
        finished = (folder / "config.json").is_file()
        set_seed(0)
        self._tokenizer = AutoTokenizer.from_pretrained(_MODEL)
        self._model = AutoModelForTokenClassification.from_pretrained(
            folder if finished else _MODEL, num_labels=len(LABELS), num_hidden_layers=_LAYERS
        ).to(PartialState().device)
        # Not accelerate's mixed precision: that would hold for the student too, which is faster without.
        self._model.forward = torch.autocast(self._model.device.type, torch.bfloat16)(self._model.forward)
        if not finished:
            self._fine_tune([row for row in rows if row.corpus in _EPOCHS], validation, folder)
        self._model.to(torch.bfloat16)

    @torch.no_grad()
    def __call__(self, texts: Sequence[Words]) -> list[np.ndarray]:
        """For each text, [words, labels] probabilities. A word that was cut off has even ones."""
        chances = [np.full((len(words), len(LABELS)), 1 / len(LABELS), dtype=np.float32) for words in texts]
        batches = list(
            length_batches([len(" ".join(map(_short, words))) for words in texts], 5 * _WORDS_PER_BATCH)
        )
        for batch in tqdm(batches, desc="Labelling with XLM-R", mininterval=5, leave=False):
            inputs, firsts = self._encode([texts[row] for row in batch])
            logits = self._model(**{name: ids.to(self._model.device) for name, ids in inputs.items()}).logits
            for row, first, own in zip(batch, firsts, logits.float().softmax(-1).cpu().numpy(), strict=True):
                chances[row][list(first)] = own[list(first.values())]
        return chances

    def _fine_tune(self, rows: list[Labelled], validation: Sequence[Labelled], folder: Path) -> None:
        def validate(_: object) -> dict[str, float]:
            predicted = np.concatenate(self([row.words for row in validation])).argmax(1)
            return {"accuracy": np.mean(predicted == [label for row in validation for label in row.labels])}

        self._model.base_model.embeddings.requires_grad_(False)
        lengths = [len(self._tokenizer.tokenize(" ".join(map(_short, row.words)))) for row in rows]
        epochs = [_EPOCHS[row.corpus] for row in rows]
        task = Task(
            self._model,
            self._tokenizer,
            rows,
            lengths,
            self._collate,
            validate,
            "accuracy",
            True,
            epochs_of=epochs,
        )
        settings = TrainingArguments(
            str(folder),
            num_train_epochs=max(epochs),
            optim="adamw",
            learning_rate=1.2e-4,
            warmup_ratio=0.1,
            weight_decay=0.01,
            eval_steps=100,
        )
        train(task, settings)

    def _collate(self, rows: list[Labelled]) -> dict[str, Tensor]:
        casings = random.choices([str, str.lower], k=len(rows))
        inputs, firsts = self._encode(
            [list(map(casing, row.words)) for casing, row in zip(casings, rows, strict=True)]
        )
        labels = torch.full_like(inputs["input_ids"], -100)
        for own, row, first in zip(labels, rows, firsts, strict=True):
            own[list(first.values())] = torch.tensor(row.labels)[list(first)]
        return {**inputs, "labels": labels}

    def _encode(self, texts: list[Words]) -> tuple[dict[str, Tensor], list[dict[int, int]]]:
        """The inputs, and for each text the first token of each word."""
        batch = self._tokenizer(
            [list(map(_short, words)) for words in texts],
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=_LONGEST,
            return_tensors="pt",
        )
        firsts = [
            {word: token for token, word in reversed(list(enumerate(encoding.word_ids))) if word is not None}
            for encoding in batch.encodings
        ]
        return dict(batch), firsts


def _short(word: str) -> str:
    """Mentions, hashtags and URLs take many tokens, and their label is known."""
    return word[0] if word[0] in "@#" else "/" if "://" in word else word
