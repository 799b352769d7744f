# mypy: allow-untyped-defs
"""Outer-product attention in Triton: the forward pass, and the backward pass in two kernels."""

import triton
import triton.language as tl

from modeling_hit.kernels import gpu_tiles as tiles

# These change from batch to batch, and each special value would compile the kernel again.
kernel = triton.jit(do_not_specialize=["queries", "keys", "lead"])


@kernel
def attend(
    key_mask, query_mask, query, key, value, out,
    heads, queries, keys, channels, lead, scale,
    OUTER: tl.constexpr, SOFTMAX: tl.constexpr,
    QUERIES: tl.constexpr, KEYS: tl.constexpr, CHANNELS: tl.constexpr,
):  # fmt: skip
    head, first_query = tiles.locate(heads, queries, QUERIES)
    query_tokens = tiles.tokens_from(first_query, query_mask, head, queries, QUERIES)
    query_rows = scale * tiles.load_rows(query, head, query_tokens, channels, CHANNELS)
    end = tl.minimum(keys, first_query + QUERIES + lead)
    origin, total = tl.zeros_like(query_rows), tl.zeros_like(query_rows)
    if SOFTMAX:
        origin = tiles.best_keys(query_rows, query_tokens, key, key_mask, head, end, channels, lead, KEYS)

    sums = tl.zeros((QUERIES * CHANNELS if OUTER else QUERIES, CHANNELS), tl.float32)
    for first in range(0, end, KEYS):
        key_tokens = tiles.tokens_from(first, key_mask, head, end, KEYS)
        key_rows = tiles.load_rows(key, head, key_tokens, channels, CHANNELS)
        value_rows = tiles.load_rows(value, head, key_tokens, channels, CHANNELS)
        visible = tiles.visibility(query_tokens, key_tokens, lead)
        weights, _ = tiles.weigh(query_rows, key_rows, origin, visible, SOFTMAX)
        if SOFTMAX:
            total += tl.sum(weights, 2)
        if OUTER:
            sums += tl.dot(tiles.by_pairs(weights), value_rows, input_precision="ieee")
        else:
            sums += tl.sum(weights * tl.trans(value_rows)[None, :, :], 2)

    norm = tiles.reciprocal(total)
    if OUTER:
        positions = query_tokens[0][:, None, None]
        columns, inside = tiles.square_columns(channels, CHANNELS)
        squares = tl.reshape(sums, (QUERIES, CHANNELS, CHANNELS)) * norm[:, :, None]
        tl.store(tiles.addresses(out, head, positions, columns), squares, (positions < queries) & inside)
    else:
        tiles.store_rows(out, head, query_tokens, queries, channels, sums * norm)


@kernel
def differentiate_queries(
    key_mask, query_mask, query, key, value, grad_out, origins, norms, means, grad_query,
    heads, queries, keys, channels, lead, scale,
    OUTER: tl.constexpr, SOFTMAX: tl.constexpr,
    QUERIES: tl.constexpr, KEYS: tl.constexpr, CHANNELS: tl.constexpr,
):  # fmt: skip
    """Also writes `origins`, `norms` and `means`, with which any one weight can be computed again."""
    head, first_query = tiles.locate(heads, queries, QUERIES)
    query_tokens = tiles.tokens_from(first_query, query_mask, head, queries, QUERIES)
    query_rows = scale * tiles.load_rows(query, head, query_tokens, channels, CHANNELS)
    grad = tiles.load_grad_out(grad_out, head, query_tokens, channels, OUTER, CHANNELS)
    end = tl.minimum(keys, first_query + QUERIES + lead)
    zeros = tl.zeros_like(query_rows)
    origin, total, weighted_grad, weighted_offset, sums = zeros, zeros, zeros, zeros, zeros
    if SOFTMAX:
        origin = tiles.best_keys(query_rows, query_tokens, key, key_mask, head, end, channels, lead, KEYS)

    for first in range(0, end, KEYS):
        key_tokens = tiles.tokens_from(first, key_mask, head, end, KEYS)
        visible = tiles.visibility(query_tokens, key_tokens, lead)
        grad_weights = tiles.weight_gradients(
            grad, tiles.load_rows(value, head, key_tokens, channels, CHANNELS), OUTER, QUERIES
        )
        key_rows = tiles.load_rows(key, head, key_tokens, channels, CHANNELS)
        weights, offsets = tiles.weigh(query_rows, key_rows, origin, visible, SOFTMAX)
        # The mean is known only after the last key, so its share is subtracted after the loop.
        grad_scores = tiles.score_gradients(weights, grad_weights, zeros, visible, SOFTMAX)
        sums += tl.sum(grad_scores * offsets, 2)
        if SOFTMAX:
            total += tl.sum(weights, 2)
            weighted_grad += tl.sum(grad_scores, 2)
            weighted_offset += tl.sum(weights * offsets, 2)

    norm = tiles.reciprocal(total)
    mean = weighted_grad * norm
    sums = scale * norm * (sums - mean * weighted_offset)
    tiles.store_rows(grad_query, head, query_tokens, queries, channels, sums)
    tiles.store_rows(origins, head, query_tokens, queries, channels, origin)
    tiles.store_rows(norms, head, query_tokens, queries, channels, norm)
    tiles.store_rows(means, head, query_tokens, queries, channels, mean)


@kernel
def differentiate_keys(
    key_mask, query_mask, query, key, value, grad_out, origins, norms, means, grad_key, grad_value,
    heads, queries, keys, channels, lead, scale,
    OUTER: tl.constexpr, SOFTMAX: tl.constexpr,
    QUERIES: tl.constexpr, KEYS: tl.constexpr, CHANNELS: tl.constexpr,
):  # fmt: skip
    head, first_key = tiles.locate(heads, keys, KEYS)
    key_tokens = tiles.tokens_from(first_key, key_mask, head, keys, KEYS)
    key_rows = tiles.load_rows(key, head, key_tokens, channels, CHANNELS)
    value_rows = tiles.load_rows(value, head, key_tokens, channels, CHANNELS)
    key_sums, value_sums = tl.zeros((CHANNELS, KEYS), tl.float32), tl.zeros((CHANNELS, KEYS), tl.float32)

    for first in range(tl.maximum(first_key - lead, 0), queries, QUERIES):
        query_tokens = tiles.tokens_from(first, query_mask, head, queries, QUERIES)
        query_rows = scale * tiles.load_rows(query, head, query_tokens, channels, CHANNELS)
        origin = tiles.load_rows(origins, head, query_tokens, channels, CHANNELS)
        norm = tiles.load_rows(norms, head, query_tokens, channels, CHANNELS)
        mean = tiles.load_rows(means, head, query_tokens, channels, CHANNELS)
        grad = tiles.load_grad_out(grad_out, head, query_tokens, channels, OUTER, CHANNELS)
        visible = tiles.visibility(query_tokens, key_tokens, lead)
        weights, _ = tiles.weigh(query_rows, key_rows, origin, visible, SOFTMAX)
        weights *= norm[:, :, None]
        grad_weights = tiles.weight_gradients(grad, value_rows, OUTER, QUERIES)
        grad_scores = tiles.score_gradients(weights, grad_weights, mean, visible, SOFTMAX)
        key_sums += tl.sum(grad_scores * query_rows[:, :, None], 0)
        if OUTER:
            value_sums += tl.dot(tl.trans(grad), tiles.by_pairs(weights), input_precision="ieee")
        else:
            value_sums += tl.sum(weights * grad[:, :, None], 0)

    tiles.store_rows(grad_key, head, key_tokens, keys, channels, tl.trans(key_sums))
    tiles.store_rows(grad_value, head, key_tokens, keys, channels, tl.trans(value_sums))
