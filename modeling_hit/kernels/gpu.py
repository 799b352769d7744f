"""Runs the Triton kernels on checked tensors that are not empty."""

from typing import Any

import torch
import triton
from torch import Tensor

from modeling_hit.kernels.gpu_kernels import attend, differentiate_keys, differentiate_queries
from modeling_hit.kernels.layout import Settings, empty_by_token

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
    kernel: Any, settings: Settings, key_mask: Tensor | None, query_mask: Tensor | None, *tensors: Tensor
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
