"""AdamW, with Muon (Jordan et al., 2024) for the hidden matrices, and the rate's schedule."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from paradox_hit.training.arguments import TrainingArguments

_MOMENTUM = 0.95
_NARROWEST_MUON_MATRIX = 48  # narrower ones are output heads and the like, whose rows differ in scale


def _orthogonalize(matrices: Tensor) -> Tensor:
    """Push each matrix's singular values towards 1 by five Newton-Schulz steps: [count, rows, columns]."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return x.mT if tall else x


class MuonAdamW(torch.optim.AdamW):
    """One optimizer, so that loss scaling sees one step.

    torch's Muon always works in bf16, which many CPUs emulate. This one does so only in a bf16 run.
    """

    precision = torch.float32

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> None:  # type: ignore[override]
        groups = self.param_groups
        for group in groups:
            if group["muon"]:
                self._muon_step(group)
        self.param_groups = [group for group in groups if not group["muon"]]
        try:
            super().step(closure)
        finally:
            self.param_groups = groups

    def _muon_step(self, group: dict[str, Any]) -> None:
        by_shape = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                by_shape[weight.shape].append(weight)
        for shape, weights in by_shape.items():
            directions = []
            for weight in weights:
                state = self.state[weight]
                if not state:
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
                momentum = state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
                directions.append(weight.grad.lerp(momentum, _MOMENTUM))
            size = 0.2 * max(shape) ** 0.5  # gives the update the root mean square of AdamW's
            updates = _orthogonalize(torch.stack(directions).to(self.precision))
            for weight, update in zip(weights, updates, strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"] * size)


def make_optimizer(model: nn.Module, args: TrainingArguments) -> torch.optim.Optimizer:
    def weights_of(kind: type[nn.Linear | nn.Embedding]) -> set[Tensor]:
        return {module.weight for module in model.modules() if isinstance(module, kind)}

    hidden = weights_of(nn.Linear) - weights_of(nn.Embedding) if args.optim == "muon" else set()
    groups = defaultdict(list)
    for weight in model.parameters():
        if weight.requires_grad:
            groups[weight in hidden and min(weight.shape) >= _NARROWEST_MUON_MATRIX, weight.ndim > 1].append(
                weight
            )
    settings = [
        {"params": weights, "muon": muon, "weight_decay": args.weight_decay if decays else 0.0}
        for (muon, decays), weights in groups.items()
    ]
    optimizer = MuonAdamW(settings, lr=args.learning_rate, betas=(0.9, args.adam_beta2), foreach=True)
    if args.mixed_precision == "bf16":
        optimizer.precision = torch.bfloat16
    return optimizer


def learning_rate(step: int, total: int, args: TrainingArguments) -> float:
    """The rate of update number `step`, counted from 0."""
    warmup = int(args.warmup_ratio * total)
    if step < warmup:
        return args.learning_rate * (step + 1) / warmup
    return args.learning_rate * (
        (total - step) / (total - warmup) if args.lr_scheduler_type == "linear" else 1
    )
