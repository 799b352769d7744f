"""Runs a whole encoder in C for inference, a few texts at a time, so that their states stay in the cache."""

from ctypes import addressof
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from modeling_hit.fame import rotation, sinusoids
from modeling_hit.kernels._outer_cpu import encode
from modeling_hit.kernels.library import is_plain_inference
from modeling_hit.kernels.sublayers import (
    SELF_ATTENTION,
    Sublayer,
    can_run,
    describe_attention,
    describe_feed_forward,
    describe_stack,
    layers_of,
)
from modeling_hit.outer_attention import outer_attention_backend

if TYPE_CHECKING:
    from modeling_hit.layers import FameEncoder
    from modeling_hit.layout import Layout

_LONGEST = 256  # from here on torch's dot-product attention is as quick
# Many tokens are left to BLAS where a layer's weights outgrow the cache, or the kernel has no wide vectors.
_FEW_TOKENS = 256
_WIDEST = 128


def compiled_encoding(encoder: "FameEncoder", hidden: Tensor, layout: "Layout") -> Tensor | None:
    """What `encoder` gives for the packed `hidden`. None where the kernel does not apply."""
    if not (
        is_plain_inference(hidden, encoder.parameters())
        and hidden.is_cpu
        and hidden.dtype is torch.float32
        and hidden.shape == (layout.token_count, encoder.width)
        and 0 < layout.length <= _LONGEST
        and can_run(encoder)
    ):
        return None
    backend = outer_attention_backend()
    if len(hidden) > _FEW_TOKENS and (encoder.width > _WIDEST or backend == "c-portable"):
        return None
    hidden = hidden.clone(memory_format=torch.contiguous_format)
    places = torch.arange(layout.length, device=hidden.device)
    if not encoder.rotary:
        positions = layout.pack(layout.positions(hidden.device).expand(layout.batch, -1))
        hidden += sinusoids(places, encoder.width)[positions]
    table = torch.cat(rotation(places[None], encoder.head_size), 2).float() if encoder.rotary else None
    lengths = (
        places.new_full([layout.batch], layout.length) if layout.mask is None else layout.mask.sum(1).cpu()
    )
    starts = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
    parts = []
    for layer in layers_of(encoder):
        fame = layer.self_attn
        parts += [
            describe_attention(SELF_ATTENTION, layer.self_attn_norm, fame, fame.qkv_proj),
            describe_feed_forward(layer),
        ]
    sublayers = (Sublayer * len(parts))(*parts)
    stack = describe_stack(
        encoder,
        sublayers,
        batch=len(hidden),
        hidden=hidden.data_ptr(),
        rotation=None if table is None else table.data_ptr(),
    )
    encode(backend, torch.get_num_threads(), addressof(stack), starts.data_ptr(), layout.batch, layout.length)
    return hidden
