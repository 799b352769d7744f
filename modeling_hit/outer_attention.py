"""Outer-product attention, FAME's second branch: its interface, its backends, and the one in plain torch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor

from modeling_hit.errors import ModelInputError
from modeling_hit.layout import is_exporting
from modeling_hit.outer_oracle import check_tensors, naive_outer_attention

try:
    from modeling_hit.kernels.backends import BACKENDS as KERNEL_BACKENDS
    from modeling_hit.kernels.backends import choose_backend, fits
    from modeling_hit.kernels.library import fused_outer_attention
except ImportError:  # Remote code, on a machine without the package.
    KERNEL_BACKENDS = ()

BACKENDS = (*KERNEL_BACKENDS, "torch")
BACKEND_VARIABLE = "PARADOX_HIT_BACKEND"
FORMS = ("elementwise", "outer")
ACTIVATIONS = ("softmax", "tanh")


def _checked_backend(name: str, source: str) -> str:
    if name != "auto" and name not in BACKENDS:
        raise ModelInputError(
            f"{source} must be 'auto' or one of those installed here, {BACKENDS}, got {name!r}"
        )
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
        raise ModelInputError(f"form must be one of {FORMS}, got {form!r}")
    if activation not in ACTIVATIONS:
        raise ModelInputError(f"activation must be one of {ACTIVATIONS}, got {activation!r}")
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
    if backend != "torch" and fits(backend, query.shape[3], form):
        return fused_outer_attention(*arguments, backend)
    if not is_exporting():
        return blockwise_outer_attention(*arguments)
    # A graph cannot hold a loop over blocks whose number depends on the input.
    if key_mask is not None and (form, activation, causal) == ("elementwise", "softmax", False):
        return _softmax_for_a_graph(query * scale, key, value, key_mask, query_mask)
    return naive_outer_attention(
        query, key, value, key_mask, query_mask, causal=causal, form=form, activation=activation, scale=scale
    )


def _softmax_for_a_graph(
    query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor, query_mask: Tensor | None
) -> Tensor:
    """The usual case in few passes over the weights, each along all channels, which ONNX Runtime needs."""
    heads, real = query.shape[1], key_mask.to(query.dtype)[:, :, None]
    query, key, value = (rows.transpose(1, 2).flatten(2) for rows in (query, key, value))  # [B, ·, H·d]
    # Padding becomes the mean key, which cannot have the largest score.
    key = key * real
    key = key + (1 - real) * (key.sum(1, keepdim=True) / real.sum(1, keepdim=True).clamp(min=1))
    best = torch.maximum(query * key.amax(1, keepdim=True), query * key.amin(1, keepdim=True))
    weights = (query[:, :, None] * key[:, None] - best[:, :, None]).exp()  # [B, N, M, H·d]
    totals, sums = (real.transpose(1, 2)[:, None] @ rows for rows in (weights, weights * value[:, None]))
    out = (sums / totals.clamp(min=0.5))[:, :, 0]  # a total is 1 or more, unless there is no key
    out = out if query_mask is None else out * query_mask[:, :, None]
    return out.view(*out.shape[:2], heads, -1).transpose(1, 2)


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


# How many attention weights a block of the `torch` backend holds:
# a CPU wants them in its cache, an accelerator wants few launches.
CPU_BLOCK_WEIGHTS = 2**17
ACCELERATOR_BLOCK_WEIGHTS = 2**24


class _Settings(NamedTuple):
    causal: bool
    outer: bool
    softmax: bool


def blockwise_outer_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_mask: Tensor | None,
    query_mask: Tensor | None,
    causal: bool,
    outer: bool,
    softmax: bool,
    scale: float,
) -> Tensor:
    """The `torch` backend, for any device and dtype. It takes a block of queries at a time."""
    dtype = torch.promote_types(query.dtype, torch.float32)
    out = BlockwiseAttention.apply(
        _without_padding(query.to(dtype) * scale, query_mask),
        _without_padding(key.to(dtype), key_mask),
        _without_padding(value.to(dtype), key_mask),
        key_mask,
        _Settings(causal, outer, softmax),
    )  # [B, N, H, width]
    if query_mask is not None:
        out = torch.where(query_mask[:, :, None, None], out, 0)
    return out.to(query.dtype).transpose(1, 2)


def _without_padding(rows: Tensor, mask: Tensor | None) -> Tensor:
    # A zero weight does not cancel an inf or NaN left in the padding.
    return rows if mask is None else torch.where(mask[:, None, :, None], rows, 0)


def _blocks(
    query: Tensor, key: Tensor, key_mask: Tensor | None, settings: _Settings
) -> Iterator[tuple[slice, slice, Tensor, Tensor | None]]:
    """Yield each block's texts, its queries, its weights [texts, H, rows, M, d] and which are masked."""
    batch, heads, queries, channels = query.shape
    keys = key.shape[2]
    budget = CPU_BLOCK_WEIGHTS if query.device.type == "cpu" else ACCELERATOR_BLOCK_WEIGHTS
    row_step = max(1, budget // max(1, heads * keys * channels))
    text_step = max(1, row_step // max(1, queries))
    for text in range(0, batch, text_step):
        for row in range(0, queries, row_step):
            texts, rows = slice(text, text + text_step), slice(row, min(row + row_step, queries))
            hidden = None if key_mask is None else ~key_mask[texts, None, None, :, None]
            if settings.causal:
                last_seen = torch.arange(rows.start, rows.stop, device=key.device) + keys - queries
                future = (torch.arange(keys, device=key.device) > last_seen[:, None])[..., None]
                hidden = future if hidden is None else hidden | future

            scores = query[texts, :, rows, None] * key[texts, :, None]
            weights = _fill(scores, hidden, -torch.inf).softmax(3) if settings.softmax else scores.tanh_()
            yield texts, rows, _fill(weights, hidden, 0), hidden


def _fill(block: Tensor, hidden: Tensor | None, filling: float) -> Tensor:
    return block if hidden is None else block.masked_fill_(hidden, filling)


class BlockwiseAttention(torch.autograd.Function):
    """Saves its inputs alone: the backward pass computes each block's weights again."""

    @staticmethod
    def forward(
        ctx: Any, query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None, settings: _Settings
    ) -> Tensor:
        ctx.save_for_backward(query, key, value, key_mask)
        ctx.settings = settings
        batch, heads, queries, channels = query.shape
        out = query.new_empty(batch, queries, heads, channels**2 if settings.outer else channels)
        with torch.autocast(query.device.type, enabled=False):
            for texts, rows, weights, _ in _blocks(query, key, key_mask, settings):
                if settings.outer:
                    block = torch.einsum("bhijc,bhje->bhice", weights, value[texts]).flatten(3)
                else:
                    block = weights.mul_(value[texts, :, None]).sum(3)
                out[texts, rows] = block.transpose(1, 2)
        return out

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad_out: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        query, key, value, key_mask = ctx.saved_tensors
        settings, channels = ctx.settings, query.shape[3]
        grad_query, grad_key, grad_value = (torch.zeros_like(tensor) for tensor in (query, key, value))
        with torch.autocast(query.device.type, enabled=False):
            for texts, rows, weights, hidden in _blocks(query, key, key_mask, settings):
                grad = grad_out[texts, rows].transpose(1, 2)  # [texts, H, rows, width]
                if settings.outer:
                    grad = grad.unflatten(3, (channels, channels))
                    grad_value[texts] += torch.einsum("bhijc,bhice->bhje", weights, grad)
                    grad_weights = torch.einsum("bhice,bhje->bhijc", grad, value[texts])
                else:
                    grad_value[texts] += (weights * grad[:, :, :, None]).sum(2)
                    grad_weights = grad[:, :, :, None] * value[texts, :, None]

                if settings.softmax:
                    grad_scores = weights * (grad_weights - (weights * grad_weights).sum(3, keepdim=True))
                else:
                    grad_scores = _fill(grad_weights * (1 - weights * weights), hidden, 0)
                grad_query[texts, :, rows] = (grad_scores * key[texts, :, None]).sum(3)
                grad_key[texts] += (grad_scores * query[texts, :, rows, None]).sum(2)
        return grad_query, grad_key, grad_value, None, None
