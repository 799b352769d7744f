"""Sinusoidal and rotary positions. They are computed as needed, so they have no length limit."""

import torch
from torch import Tensor

Rotation = tuple[Tensor, Tensor]


def _angles(positions: Tensor, width: int) -> Tensor:
    steps = torch.arange(0, width, 2, device=positions.device, dtype=torch.float32)
    return positions[..., None] * 10_000.0 ** (steps / -width)  # [..., width / 2]


def sinusoids(positions: Tensor, width: int) -> Tensor:
    angles = _angles(positions, width)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)[..., :width]


def rotation(positions: Tensor, head_size: int) -> Rotation:
    angles = _angles(positions, head_size)[:, :, None]  # [batch or 1, length, 1, head_size / 2]
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([cos, cos], dim=-1), torch.cat([-sin, sin], dim=-1)


def rotate(heads: Tensor, by: Rotation) -> Tensor:
    """Turn each pair of channels of [batch, length, heads, head_size] by its position's angle."""
    cos, sin = by
    return torch.addcmul(heads * cos, heads.roll(heads.shape[-1] // 2, dims=-1), sin).to(heads.dtype)
