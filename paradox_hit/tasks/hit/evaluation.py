"""Score a HIT checkpoint on the task of its head."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from datasets import DatasetDict

from paradox_hit.checkpoints import load_checkpoint, load_config
from paradox_hit.corpora import NAMED_SETS, load_task_data
from paradox_hit.corpora.splits import Record, unseen_places
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.model_setup import HEADS, task_of_config

logger = logging.getLogger(__name__)

_SPLITS = ("train", "validation", "test", "all")


def evaluate_hit(
    checkpoint: str | Path,
    data: str | Path,
    split: str = "test",
    columns: Mapping[str, str] | None = None,
    device: str | torch.device | None = None,
) -> dict[str, Any]:
    """The task, the split, its number of texts, and the scores. The split "all" is every row of `data`.

    Where a held-out split repeats training texts, as in DSTC2, the rest is also scored, as `unseen_...`.
    `averaged_over` lists the labels that macro and weighted scores average: those of the split's rows.
    """
    task = task_of_config(load_config(str(checkpoint), "hit"), str(checkpoint))
    rows, splits = rows_of(data, task, split, columns)
    model, tokenizer = load_checkpoint(str(checkpoint), "hit", HEADS[task].model_class)
    head = HEADS[task](model.config, tokenizer)
    examples = head.with_model_labels([head.prepare(head.read(row)) for row in rows])
    unseen = unseen_places(rows, splits["train"].to_list()) if split in ("validation", "test") else []
    with torch.no_grad():
        scores = head.evaluate(model.to(device or PartialState().device), examples)
        if 0 < len(unseen) < len(rows):
            of_unseen = {"texts": len(unseen), **head.score(model, [examples[place] for place in unseen])}
            scores |= {f"unseen_{name}": score for name, score in of_unseen.items()}
    labels = {example.target for example in examples} if head.matches_labels else head.labels_of(examples)
    averaged = {"averaged_over": sorted(labels)} if labels else {}
    return {"task": task, "split": split, "texts": len(rows), **scores, **averaged}


def rows_of(
    data: str | Path, task: str, split: str, columns: Mapping[str, str] | None
) -> tuple[list[Record], DatasetDict]:
    """The rows of `split`, and all the splits."""
    if split not in _SPLITS:
        raise InputError(f"{split!r} is not a split. Choose from: {', '.join(_SPLITS)}.")
    splits = load_task_data(data, task, columns=columns)
    rows = [row for name in splits if split in (name, "all") for row in splits[name].to_list()]
    if not rows:
        raise InputError(
            f"{data}: no row fell to {split}, or its labels are hidden. Pass --split all, or another."
        )
    if split != "all" and data not in NAMED_SETS and Path(data).is_file():
        logger.warning("Scoring the %s part of %s. Pass --split all to score every row.", split, data)
    return rows, splits
