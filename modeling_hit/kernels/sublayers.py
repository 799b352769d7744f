"""A FAME stack as the C kernel reads it. `step` runs a decoder so described, and `encode` an encoder."""

from ctypes import Array, Structure, addressof, c_bool, c_float, c_int, c_ssize_t, c_void_p
from typing import TYPE_CHECKING, cast

import torch
from torch import Tensor, nn
from transformers.activations import ACT2FN

from modeling_hit.outer_attention import outer_attention_backend

if TYPE_CHECKING:
    from modeling_hit.fame import Fame
    from modeling_hit.layers import FameLayer, FameStack

SELF_ATTENTION, CROSS_ATTENTION = 0, 1
_ACTIVATIONS = {type(ACT2FN["relu"]): 2, type(ACT2FN["silu"]): 3}
_TORCH_MODULES = {nn.Linear, nn.LayerNorm, nn.Identity, nn.ModuleList, *_ACTIVATIONS}
# By name, since a checkpoint's remote code has its own copies of these classes.
_OWN_MODULES = {
    "FameEncoder",
    "FameDecoder",
    "FameLayer",
    "FameSelfAttention",
    "FameCrossAttention",
    "FeedForward",
}


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


# These four mirror step_problem.h.
class _Linear(Structure):
    _fields_ = _fields(c_void_p, "weight bias") + _fields(c_ssize_t, "outputs inputs")


class _Norm(Structure):
    _fields_ = [*_fields(c_void_p, "weight bias"), ("epsilon", c_float)]


class Sublayer(Structure):
    _fields_ = [
        ("kind", c_int),
        ("norm", _Norm),
        *_fields(_Linear, "into out"),
        ("outer_share", c_float),
        *_fields(c_void_p, "known mask"),
        ("capacity", c_ssize_t),
    ]


class Step(Structure):
    _fields_ = [
        ("sublayers", c_void_p),
        *_fields(c_ssize_t, "depth width heads branches"),
        *_fields(c_bool, "pre_norm softmax"),
        ("outer_scale", c_float),
        ("final_norm", _Norm),
        ("output", _Linear),
        *_fields(c_ssize_t, "batch past"),
        *_fields(c_void_p, "rows rotation hidden logits narrow wide lanes scratch"),
        ("scratch_stride", c_ssize_t),
    ]


def describe_linear(weight: Tensor, bias: Tensor | None = None) -> _Linear:
    return _Linear(weight.data_ptr(), None if bias is None else bias.data_ptr(), *weight.shape)


def _norm(norm: nn.LayerNorm) -> _Norm:
    return _Norm(norm.weight.data_ptr(), norm.bias.data_ptr(), norm.eps)


def _sublayer(kind: int, norm: nn.LayerNorm, into: nn.Linear, out: nn.Linear) -> Sublayer:
    return Sublayer(
        kind, _norm(norm), describe_linear(into.weight, into.bias), describe_linear(out.weight, out.bias)
    )


def _is_plain(weight: Tensor) -> bool:
    plain_type = type(weight) in (Tensor, nn.Parameter)
    return plain_type and weight.is_cpu and weight.dtype is torch.float32 and weight.is_contiguous()


def _is_stock(module: nn.Module) -> bool:
    """The kernel reads weights and calls no module, so it would miss a hook, an adapter or a subclass."""
    # torch lists a module's hooks only in these private fields.
    is_ours = type(module).__name__ in _OWN_MODULES
    is_changed = module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module)
    return (is_ours or type(module) in _TORCH_MODULES) and not (is_changed or module.training)


def layers_of(stack: "FameStack") -> list["FameLayer"]:
    return cast("list[FameLayer]", list(stack.layers))


def can_run(stack: "FameStack", *weights: Tensor) -> bool:
    """Whether the kernel computes what `stack` would. `weights` are any others that it will read."""
    return (
        outer_attention_backend().startswith("c-")
        and not torch.is_autocast_enabled("cpu")
        and all(map(_is_stock, stack.modules()))
        and all(map(_is_plain, [*weights, *stack.parameters()]))
        and all(layer.self_attn.form == "elementwise" for layer in layers_of(stack))
        and all(type(layer.ffn.activation) in _ACTIVATIONS for layer in layers_of(stack))
        and len(stack.layers) > 0
    )


def describe_attention(kind: int, norm: nn.LayerNorm, fame: "Fame", into: nn.Linear) -> Sublayer:
    sublayer = _sublayer(kind, norm, into, fame.out_proj)
    sublayer.outer_share = float(fame.outer_share()) if fame.branches == 2 else 0
    return sublayer


def describe_feed_forward(layer: "FameLayer") -> Sublayer:
    ffn = layer.ffn
    return _sublayer(_ACTIVATIONS[type(ffn.activation)], layer.ffn_norm, ffn.up_proj, ffn.down_proj)


def describe_stack(stack: "FameStack", sublayers: Array, **fields: object) -> Step:
    """The caller keeps `sublayers` alive: the result holds only their address."""
    first = layers_of(stack)[0]
    return Step(
        sublayers=addressof(sublayers),
        depth=len(sublayers),
        width=stack.width,
        heads=first.self_attn.heads,
        branches=first.self_attn.branches,
        pre_norm=first.pre_norm,
        softmax=first.self_attn.outer_settings["activation"] == "softmax",
        outer_scale=first.self_attn.outer_settings["scale"],
        final_norm=_norm(stack.final_norm) if isinstance(stack.final_norm, nn.LayerNorm) else _Norm(),
        **fields,
    )
