"""What every path of outer-product attention requires of its tensors."""

import torch
from torch import Tensor


def check_tensors(
    query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None, query_mask: Tensor | None
) -> None:
    """Raise an error that names the first shape, dtype or device that does not fit."""
    query_shape, key_shape = query.shape, key.shape
    if len(query_shape) != 4 or len(key_shape) != 4:
        raise ValueError(
            "query and key must be [batch, heads, length, channels], "
            f"got {list(query_shape)} and {list(key_shape)}"
        )
    batch, heads, queries, channels = query_shape
    keys = key_shape[2]
    if key_shape != (batch, heads, keys, channels) or value.shape != key_shape:
        raise ValueError(
            f"key and value must both be [{batch}, {heads}, keys, {channels}] to fit the query, "
            f"got {list(key_shape)} and {list(value.shape)}"
        )
    dtype, device = query.dtype, query.device
    if not dtype.is_floating_point or key.dtype != dtype or value.dtype != dtype:
        raise TypeError(
            f"query, key and value must share a floating dtype, got {dtype}, {key.dtype} and {value.dtype}"
        )
    if key.device != device or value.device != device:
        raise ValueError(
            f"query, key and value must share a device, got {device}, {key.device} and {value.device}"
        )
    if key_mask is not None:
        _check_mask("key_mask", key_mask, (batch, keys), device)
    if query_mask is not None:
        _check_mask("query_mask", query_mask, (batch, queries), device)


def _check_mask(name: str, mask: Tensor, shape: tuple[int, int], device: torch.device) -> None:
    if mask.dtype != torch.bool:
        raise TypeError(f"{name} must be torch.bool, True at real tokens, got {mask.dtype}")
    if mask.shape != shape:
        raise ValueError(f"{name} must be {list(shape)}, got {list(mask.shape)}")
    if mask.device != device:
        raise ValueError(f"{name} must be on the query's device, {device}, got {mask.device}")
