"""Runs an encoder's self-attention in C for inference: both branches and RoPE at once, with no padding."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from modeling_hit.kernels._outer_cpu import encode
from modeling_hit.kernels.library import is_plain_inference
from modeling_hit.outer_attention import outer_attention_backend

if TYPE_CHECKING:
    from modeling_hit.fame import Fame, Rotation
    from modeling_hit.layout import Layout

_LONGEST = 256  # from here on torch's dot-product attention is as quick


def packed_attention(
    fame: "Fame", projected: Tensor, layout: "Layout", rotation: "Rotation | None"
) -> Tensor | None:
    """What `fame` hands its output projection, [tokens, width]. None where the kernel does not apply."""
    width = fame.heads * fame.head_size
    if not (
        is_plain_inference(projected, *fame.parameters(recurse=False))
        and (backend := outer_attention_backend(projected.device)).startswith("c-")
        and projected.dtype is torch.float32
        and projected.shape == (layout.token_count, 3 * fame.branches * width)
        and 0 < layout.length <= _LONGEST
        and (fame.branches == 1 or fame.form == "elementwise")
        and not (fame.training and fame.dropout)
        and (rotation is None or rotation[0].shape == (1, layout.length, 1, fame.head_size))
    ):
        return None
    projected, out = projected.contiguous(), projected.new_empty(len(projected), width)
    lengths = torch.full([layout.batch], layout.length) if layout.mask is None else layout.mask.sum(1)
    ends = lengths.cumsum(0).cpu()
    table = None if rotation is None else torch.cat(rotation, 2).float()
    if table is not None and layout.batch == 1:  # its positions skip the padding, wherever that is
        table = layout.pack(table)
    encode(
        backend,
        torch.get_num_threads(),
        *(0 if tensor is None else tensor.data_ptr() for tensor in (projected, out, ends, table)),
        layout.batch,
        layout.length,
        fame.heads,
        fame.head_size,
        fame.branches,
        float(fame.outer_share()) if fame.branches == 2 else 0.0,
        fame.outer_settings["scale"],
        fame.outer_settings["activation"] == "softmax",
    )
    return out
