"""Dropout that is cheap on a CPU, where a random number for each element costs as much as a small layer."""

import torch
from torch import Tensor
from torch.nn import functional

_LEVELS = 2**16


def dropout(hidden: Tensor, rate: float, training: bool) -> Tensor:
    if not training or not rate:
        return hidden
    if hidden.device.type != "cpu" or torch.compiler.is_compiling():
        return functional.dropout(hidden, rate)
    count = hidden.numel()
    draws = torch.empty((count + 3) // 4, dtype=torch.int64).random_(-(2**63), None)  # four decisions each
    kept = draws.view(torch.int16)[:count].view(hidden.shape) >= int(rate * _LEVELS) - _LEVELS // 2
    return hidden * kept.view(torch.uint8).to(hidden.dtype).div_(1 - rate)
