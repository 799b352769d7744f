"""Outer-product attention as the HIT paper writes it (Eq. 4.3): the oracle for every fast path."""

import torch
from torch import Tensor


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
