"""Outer-product attention, the second branch of FAME: its interface and the choice of backend."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from modeling_hit.outer_blockwise import blockwise_outer_attention
from modeling_hit.outer_checks import check_tensors

try:
    from modeling_hit.kernels.backends import BACKENDS as KERNEL_BACKENDS
    from modeling_hit.kernels.backends import choose_backend
    from modeling_hit.kernels.library import fused_outer_attention
except ImportError:  # Remote code, on a machine without the package.
    KERNEL_BACKENDS = ()

BACKENDS = (*KERNEL_BACKENDS, "torch")
BACKEND_VARIABLE = "PARADOX_HIT_BACKEND"
FORMS = ("elementwise", "outer")
ACTIVATIONS = ("softmax", "tanh")


def _checked_backend(name: str, source: str) -> str:
    if name != "auto" and name not in BACKENDS:
        raise ValueError(f"{source} must be 'auto' or one of those installed here, {BACKENDS}, got {name!r}")
    return name


# A global, since torch.compile can guard on that and not on a context variable.
_wanted_backend = _checked_backend(os.environ.get(BACKEND_VARIABLE) or "auto", BACKEND_VARIABLE)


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
    device_type = "cpu" if query.is_cpu else query.device.type
    if not (query.dtype is key.dtype is value.dtype) and torch.is_autocast_enabled(device_type):
        widest = torch.promote_types(query.dtype, torch.promote_types(key.dtype, value.dtype))
        query, key, value = query.to(widest), key.to(widest), value.to(widest)
    check_tensors(query, key, value, key_mask, query_mask)

    arguments = (
        query,
        key,
        value,
        key_mask,
        query_mask,
        causal,
        form == "outer",
        activation == "softmax",
        scale,
    )
    backend = _backend(device_type, query.dtype)
    if backend == "torch":
        return blockwise_outer_attention(*arguments)
    return fused_outer_attention(*arguments, backend)


def _backend(device_type: str, dtype: torch.dtype) -> str:
    return choose_backend(_wanted_backend, device_type, dtype) if KERNEL_BACKENDS else "torch"


def outer_attention_backend(device: torch.device | str = "cpu", dtype: torch.dtype = torch.float32) -> str:
    """Name the path that `outer_attention` takes for such tensors: one of `BACKENDS`."""
    return _backend(torch.device(device).type, dtype)


@contextmanager
def use_outer_attention_backend(name: str) -> Iterator[None]:
    """Within the block, and in every thread, run this backend on the devices and dtypes that it serves."""
    global _wanted_backend
    previous, _wanted_backend = _wanted_backend, _checked_backend(name, "the backend")
    try:
        yield
    finally:
        _wanted_backend = previous
