"""Outer-product attention, the second branch of FAME: its interface and the choice of backend."""

import torch
from torch import Tensor

from modeling_hit.outer_blockwise import blockwise_outer_attention
from modeling_hit.outer_checks import check_tensors

FORMS = ("elementwise", "outer")
ACTIVATIONS = ("softmax", "tanh")


def outer_attention(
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
    """Attend with one weight per channel: `w[i, j, c] = activation(scale · query[i, c] · key[j, c])`.

    Args:
        query: `[B, H, N, d]`.
        key: `[B, H, M, d]`.
        value: `[B, H, M, d]`.
        key_mask: bool `[B, M]`, True at real tokens.
        query_mask: bool `[B, N]`, True at real tokens.
        causal: query `i` sees keys `j <= i + M - N`, so the last query sees them all.
        form: "elementwise" gives `out[i, c] = Σ_j w[i, j, c] · value[j, c]`, and "outer" gives
            `out[i, c·d + e] = Σ_j w[i, j, c] · value[j, e]`.
        activation: "softmax", over the keys, or "tanh".
        scale: the factor of the scores.

    Returns:
        `[B, H, N, d]`, or `[B, H, N, d·d]` in the outer form, laid out in memory as `[B, N, H, ·]`.
        A query that is masked, or that sees no key, gives zeros.
    """
    if form not in FORMS:
        raise ValueError(f"form must be one of {FORMS}, got {form!r}")
    if activation not in ACTIVATIONS:
        raise ValueError(f"activation must be one of {ACTIVATIONS}, got {activation!r}")
    check_tensors(query, key, value, key_mask, query_mask)
    return blockwise_outer_attention(
        query, key, value, key_mask, query_mask, causal, form == "outer", activation == "softmax", scale
    )


def outer_attention_backend(device: torch.device | str = "cpu") -> str:
    """Name the path that `outer_attention` takes on a device."""
    return "torch"
