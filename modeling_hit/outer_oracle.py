"""The definition of outer-product attention: its formula (HIT, Eq. 4.3) and the tensors that it accepts.

Every fast path checks its arguments with `check_tensors`, and is tested against `naive_outer_attention`.
"""

import torch
from torch import Tensor

from modeling_hit.errors import ModelInputError


def naive_outer_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_mask: Tensor | None = None,
    query_mask: Tensor | None = None,
    *,
    causal: bool = False,
    form: str = "elementwise",
    activation: str = "softmax",
    scale: float = 1.0,
) -> Tensor:
    """Compute `outer_attention` through the whole B × H × N × M × d tensor of weights."""
    queries, keys = query.shape[2], key.shape[2]
    visible = torch.ones(queries, keys, 1, dtype=torch.bool, device=query.device)
    if causal:
        visible = visible[..., 0].tril(keys - queries)[..., None]
    if key_mask is not None:
        visible = visible & key_mask[:, None, None, :, None]
    if query_mask is not None:
        visible = visible & query_mask[:, None, :, None, None]

    scores = torch.einsum("bhic,bhjc->bhijc", scale * query, key)
    if activation == "softmax":
        # Not -inf, which would make NaN of a row that sees no key.
        weights = scores.masked_fill(~visible, torch.finfo(scores.dtype).min).softmax(dim=3) * visible
    else:
        weights = scores.tanh() * visible

    if form == "elementwise":
        return torch.einsum("bhijc,bhjc->bhic", weights, value)
    return torch.einsum("bhijc,bhje->bhice", weights, value).flatten(3)


def check_tensors(
    query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None, query_mask: Tensor | None
) -> None:
    """Raise an error that names the first shape, dtype or device that does not fit."""
    query_shape, key_shape = query.shape, key.shape
    if len(query_shape) != 4 or len(key_shape) != 4:
        raise ModelInputError(
            "query and key must be [batch, heads, length, channels], "
            f"got {list(query_shape)} and {list(key_shape)}"
        )
    batch, heads, queries, channels = query_shape
    keys = key_shape[2]
    if key_shape != (batch, heads, keys, channels) or value.shape != key_shape:
        raise ModelInputError(
            f"key and value must both be [{batch}, {heads}, keys, {channels}] to fit the query, "
            f"got {list(key_shape)} and {list(value.shape)}"
        )
    dtype, device = query.dtype, query.device
    if not dtype.is_floating_point or key.dtype != dtype or value.dtype != dtype:
        raise TypeError(
            f"query, key and value must share a floating dtype, got {dtype}, {key.dtype} and {value.dtype}"
        )
    if key.device != device or value.device != device:
        raise ModelInputError(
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
        raise ModelInputError(f"{name} must be {list(shape)}, got {list(mask.shape)}")
    if mask.device != device:
        raise ModelInputError(f"{name} must be on the query's device, {device}, got {mask.device}")
