"""What a run has to remember beside its model and optimizer: its place, its scores and its best weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn


def copy_weights(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach().clone() for name, weight in model.state_dict().items()}


@dataclass
class Progress:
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
