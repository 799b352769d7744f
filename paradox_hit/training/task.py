"""What a task hands the training loop, and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor


@dataclass
class TrainingResult:
    steps: int
    best_step: int
    validation: dict[str, float]  # of the weights that were kept
    history: list[dict[str, float]]  # each validation, with its step and training loss


@dataclass
class Task:
    """Call `set_seed(args.seed)` before making the model.

    Args:
        model: Its `loss` is a mean over the batch's `labels` that are not -100.
        examples: Whatever `collate` takes. Their `repr` tells a resumed run that its data is the same.
        lengths: One for each example. Examples of like length share a batch.
        collate: May draw from `random`, `numpy.random` or torch: the loop seeds them at each update.
        validate: Scores the model, which is in evaluation mode and on its device, without gradients.
        metric: The score that decides which weights are kept, and when to stop.
        card: Writes the model card. Without it the folder gets a short one.
        save_more: Writes further files into the model's folder.
        epochs_of: For each example, in how many of the first epochs it takes part; None for all.
        label_counts: For each example, where it is not 1. Batches of short texts then hold more of them, so
            that a short text's labels weigh no more than a long one's.
        adjust: Makes a last choice on validation for the weights that are kept, and returns their new scores.
    """

    model: Any
    tokenizer: Any
    examples: Sequence[Any]
    lengths: Sequence[int]
    collate: Callable[[list[Any]], Mapping[str, Tensor]]
    validate: Callable[[Any], dict[str, float]]
    metric: str
    greater_is_better: bool
    card: Callable[[TrainingResult], str] | None = None
    epochs_of: Sequence[int | None] | None = None
    label_counts: Sequence[int] | None = None
    save_more: Callable[[Path], None] | None = None
    adjust: Callable[[Any], dict[str, float]] | None = None
