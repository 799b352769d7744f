"""Runs the C kernel on checked tensors that are not empty."""

import torch
from torch import Tensor

from modeling_hit.kernels import Settings, empty_by_token

try:
    from modeling_hit.kernels._outer_cpu import attend, backends

    BACKENDS: tuple[str, ...] = backends()
except ImportError:  # Installed without a compiler.
    BACKENDS = ()


def forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_mask: Tensor | None,
    query_mask: Tensor | None,
    settings: Settings,
) -> Tensor:
    inputs = _readable(query), _readable(key), _readable(value)
    out = empty_by_token(inputs[0], settings.outer)
    _launch(settings, key_mask, query_mask, *inputs, out)
    return out if query.dtype is torch.float32 else out.to(query.dtype)


def backward(
    grad_out: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_mask: Tensor | None,
    query_mask: Tensor | None,
    settings: Settings,
) -> list[Tensor]:
    inputs = _readable(query), _readable(key), _readable(value)
    grads = [empty_by_token(tensor) for tensor in inputs]
    _launch(settings, key_mask, query_mask, *inputs, _readable(grad_out), *grads)
    return [grad.to(query.dtype) for grad in grads]


def _readable(tensor: Tensor) -> Tensor:
    """The kernel reads float32 with adjacent channels, and follows any other stride."""
    if tensor.dtype is torch.float32 and tensor.stride()[3] == 1:
        return tensor
    return tensor.to(torch.float32, memory_format=torch.contiguous_format, copy=True)


def _launch(settings: Settings, key_mask: Tensor | None, query_mask: Tensor | None, *tensors: Tensor) -> None:
    attend(
        settings,
        torch.get_num_threads(),
        tensors[0].shape,
        tensors[1].shape[2],
        None if key_mask is None else (key_mask.data_ptr(), key_mask.stride()),
        None if query_mask is None else (query_mask.data_ptr(), query_mask.stride()),
        *[(tensor.data_ptr(), tensor.stride()) for tensor in tensors],
    )
