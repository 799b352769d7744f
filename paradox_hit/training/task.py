"""What a task hands the training loop, what the loop remembers as it runs, and what it hands back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase


@dataclass
class TrainingResult:
    steps: int
    best_step: int
    validation: dict[str, float]  # of the weights that were kept
    history: list[dict[str, float]]  # each validation, with its step and training loss
    baseline: dict[str, float] | None = None  # as `Task.baseline`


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
        adjust: Makes a last choice on validation for the weights that are kept, and returns their scores if
            those have changed.
        keeps_last: The last weights are kept, whatever they score.
        baseline: The validation scores of a linear SVM that was fitted to the same examples.
        start: Fit for JSON. Each resumable checkpoint keeps it, for `unfinished_start`.
        unmeasured: The examples without what a released model measured in them. A resumed run knows its data
            by these, since that model may have been replaced.
    """

    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase | None
    examples: Sequence[Any]
    lengths: Sequence[int]
    collate: Callable[[list[Any]], Mapping[str, Tensor]]
    validate: Callable[[PreTrainedModel], dict[str, float]]
    metric: str
    greater_is_better: bool
    card: Callable[[TrainingResult], str] | None = None
    epochs_of: Sequence[int | None] | None = None
    label_counts: Sequence[int] | None = None
    save_more: Callable[[Path], None] | None = None
    adjust: Callable[[PreTrainedModel], dict[str, float] | None] | None = None
    keeps_last: bool = False
    baseline: dict[str, float] | None = None
    start: Mapping[str, Any] | None = None
    unmeasured: Sequence[Any] | None = None


def copy_weights(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach().clone() for name, weight in model.state_dict().items()}


@dataclass
class Progress:
    """What a resumed run needs beside its model and optimizer: its place, its scores and its best weights."""

    step: int = 0
    recent_losses: list[float] = field(default_factory=list)
    history: list[dict[str, float]] = field(default_factory=list)
    best_step: int = 0
    best_scores: dict[str, float] = field(default_factory=dict)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    validations_without_gain: int = 0
    average: dict[str, Tensor] = field(default_factory=dict)

    def state_dict(self) -> dict[str, Any]:
        return vars(self)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    @torch.no_grad()
    def update_average(self, model: nn.Module, decay: float) -> None:
        decay = min(decay, self.step / (self.step + 9))  # so that the first weights fade quickly
        for name, weight in model.named_parameters():
            if weight.requires_grad:
                self.average[name] = self.average.get(name, weight).to(weight.device).lerp(weight, 1 - decay)

    @contextmanager
    def averaged(self, model: nn.Module) -> Iterator[None]:
        """Let the model have its averaged weights, if there are any, and evaluation mode."""
        own = copy_weights(model) if self.average else {}
        model.load_state_dict(self.average, strict=False)
        model.eval()
        try:
            yield
        finally:
            model.load_state_dict(own, strict=False)
            model.train()

    def record(self, scores: dict[str, float], is_best: bool, model: nn.Module) -> None:
        loss = sum(self.recent_losses) / len(self.recent_losses)
        self.history.append({"step": self.step, "training_loss": loss, **scores})
        self.recent_losses = []
        self.validations_without_gain = 0 if is_best else self.validations_without_gain + 1
        if is_best:
            self.best_step, self.best_scores, self.best_weights = self.step, scores, copy_weights(model)
