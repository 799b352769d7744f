# mypy: allow-untyped-defs
"""Outer-product attention in Triton: helpers for tiles, the three kernels, and the code that launches them.

Triton reads annotations as its own types, so only a kernel's constants have one. A tensor arrives as
(address, *strides). `head` is (row of the batch, index of the head). Tokens are (positions, which of them are
real). A tile of weights is float32 [queries, channels, keys].
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from modeling_hit.kernels import Settings, empty_by_token


@triton.jit
def locate(heads, length, STEP: tl.constexpr):
    """This program's head, and its first position. They are 64 bits wide, for tensors past 2³¹ elements."""
    program, tiles = tl.program_id(0).to(tl.int64), tl.cdiv(length, STEP)
    return (program // tiles // heads, program // tiles % heads), program % tiles * STEP


@triton.jit
def tokens_from(first, mask, head, length, STEP: tl.constexpr):
    positions = first + tl.arange(0, STEP).to(tl.int64)
    real = tl.load(mask[0] + head[0] * mask[1] + positions * mask[2], positions < length, other=0)
    return positions, real != 0


@triton.jit
def addresses(tensor, head, positions, columns):
    return tensor[0] + head[0] * tensor[1] + head[1] * tensor[2] + positions * tensor[3] + columns * tensor[4]


@triton.jit
def load_rows(tensor, head, tokens, channels, CHANNELS: tl.constexpr):
    """[tokens, channels]. Padding reads as zero, since a zero weight would not cancel a NaN."""
    columns = tl.arange(0, CHANNELS).to(tl.int64)[None, :]
    wanted = tokens[1][:, None] & (columns < channels)
    return tl.load(addresses(tensor, head, tokens[0][:, None], columns), wanted, other=0.0).to(tl.float32)


@triton.jit
def store_rows(tensor, head, tokens, length, channels, rows):
    positions, columns = tokens[0][:, None], tl.arange(0, rows.shape[1])[None, :]
    tl.store(addresses(tensor, head, positions, columns), rows, (positions < length) & (columns < channels))


@triton.jit
def square_columns(channels, CHANNELS: tl.constexpr):
    """Where a row of the outer form keeps its d × d matrix, [1, channels, channels], and what is inside."""
    row, column = tl.arange(0, CHANNELS).to(tl.int64)[None, :, None], tl.arange(0, CHANNELS)[None, None, :]
    return row * channels + column, (row < channels) & (column < channels)


@triton.jit
def load_grad_out(tensor, head, tokens, channels, OUTER: tl.constexpr, CHANNELS: tl.constexpr):
    """[queries, channels], or [queries · channels, channels] in the outer form."""
    if OUTER:
        columns, inside = square_columns(channels, CHANNELS)
        where = addresses(tensor, head, tokens[0][:, None, None], columns)
        squares = tl.load(where, tokens[1][:, None, None] & inside, other=0.0).to(tl.float32)
        grad = tl.reshape(squares, (squares.shape[0] * CHANNELS, CHANNELS))
    else:
        grad = load_rows(tensor, head, tokens, channels, CHANNELS)
    return grad


@triton.jit
def visibility(query_tokens, key_tokens, lead):
    """[queries, 1, keys]."""
    not_future = key_tokens[0][None, None, :] <= query_tokens[0][:, None, None] + lead
    return not_future & query_tokens[1][:, None, None] & key_tokens[1][None, None, :]


@triton.jit
def tanh(x):
    # The quotient cancels near zero, where four terms of the series are exact to rounding.
    is_small = tl.abs(x) < 0.2
    small = tl.where(is_small, x, 0.0)
    square, decay = small * small, tl.exp(-2 * tl.abs(x))
    series = small * (1 + square * (-1 / 3 + square * (2 / 15 - square * (17 / 315))))
    return tl.where(is_small, series, tl.where(x < 0, decay - 1, 1 - decay) / (1 + decay))


@triton.jit
def weigh(query_rows, key_rows, origin, visible, SOFTMAX: tl.constexpr):
    """The weights, which softmax has yet to normalise, and the keys as measured from `origin`."""
    offsets = tl.where(visible, tl.trans(key_rows)[None, :, :] - origin[:, :, None], 0.0)
    scores = query_rows[:, :, None] * offsets
    return tl.where(visible, tl.exp(scores) if SOFTMAX else tanh(scores), 0.0), offsets


@triton.jit
def by_pairs(weights):
    """[queries · channels, keys], which makes the outer form a product of two matrices."""
    return tl.reshape(weights, (weights.shape[0] * weights.shape[1], weights.shape[2]))


@triton.jit
def weight_gradients(grad, value_rows, OUTER: tl.constexpr, QUERIES: tl.constexpr):
    if OUTER:
        pairs = tl.dot(grad, tl.trans(value_rows), input_precision="ieee")
        grad_weights = tl.reshape(pairs, (QUERIES, value_rows.shape[1], value_rows.shape[0]))
    else:
        grad_weights = grad[:, :, None] * tl.trans(value_rows)[None, :, :]
    return grad_weights


@triton.jit
def score_gradients(weights, grad_weights, mean, visible, SOFTMAX: tl.constexpr):
    """`mean` is the weighted mean of `grad_weights` over the keys, which softmax needs."""
    if SOFTMAX:
        grad_scores = weights * (grad_weights - mean[:, :, None])
    else:
        grad_scores = grad_weights * (1 - weights * weights)
    return tl.where(visible, grad_scores, 0.0)


@triton.jit
def reciprocal(total):
    """A query that sees no key has a total of zero, and only zeros to divide by it."""
    return 1 / tl.where(total == 0, 1.0, total)


@triton.jit
def best_keys(query_rows, query_tokens, key, key_mask, head, end, channels, lead, KEYS: tl.constexpr):
    """The visible key with the largest score. Softmax measures keys from it, so no exponent is positive."""
    sign = tl.where(query_rows < 0, -1.0, 1.0)
    best = tl.full(query_rows.shape, float("-inf"), tl.float32)
    for first in range(0, end, KEYS):
        key_tokens = tokens_from(first, key_mask, head, end, KEYS)
        key_rows = load_rows(key, head, key_tokens, channels, query_rows.shape[1])
        signed = sign[:, :, None] * tl.trans(key_rows)[None, :, :]
        visible = visibility(query_tokens, key_tokens, lead)
        best = tl.maximum(best, tl.max(tl.where(visible, signed, float("-inf")), 2))
    return sign * tl.where(best == float("-inf"), 0.0, best)


# These change from batch to batch, and each special value would compile the kernel again.
_jit_kernel = triton.jit(do_not_specialize=["queries", "keys", "lead"])


@_jit_kernel
def attend(
    key_mask, query_mask, query, key, value, out,
    heads, queries, keys, channels, lead, scale,
    OUTER: tl.constexpr, SOFTMAX: tl.constexpr,
    QUERIES: tl.constexpr, KEYS: tl.constexpr, CHANNELS: tl.constexpr,
):  # fmt: skip
    head, first_query = locate(heads, queries, QUERIES)
    query_tokens = tokens_from(first_query, query_mask, head, queries, QUERIES)
    query_rows = scale * load_rows(query, head, query_tokens, channels, CHANNELS)
    end = tl.minimum(keys, first_query + QUERIES + lead)
    origin, total = tl.zeros_like(query_rows), tl.zeros_like(query_rows)
    if SOFTMAX:
        origin = best_keys(query_rows, query_tokens, key, key_mask, head, end, channels, lead, KEYS)

    sums = tl.zeros((QUERIES * CHANNELS if OUTER else QUERIES, CHANNELS), tl.float32)
    for first in range(0, end, KEYS):
        key_tokens = tokens_from(first, key_mask, head, end, KEYS)
        key_rows = load_rows(key, head, key_tokens, channels, CHANNELS)
        value_rows = load_rows(value, head, key_tokens, channels, CHANNELS)
        visible = visibility(query_tokens, key_tokens, lead)
        weights, _ = weigh(query_rows, key_rows, origin, visible, SOFTMAX)
        if SOFTMAX:
            total += tl.sum(weights, 2)
        if OUTER:
            sums += tl.dot(by_pairs(weights), value_rows, input_precision="ieee")
        else:
            sums += tl.sum(weights * tl.trans(value_rows)[None, :, :], 2)

    norm = reciprocal(total)
    if OUTER:
        positions = query_tokens[0][:, None, None]
        columns, inside = square_columns(channels, CHANNELS)
        squares = tl.reshape(sums, (QUERIES, CHANNELS, CHANNELS)) * norm[:, :, None]
        tl.store(addresses(out, head, positions, columns), squares, (positions < queries) & inside)
    else:
        store_rows(out, head, query_tokens, queries, channels, sums * norm)


@_jit_kernel
def differentiate_queries(
    key_mask, query_mask, query, key, value, grad_out, origins, norms, means, grad_query,
    heads, queries, keys, channels, lead, scale,
    OUTER: tl.constexpr, SOFTMAX: tl.constexpr,
    QUERIES: tl.constexpr, KEYS: tl.constexpr, CHANNELS: tl.constexpr,
):  # fmt: skip
    """Also writes `origins`, `norms` and `means`, with which any one weight can be computed again."""
    head, first_query = locate(heads, queries, QUERIES)
    query_tokens = tokens_from(first_query, query_mask, head, queries, QUERIES)
    query_rows = scale * load_rows(query, head, query_tokens, channels, CHANNELS)
    grad = load_grad_out(grad_out, head, query_tokens, channels, OUTER, CHANNELS)
    end = tl.minimum(keys, first_query + QUERIES + lead)
    zeros = tl.zeros_like(query_rows)
    origin, total, weighted_grad, weighted_offset, sums = zeros, zeros, zeros, zeros, zeros
    if SOFTMAX:
        origin = best_keys(query_rows, query_tokens, key, key_mask, head, end, channels, lead, KEYS)

    for first in range(0, end, KEYS):
        key_tokens = tokens_from(first, key_mask, head, end, KEYS)
        visible = visibility(query_tokens, key_tokens, lead)
        grad_weights = weight_gradients(
            grad, load_rows(value, head, key_tokens, channels, CHANNELS), OUTER, QUERIES
        )
        key_rows = load_rows(key, head, key_tokens, channels, CHANNELS)
        weights, offsets = weigh(query_rows, key_rows, origin, visible, SOFTMAX)
        # The mean is known only after the last key, so its share is subtracted after the loop.
        grad_scores = score_gradients(weights, grad_weights, zeros, visible, SOFTMAX)
        sums += tl.sum(grad_scores * offsets, 2)
        if SOFTMAX:
            total += tl.sum(weights, 2)
            weighted_grad += tl.sum(grad_scores, 2)
            weighted_offset += tl.sum(weights * offsets, 2)

    norm = reciprocal(total)
    mean = weighted_grad * norm
    sums = scale * norm * (sums - mean * weighted_offset)
    store_rows(grad_query, head, query_tokens, queries, channels, sums)
    store_rows(origins, head, query_tokens, queries, channels, origin)
    store_rows(norms, head, query_tokens, queries, channels, norm)
    store_rows(means, head, query_tokens, queries, channels, mean)


@_jit_kernel
def differentiate_keys(
    key_mask, query_mask, query, key, value, grad_out, origins, norms, means, grad_key, grad_value,
    heads, queries, keys, channels, lead, scale,
    OUTER: tl.constexpr, SOFTMAX: tl.constexpr,
    QUERIES: tl.constexpr, KEYS: tl.constexpr, CHANNELS: tl.constexpr,
):  # fmt: skip
    head, first_key = locate(heads, keys, KEYS)
    key_tokens = tokens_from(first_key, key_mask, head, keys, KEYS)
    key_rows = load_rows(key, head, key_tokens, channels, CHANNELS)
    value_rows = load_rows(value, head, key_tokens, channels, CHANNELS)
    key_sums, value_sums = tl.zeros((CHANNELS, KEYS), tl.float32), tl.zeros((CHANNELS, KEYS), tl.float32)

    for first in range(tl.maximum(first_key - lead, 0), queries, QUERIES):
        query_tokens = tokens_from(first, query_mask, head, queries, QUERIES)
        query_rows = scale * load_rows(query, head, query_tokens, channels, CHANNELS)
        origin = load_rows(origins, head, query_tokens, channels, CHANNELS)
        norm = load_rows(norms, head, query_tokens, channels, CHANNELS)
        mean = load_rows(means, head, query_tokens, channels, CHANNELS)
        grad = load_grad_out(grad_out, head, query_tokens, channels, OUTER, CHANNELS)
        visible = visibility(query_tokens, key_tokens, lead)
        weights, _ = weigh(query_rows, key_rows, origin, visible, SOFTMAX)
        weights *= norm[:, :, None]
        grad_weights = weight_gradients(grad, value_rows, OUTER, QUERIES)
        grad_scores = score_gradients(weights, grad_weights, mean, visible, SOFTMAX)
        key_sums += tl.sum(grad_scores * query_rows[:, :, None], 0)
        if OUTER:
            value_sums += tl.dot(tl.trans(grad), by_pairs(weights), input_precision="ieee")
        else:
            value_sums += tl.sum(weights * grad[:, :, None], 0)

    store_rows(grad_key, head, key_tokens, keys, channels, tl.trans(key_sums))
    store_rows(grad_value, head, key_tokens, keys, channels, tl.trans(value_sums))


# tl.dot takes no side shorter than this.
SMALLEST_SIDE = 16
# Pairs of query and channel in a tile. More would spill registers, sooner where each pair has d outputs.
ELEMENTWISE_TILE_PAIRS = 256
OUTER_TILE_PAIRS = 64
TILE_KEYS = 16


def forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_mask: Tensor | None,
    query_mask: Tensor | None,
    settings: Settings,
) -> Tensor:
    out = empty_by_token(query, settings.outer)
    _launch(attend, settings, key_mask, query_mask, query, key, value, out)
    return out


def backward(
    grad_out: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_mask: Tensor | None,
    query_mask: Tensor | None,
    settings: Settings,
) -> list[Tensor]:
    """Each gradient has a single writer, so there are no atomic additions and every run gives the same."""
    grads = [empty_by_token(tensor) for tensor in (query, key, value)]
    origins, norms, means = query.new_empty((3, *query.shape), dtype=torch.float32)
    shared = settings, key_mask, query_mask, query, key, value, grad_out, origins, norms, means
    _launch(differentiate_queries, *shared, grads[0])
    _launch(differentiate_keys, *shared, *grads[1:])
    return grads


def tile_sizes(queries: int, channels: int, outer: bool) -> dict[str, int]:
    pairs = OUTER_TILE_PAIRS if outer else ELEMENTWISE_TILE_PAIRS
    tile_channels = max(SMALLEST_SIDE, triton.next_power_of_2(channels))
    tile_queries = min(max(1, pairs // tile_channels), triton.next_power_of_2(queries))
    return {"QUERIES": tile_queries, "KEYS": TILE_KEYS, "CHANNELS": tile_channels}


def _launch(
    kernel: triton.JITFunction,
    settings: Settings,
    key_mask: Tensor | None,
    query_mask: Tensor | None,
    *tensors: Tensor,
) -> None:
    query, key = tensors[:2]
    batch, heads, queries, channels = query.shape
    keys = key.shape[2]
    tile = tile_sizes(queries, channels, settings.outer)
    length, step = (keys, tile["KEYS"]) if kernel is differentiate_keys else (queries, tile["QUERIES"])
    masks = [_or_all_real(mask, rows) for mask, rows in ((key_mask, key), (query_mask, query))]
    # Query i sees the keys up to i + lead.
    lead = keys - queries if settings.causal else keys
    with torch.cuda.device_of(query):
        kernel[(batch * heads * triton.cdiv(length, step),)](
            *[(tensor, *tensor.stride()) for tensor in (*masks, *tensors)],
            heads,
            queries,
            keys,
            channels,
            lead,
            float(settings.scale),
            OUTER=settings.outer,
            SOFTMAX=settings.softmax,
            **tile,
        )


def _or_all_real(mask: Tensor | None, rows: Tensor) -> Tensor:
    if mask is not None:
        return mask
    return rows.new_ones((), dtype=torch.bool).expand(rows.shape[0], rows.shape[2])
