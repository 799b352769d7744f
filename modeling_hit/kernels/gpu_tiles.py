# mypy: allow-untyped-defs
"""The pieces of the Triton kernels. Triton reads annotations as its own types, so only constants have one.

A tensor arrives as (address, *strides). `head` is (text, index of the head). Tokens are (positions, which
of them are real). A tile of weights is float32 [queries, channels, keys].
"""

import triton
import triton.language as tl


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
    in_sight = key_tokens[0][None, None, :] <= query_tokens[0][:, None, None] + lead
    return in_sight & query_tokens[1][:, None, None] & key_tokens[1][None, None, :]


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
