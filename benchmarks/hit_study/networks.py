"""Train HIT, or a variant of it, as `paradox-hit train` does. One rule sets every run's length."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from baselines.bilstm import BiLstm
from baselines.interface import Experiment, Trained
from datasets import Dataset, DatasetDict
from transformers import PreTrainedModel

from modeling_hit.words import split_words
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit import hit_task, parse_arguments
from paradox_hit.tasks.hit.head import Head
from paradox_hit.tasks.hit.model_setup import HEADS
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


def hit(
    experiment: Experiment,
    flags: Sequence[str],
    most_words: int,
    with_lstm: bool = False,
    most_updates: float = math.inf,
) -> Trained:
    updates = min(updates_for(experiment.task, experiment.train, most_words), most_updates)
    defaults = {
        "task": experiment.task,
        "data": experiment.folder.parent.name,
        "output_dir": str(experiment.folder),
        "overwrite_output_dir": experiment.is_finished,
        "max_steps": updates,
        "eval_steps": math.ceil(updates / _VALIDATIONS),
        "seed": experiment.seed,
    }
    args, training = parse_arguments(list(flags), defaults)
    data = DatasetDict(
        train=Dataset.from_list(experiment.train), validation=Dataset.from_list(experiment.validation)
    )
    task = hit_task(args, training, data)
    if with_lstm:
        task.model.hit.encoder.stack = BiLstm(task.model.config.d_model)
    train(task, training)
    head = HEADS[experiment.task](task.model.config, task.tokenizer)
    return Trained(
        partial(_predict, head, task.model), task.model.num_parameters(), task.model.config.linear_share
    )


def with_beams(experiment: Experiment, checkpoint: Path) -> Trained:
    """A trained translator, which searches and avoids repeating itself."""
    model, tokenizer = load_checkpoint(str(checkpoint), "hit")
    model.generation_config.update(
        num_beams=3, length_penalty=1.5, no_repeat_ngram_size=3, repetition_penalty=1.2
    )
    return Trained(partial(_predict, HEADS[experiment.task](model.config, tokenizer), model))


@torch.no_grad()
def _predict(head: Head, model: PreTrainedModel, rows: list[Record]) -> list:
    return head.predict(model, [head.prepare(head.read(row)) for row in rows])
