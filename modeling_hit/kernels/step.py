"""Runs a whole decoding step in C. Between torch's operators, a small decoder spends half its time."""

from ctypes import Array, Structure, addressof, c_bool, c_float, c_int, c_ssize_t, c_void_p
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers.activations import ACT2FN
from transformers.cache_utils import Cache, EncoderDecoderCache

from modeling_hit.errors import ModelInputError
from modeling_hit.fame import Fame, rotation, sinusoids
from modeling_hit.kernels._outer_cpu import step
from modeling_hit.layers import FameDecoder, FameLayer
from modeling_hit.outer_attention import outer_attention_backend

_SELF_ATTENTION, _CROSS_ATTENTION = 0, 1
_ACTIVATIONS = {type(ACT2FN["relu"]): 2, type(ACT2FN["silu"]): 3}
_TORCH_MODULES = {nn.Linear, nn.LayerNorm, nn.Identity, nn.ModuleList, *_ACTIVATIONS}
# By name, since a checkpoint's remote code has its own copies of these classes.
_OWN_MODULES = {"FameDecoder", "FameLayer", "FameSelfAttention", "FameCrossAttention", "FeedForward"}
_MOST_ROWS = 256  # from here on BLAS is as quick
_SPARE_ROOM = 48  # tokens by which the store of keys and values grows
_SCRATCH_PER_TOKEN = 3 * 16  # floats, in the widest vectors
_LANES_PER_INPUT = 2 * 16


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


# These four mirror step_problem.h.
class _Linear(Structure):
    _fields_ = _fields(c_void_p, "weight bias") + _fields(c_ssize_t, "outputs inputs")


class _Norm(Structure):
    _fields_ = [*_fields(c_void_p, "weight bias"), ("epsilon", c_float)]


class _Sublayer(Structure):
    _fields_ = [
        ("kind", c_int),
        ("norm", _Norm),
        *_fields(_Linear, "into out"),
        ("outer_share", c_float),
        *_fields(c_void_p, "known mask"),
        ("capacity", c_ssize_t),
    ]


class _Step(Structure):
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


def _linear(weight: Tensor, bias: Tensor | None = None) -> _Linear:
    return _Linear(weight.data_ptr(), None if bias is None else bias.data_ptr(), *weight.shape)


def _norm(norm: nn.LayerNorm) -> _Norm:
    return _Norm(norm.weight.data_ptr(), norm.bias.data_ptr(), norm.eps)


def _sublayer(kind: int, norm: nn.LayerNorm, into: nn.Linear, out: nn.Linear) -> _Sublayer:
    return _Sublayer(kind, _norm(norm), _linear(into.weight, into.bias), _linear(out.weight, out.bias))


def _layers(decoder: FameDecoder) -> list[FameLayer]:
    return cast(list[FameLayer], list(decoder.layers))


def _is_plain(weight: Tensor) -> bool:
    plain_type = type(weight) in (Tensor, nn.Parameter)
    return plain_type and weight.is_cpu and weight.dtype is torch.float32 and weight.is_contiguous()


def _is_stock(module: nn.Module) -> bool:
    """The kernel reads weights and calls no module, so it would miss a hook, an adapter or a subclass."""
    # torch lists a module's hooks only in these private fields.
    is_ours = type(module).__name__ in _OWN_MODULES
    is_changed = module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module)
    return (is_ours or type(module) in _TORCH_MODULES) and not (is_changed or module.training)


class CompiledStepper:
    """`modeling_hit.stepping.Stepper`, for the decoders that it `serves`. It leaves `cache` as it is."""

    @staticmethod
    def serves(decoder: FameDecoder, output: Tensor, batch: int) -> bool:
        return (
            outer_attention_backend(output.device).startswith("c-")
            and batch <= _MOST_ROWS
            and not torch.is_autocast_enabled("cpu")
            and all(map(_is_stock, decoder.modules()))
            and all(map(_is_plain, [output, *decoder.parameters()]))
            and all(layer.self_attn.form == "elementwise" for layer in _layers(decoder))
            and all(type(layer.ffn.activation) in _ACTIVATIONS for layer in _layers(decoder))
            and len(decoder.layers) > 0
        )

    def __init__(
        self,
        decoder: FameDecoder,
        output: Tensor,
        cache: EncoderDecoderCache,
        mask: Tensor | None,
        memory: Tensor,
        memory_mask: Tensor | None,
    ) -> None:
        self.decoder, self.output, self.backend = decoder, output, outer_attention_backend()
        batch, past = len(memory), cache.get_seq_length()
        self.masks = {
            kind: torch.ones(batch, length, dtype=torch.bool) if given is None else given.bool().contiguous()
            for kind, given, length in (
                (_SELF_ATTENTION, mask, past),
                (_CROSS_ATTENTION, memory_mask, memory.shape[1]),
            )
        }
        self.rows, self.positions = torch.arange(batch), self.masks[_SELF_ATTENTION].sum(1)
        # The keys and values of each sublayer. This keeps them alive: the C structures hold only addresses.
        self.known: dict[int, Tensor] = {}
        self.sublayers = self._describe_sublayers(cache)
        widest = max(one.into.outputs for one in self.sublayers)
        self.narrow, self.wide = output.new_empty(2, batch * widest)
        self.lanes = output.new_empty(widest * _LANES_PER_INPUT)
        first = _layers(decoder)[0]
        self.step = _Step(
            sublayers=addressof(self.sublayers),
            depth=len(self.sublayers),
            width=decoder.width,
            heads=first.self_attn.heads,
            branches=first.self_attn.branches,
            pre_norm=first.pre_norm,
            softmax=first.self_attn.outer_settings["activation"] == "softmax",
            outer_scale=first.self_attn.outer_settings["scale"],
            final_norm=_norm(decoder.final_norm) if isinstance(decoder.final_norm, nn.LayerNorm) else _Norm(),
            output=_linear(output),
            past=past,
            narrow=self.narrow.data_ptr(),
            wide=self.wide.data_ptr(),
            lanes=self.lanes.data_ptr(),
        )
        self._make_room()

    def _describe_sublayers(self, cache: EncoderDecoderCache) -> Array:
        sublayers: list[_Sublayer] = []

        def add_attention(kind: int, norm: nn.LayerNorm, fame: Fame, into: nn.Linear, source: Cache) -> None:
            known = source.layers[fame.index]
            self.known[len(sublayers)] = torch.stack([known.keys, known.values], 1).contiguous()
            sublayers.append(_sublayer(kind, norm, into, fame.out_proj))
            sublayers[-1].outer_share = float(fame.outer_share()) if fame.branches == 2 else 0

        for layer in _layers(self.decoder):
            own, ffn = layer.self_attn, layer.ffn
            add_attention(
                _SELF_ATTENTION, layer.self_attn_norm, own, own.qkv_proj, cache.self_attention_cache
            )
            if layer.cross:
                cross, norm = layer.cross_attn, layer.cross_attn_norm
                add_attention(_CROSS_ATTENTION, norm, cross, cross.q_proj, cache.cross_attention_cache)
            kind = _ACTIVATIONS[type(ffn.activation)]
            sublayers.append(_sublayer(kind, layer.ffn_norm, ffn.up_proj, ffn.down_proj))
        return (_Sublayer * len(sublayers))(*sublayers)

    def _make_room(self) -> None:
        own = self.masks[_SELF_ATTENTION] = pad(self.masks[_SELF_ATTENTION], (0, _SPARE_ROOM), value=True)
        for index, known in self.known.items():
            sublayer = self.sublayers[index]
            if sublayer.kind == _SELF_ATTENTION:
                self.known[index] = known.new_empty(*known.shape[:3], own.shape[1], known.shape[4])
                self.known[index][:, :, :, : self.step.past] = known
            sublayer.known, sublayer.capacity = self.known[index].data_ptr(), self.known[index].shape[3]
            sublayer.mask = self.masks[sublayer.kind].data_ptr()
        places, decoder = torch.arange(own.shape[1]), self.decoder
        self.position_table = (
            torch.stack(rotation(places[None], decoder.head_size), -2).flatten(0, 2)
            if decoder.rotary
            else sinusoids(places, decoder.width)
        ).float()
        longest = max(one.capacity for one in self.sublayers)
        self.scratch = torch.empty(torch.get_num_threads(), longest * _SCRATCH_PER_TOKEN, dtype=torch.float32)
        self.step.scratch, self.step.scratch_stride = self.scratch.data_ptr(), self.scratch.stride(0)

    def __call__(self, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        batch, now = len(self.rows), self.step
        if embeddings.shape != (batch, now.width):
            raise ModelInputError(
                f"Expected embeddings of shape {(batch, now.width)}, got {embeddings.shape}."
            )
        if now.past == self.masks[_SELF_ATTENTION].shape[1]:
            self._make_room()
        encoded = self.position_table.index_select(0, self.positions)
        hidden = embeddings.to("cpu", torch.float32, copy=True, memory_format=torch.contiguous_format)
        if self.decoder.rotary:
            now.rotation = encoded.data_ptr()
        else:
            hidden += encoded
        logits = hidden.new_empty(batch, len(self.output))
        now.batch, now.rows = batch, self.rows.data_ptr()
        now.hidden, now.logits = hidden.data_ptr(), logits.data_ptr()
        step(self.backend, len(self.scratch), addressof(now))
        now.past += 1
        self.positions += 1
        return hidden, logits

    def keep(self, rows: Tensor) -> None:
        self.rows, self.positions = self.rows[rows], self.positions[rows]
