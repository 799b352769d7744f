"""Score a HIT checkpoint on the task of its head."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState

from paradox_hit.checkpoints import load_checkpoint, load_config
from paradox_hit.corpora import NAMED_SETS, load_task_data
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.heads import HEADS, task_of

logger = logging.getLogger(__name__)

_SPLITS = ("train", "validation", "test", "all")


def evaluate_hit(
    checkpoint: str | Path, data: str | Path, split: str = "test", columns: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """The task, the split, its number of texts, and the scores. The split "all" is every row of `data`."""
    if split not in _SPLITS:
        raise InputError(f"{split!r} is not a split. Choose from: {', '.join(_SPLITS)}.")
    task = task_of(load_config(str(checkpoint), "hit").architectures, str(checkpoint))
    splits = load_task_data(data, task, columns=columns)
    rows = [row for name in splits if split in (name, "all") for row in splits[name].to_list()]
    if not rows:
        raise InputError(f"{data}: no row fell to {split}. Pass --split all to score every row.")
    if split != "all" and data not in NAMED_SETS and Path(data).is_file():
        logger.warning("Scoring the %s part of %s. Pass --split all to score every row.", split, data)
    model, tokenizer = load_checkpoint(str(checkpoint), "hit", HEADS[task].model_class)
    head = HEADS[task](model.config, tokenizer)
    examples = [head.prepare(head.read(row)) for row in rows]
    head.check_labels(examples)
    with torch.no_grad():
        scores = head.score(model.to(PartialState().device), examples)
    return {"task": task, "split": split, "texts": len(rows), **scores}
