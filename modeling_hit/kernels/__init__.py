"""The compiled backends of outer-product attention, and what they share.

`library` registers them as torch operators, `backends` chooses one, and `cpu` and `gpu` launch them. `step`
runs a whole decoding step in C, and `encode` a whole encoder. Where this package is installed, the
code saved in checkpoints imports from `backends`, `library`, `step` and `encode`, so those names must stay.
"""

from typing import NamedTuple

from torch import Tensor


class Settings(NamedTuple):
    causal: bool
    outer: bool
    softmax: bool
    scale: float
    backend: str


def empty_by_token(like: Tensor, outer: bool = False) -> Tensor:
    """Allocate [B, H, N, d], or [B, H, N, d·d], stored as [B, N, H, ·] so that joining heads is free."""
    batch, heads, length, channels = like.shape
    width = channels * channels if outer else channels
    return like.new_empty_strided(
        (batch, heads, length, width), (length * heads * width, width, heads * width, 1)
    )
