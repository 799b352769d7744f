"""Train HIT, or a variant of it, as `paradox-hit train` does. One rule sets every run's length."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from baselines.bilstm import BiLstm
from baselines.interface import Lesson, Trained
from datasets import Dataset, DatasetDict

from modeling_hit.words import split_words
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit import hit_task, parse_arguments
from paradox_hit.tasks.hit.heads import HEADS
from paradox_hit.training import train

_BATCH = 32
_VALIDATIONS = 4
_FEWEST_UPDATES = 300
_EPOCHS = {"text-classification": 4, "token-classification": 8, "seq2seq": 12}


def updates_for(task: str, rows: list[Record], most_words: int) -> int:
    """The task's epochs over the distinct rows, cut short once the run has read `most_words`."""
    words = sum(len(_words(row)) for row in rows) / len(rows)
    distinct = len(set(map(repr, rows)))
    return round(min(max(_EPOCHS[task] * distinct / _BATCH, _FEWEST_UPDATES), most_words / words / _BATCH))


def _words(row: Record) -> list[str]:
    return row.get("tokens") or split_words(row.get("text") or f"{row['source']} {row['target']}")


def hit(lesson: Lesson, flags: Sequence[str], most_words: int, with_lstm: bool = False) -> Trained:
    updates = updates_for(lesson.task, lesson.train, most_words)
    defaults = {
        "task": lesson.task,
        "data": lesson.folder.parent.name,
        "output_dir": str(lesson.folder),
        "overwrite_output_dir": lesson.is_finished,
        "max_steps": updates,
        "eval_steps": math.ceil(updates / _VALIDATIONS),
        "seed": lesson.seed,
    }
    args, training = parse_arguments(list(flags), defaults)
    data = DatasetDict(train=Dataset.from_list(lesson.train), validation=Dataset.from_list(lesson.validation))
    task = hit_task(args, training, data)
    if with_lstm:
        task.model.hit.encoder.stack = BiLstm(task.model.config.d_model)
    train(task, training)
    head = HEADS[lesson.task](task.model.config, task.tokenizer)
    return Trained(
        partial(_predict, head, task.model), task.model.num_parameters(), task.model.config.linear_share
    )


def with_beams(lesson: Lesson, checkpoint: Path) -> Trained:
    """A trained translator, which searches and avoids repeating itself."""
    model, tokenizer = load_checkpoint(str(checkpoint), "hit")
    model.generation_config.update(
        num_beams=3, length_penalty=1.5, no_repeat_ngram_size=3, repetition_penalty=1.2
    )
    return Trained(partial(_predict, HEADS[lesson.task](model.config, tokenizer), model))


@torch.no_grad()
def _predict(head: Any, model: Any, rows: list[Record]) -> list[Any]:
    predicted = head.predict(model, [head.prepare(head.read(row)) for row in rows])
    return predicted[0] if head.writes_words else predicted
