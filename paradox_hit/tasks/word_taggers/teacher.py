"""The teacher: XLM-R with a head for each task, so that one pass over a text labels it for both."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm
from transformers import AutoTokenizer, PreTrainedTokenizerBase, XLMRobertaForTokenClassification, set_seed
from transformers.modeling_outputs import TokenClassifierOutput

from modeling_hit.predictors import length_batches
from modeling_hit.words import LINK
from paradox_hit.tasks.hit.metrics import tag_scores
from paradox_hit.tasks.word_taggers.tag_sets import (
    LABELS,
    TAG_SETS,
    Tagged,
    joint_loss,
    log_probabilities,
    one_hot,
)
from paradox_hit.training import Task, TrainingArguments, train

PRETRAINED = "FacebookAI/xlm-roberta-base"
_LOWERCASED = 0.4  # the share of training texts
_PIECES_PER_WORD = 6  # the rest of a long word only costs time
_PIECES_PER_BATCH = 1024


class JointTeacher(XLMRobertaForTokenClassification):
    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor | None = None
    ) -> TokenClassifierOutput:
        # Not the loop's mixed precision, which accelerate would keep for the students.
        with torch.autocast(self.device.type, torch.bfloat16):
            logits = super().forward(input_ids, attention_mask).logits
        return TokenClassifierOutput(None if labels is None else joint_loss(logits, labels), logits)


class Teacher:
    def __init__(self, model: JointTeacher, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model, self.tokenizer = model, tokenizer

    @classmethod
    def from_pretrained(cls, path: str | Path, dtype: torch.dtype = torch.bfloat16) -> "Teacher":
        # In bf16 on a CPU, eager attention is the quicker one.
        model = JointTeacher.from_pretrained(
            path, id2label=dict(enumerate(LABELS)), attn_implementation="eager", dtype=dtype
        )
        return cls(model, AutoTokenizer.from_pretrained(path))

    def pieces(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """A text's ids, and the place of each word's first piece."""
        ids, starts = [self.tokenizer.cls_token_id], []
        for own in self.tokenizer(list(map(_masked, words)), add_special_tokens=False)["input_ids"]:
            starts.append(len(ids))
            ids += own[:_PIECES_PER_WORD] or [self.tokenizer.unk_token_id]
        return [*ids, self.tokenizer.sep_token_id], starts

    def padded(self, rows: Sequence[list[int]]) -> dict[str, Tensor]:
        return dict(self.tokenizer.pad({"input_ids": list(rows)}, return_tensors="pt").to(self.model.device))

    @torch.no_grad()
    def __call__(self, texts: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each text, [words, `LABELS`] log-probabilities."""
        ids, starts = zip(*map(self.pieces, texts), strict=True)
        batches = list(length_batches(list(map(len, ids)), _PIECES_PER_BATCH))
        found = {}
        for rows in tqdm(batches, desc="Labelling", disable=None, leave=False):
            logits = self.model(**self.padded([ids[row] for row in rows])).logits
            for row, own in zip(rows, log_probabilities(logits).cpu().numpy(), strict=True):
                found[row] = own[starts[row]]
        return [found[row] for row in range(len(texts))]


def train_teacher(rows: Sequence[Tagged], folder: Path) -> None:
    """`rows` are those of both tasks."""
    args = TrainingArguments(
        str(folder),
        num_train_epochs=4,
        per_device_train_batch_size=20,
        optim="adamw",
        learning_rate=1e-4,
        warmup_ratio=0.1,
        weight_decay=0.0,
        save_steps=1000,
        eval_steps=150,
    )
    set_seed(args.seed)
    teacher = Teacher.from_pretrained(PRETRAINED, torch.float32)
    teacher.model.base_model.embeddings.requires_grad_(False)
    validation = {task: tag_set.load("validation") for task, tag_set in TAG_SETS.items()}

    def validate(_: JointTeacher) -> dict[str, float]:
        # From the first validation on, only the upper half learns, which saves a third of the time.
        layers = teacher.model.base_model.encoder.layer
        layers[: len(layers) // 2].requires_grad_(False)
        scores = {}
        for task, own in validation.items():
            tags = list(map(TAG_SETS[task].likeliest, teacher([row.words for row in own])))
            scores[task] = tag_scores([row.tags for row in own], tags)[TAG_SETS[task].metric]
        return {**scores, "mean": fmean(scores.values())}

    lengths = [len(teacher.pieces(row.words)[0]) for row in rows]
    collate = partial(_collate, teacher)
    train(Task(teacher.model, teacher.tokenizer, rows, lengths, collate, validate, "mean", True), args)


def _masked(word: str) -> str:
    return "@user" if word.startswith("@") and len(word) > 1 else "http" if LINK.match(word) else word


def _collate(teacher: Teacher, rows: list[Tagged]) -> dict[str, Tensor]:
    texts = [[*map(str.lower, row.words)] if random.random() < _LOWERCASED else row.words for row in rows]
    ids, starts = zip(*map(teacher.pieces, texts), strict=True)
    inputs = teacher.padded(ids)
    labels = torch.zeros(*inputs["input_ids"].shape, len(LABELS))
    for own, first, row in zip(labels, starts, rows, strict=True):
        own[first] = torch.from_numpy(one_hot(row.tags))
    return {**inputs, "labels": labels}
