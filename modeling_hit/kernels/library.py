"""The kernels as torch operators, which autograd, autocast and torch.compile understand.

torch has no public way to ask whether a call is being traced or transformed. The private calls for that are
all in this module, and tests/kernels/test_registration.py covers them.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from modeling_hit.errors import ModelInputError
from modeling_hit.kernels import Settings, empty_by_token
from modeling_hit.kernels.backends import DTYPES, fits, launcher, serves
from modeling_hit.outer_oracle import check_tensors

FORWARD, BACKWARD = "paradox_hit::outer_attention", "paradox_hit::outer_attention_backward"
ARGUMENTS = (
    "Tensor query, Tensor key, Tensor value, Tensor? key_mask, Tensor? query_mask, "
    "bool causal, bool outer, bool softmax, float scale, str backend"
)
torch.library.define(FORWARD, f"({ARGUMENTS}) -> Tensor")
torch.library.define(BACKWARD, f"(Tensor grad_out, {ARGUMENTS}) -> Tensor[]")


def fused_outer_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_mask: Tensor | None,
    query_mask: Tensor | None,
    *settings: Any,
) -> Tensor:
    """Attend with checked arguments. A plain call skips the dispatcher, which costs as much as its sums."""
    if forward_ad._current_level >= 0:
        _refuse_tangents(query, key, value)
    if _is_observed(query, key, value) or not (query.numel() and key.numel()):
        return torch.ops.paradox_hit.outer_attention.default(
            query, key, value, key_mask, query_mask, *settings
        )
    if torch.is_grad_enabled() and (query.requires_grad or key.requires_grad or value.requires_grad):
        return _Eager.apply(query, key, value, key_mask, query_mask, Settings(*settings))
    return launcher(settings[-1]).forward(query, key, value, key_mask, query_mask, Settings(*settings))


class _Eager(torch.autograd.Function):
    """What the registered operators compute, where nothing but autograd looks on."""

    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        ctx.save_for_backward(*inputs[:5])
        ctx.settings = inputs[5]
        return launcher(ctx.settings.backend).forward(*inputs)

    @staticmethod
    def backward(ctx: Any, grad_out: Tensor) -> tuple[Tensor | None, ...]:
        inputs, settings = ctx.saved_tensors, ctx.settings
        if torch.is_grad_enabled() or _is_observed(grad_out):
            grads = torch.ops.paradox_hit.outer_attention_backward.default(grad_out, *inputs, *settings)
        else:
            grads = launcher(settings.backend).backward(grad_out, *inputs, settings)
        return *grads, None, None, None


def is_plain_inference(tensor: Tensor, weights: Iterable[Tensor]) -> bool:
    """Whether a kernel that torch knows nothing of may compute from these."""
    needs_grad = torch.is_grad_enabled() and (
        tensor.requires_grad or any(weight.requires_grad for weight in weights)
    )
    return not (_is_observed(tensor) or needs_grad or forward_ad._current_level >= 0)


def _refuse_tangents(*tensors: Tensor) -> None:
    """A registered operator would drop them without a word."""
    if any(forward_ad.unpack_dual(tensor).tangent is not None for tensor in tensors):
        raise NotImplementedError(
            "outer_attention has no forward-mode derivative; naive_outer_attention has one"
        )


def _is_observed(*tensors: Tensor) -> bool:
    """Whether a tracer, a transform or a tensor subclass has to see the call."""
    return (
        torch.compiler.is_compiling()
        or any(type(tensor) is not Tensor for tensor in tensors)
        or any(map(torch._C._functorch.is_legacy_batchedtensor, tensors))
        or torch._C._len_torch_dispatch_stack() > 0
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
    )


def _check(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    key_mask: Tensor | None,
    query_mask: Tensor | None,
    settings: Settings,
) -> None:
    check_tensors(query, key, value, key_mask, query_mask)
    if query.dtype not in DTYPES:
        raise TypeError(f"the kernels take one of {DTYPES}, got {query.dtype}")
    backend, form = settings.backend, "outer" if settings.outer else "elementwise"
    if not fits(backend, query.shape[3], form):
        raise ModelInputError(
            f"heads of {query.shape[3]} channels are too wide for {backend} in the {form} form"
        )
    if not serves(backend, query.device.type):
        raise ModelInputError(f"there is no kernel {backend!r} for tensors on {query.device}")


@torch.library.impl(FORWARD, ("cpu", "cuda"))
def _forward(
    query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None, query_mask: Tensor | None, *rest: Any
) -> Tensor:
    settings = Settings(*rest)
    _check(query, key, value, key_mask, query_mask, settings)
    if not (query.numel() and key.numel()):
        return empty_by_token(query, settings.outer).zero_()
    return launcher(settings.backend).forward(query, key, value, key_mask, query_mask, settings)


@torch.library.impl(BACKWARD, ("cpu", "cuda"))
def _backward(grad_out: Tensor, query: Tensor, key: Tensor, value: Tensor, *rest: Any) -> list[Tensor]:
    masks, settings = rest[:2], Settings(*rest[2:])
    _check(query, key, value, rest[0], rest[1], settings)
    shape = [*query.shape[:3], query.shape[3] ** (2 if settings.outer else 1)]
    if (list(grad_out.shape), grad_out.dtype, grad_out.device) != (shape, query.dtype, query.device):
        raise ModelInputError(
            f"grad_out must be {shape}, {query.dtype}, on {query.device}, "
            f"got {list(grad_out.shape)}, {grad_out.dtype}, on {grad_out.device}"
        )
    if not (query.numel() and key.numel()):
        return [empty_by_token(tensor).zero_() for tensor in (query, key, value)]
    return launcher(settings.backend).backward(grad_out, query, key, value, *masks, settings)


@torch.library.register_fake(FORWARD)
def _fake_forward(query: Tensor, *rest: Any) -> Tensor:
    return empty_by_token(query, Settings(*rest[4:]).outer)


@torch.library.register_fake(BACKWARD)
def _fake_backward(grad_out: Tensor, *inputs: Any) -> list[Tensor]:
    return [empty_by_token(tensor) for tensor in inputs[:3]]


def _save_inputs(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:5])
    ctx.settings = inputs[5:]


def _differentiate(ctx: Any, grad_out: Tensor) -> tuple[Tensor | None, ...]:
    grads = torch.ops.paradox_hit.outer_attention_backward.default(
        grad_out, *ctx.saved_tensors, *ctx.settings
    )
    return *grads, None, None, *[None] * len(ctx.settings)


def _refuse_second_derivative(ctx: Any, grads: list[Tensor]) -> None:
    raise RuntimeError("outer_attention has no second derivative; naive_outer_attention has one")


torch.library.register_autograd(FORWARD, _differentiate, setup_context=_save_inputs)
torch.library.register_autograd(BACKWARD, _refuse_second_derivative)
