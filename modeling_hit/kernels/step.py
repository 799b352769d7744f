"""Runs a whole decoding step in C. Between torch's operators, a small decoder spends half its time."""

from ctypes import Array, addressof

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers.cache_utils import Cache, EncoderDecoderCache

from modeling_hit.errors import ModelInputError
from modeling_hit.fame import Fame, rotation, sinusoids
from modeling_hit.kernels._outer_cpu import step
from modeling_hit.kernels.sublayers import (
    CROSS_ATTENTION,
    SELF_ATTENTION,
    Sublayer,
    can_run,
    describe_attention,
    describe_feed_forward,
    describe_linear,
    describe_stack,
    layers_of,
)
from modeling_hit.layers import FameDecoder
from modeling_hit.outer_attention import outer_attention_backend

_MOST_ROWS = 256  # from here on BLAS is as quick
_SPARE_ROOM = 48  # tokens by which the store of keys and values grows
_SCRATCH_PER_TOKEN = 3 * 16  # floats, in the widest vectors
_LANES_PER_INPUT = 2 * 16


class CompiledStepper:
    """`modeling_hit.stepping.Stepper`, for the decoders that it `serves`. It leaves `cache` as it is."""

    @staticmethod
    def serves(decoder: FameDecoder, output: Tensor, batch: int) -> bool:
        return batch <= _MOST_ROWS and can_run(decoder, output)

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
                (SELF_ATTENTION, mask, past),
                (CROSS_ATTENTION, memory_mask, memory.shape[1]),
            )
        }
        self.rows, self.positions = torch.arange(batch), self.masks[SELF_ATTENTION].sum(1)
        # The keys and values of each sublayer. This keeps them alive: the C structures hold only addresses.
        self.known: dict[int, Tensor] = {}
        self.sublayers = self._describe_sublayers(cache)
        widest = max(one.into.outputs for one in self.sublayers)
        self.narrow, self.wide = output.new_empty(2, batch * widest)
        self.lanes = output.new_empty(widest * _LANES_PER_INPUT)
        self.step = describe_stack(
            decoder,
            self.sublayers,
            output=describe_linear(output),
            past=past,
            narrow=self.narrow.data_ptr(),
            wide=self.wide.data_ptr(),
            lanes=self.lanes.data_ptr(),
        )
        self._make_room()

    def _describe_sublayers(self, cache: EncoderDecoderCache) -> Array:
        sublayers: list[Sublayer] = []

        def add_attention(kind: int, norm: nn.LayerNorm, fame: Fame, into: nn.Linear, source: Cache) -> None:
            known = source.layers[fame.index]
            self.known[len(sublayers)] = torch.stack([known.keys, known.values], 1).contiguous()
            sublayers.append(describe_attention(kind, norm, fame, into))

        for layer in layers_of(self.decoder):
            own = layer.self_attn
            add_attention(SELF_ATTENTION, layer.self_attn_norm, own, own.qkv_proj, cache.self_attention_cache)
            if layer.cross:
                cross, norm = layer.cross_attn, layer.cross_attn_norm
                add_attention(CROSS_ATTENTION, norm, cross, cross.q_proj, cache.cross_attention_cache)
            sublayers.append(describe_feed_forward(layer))
        return (Sublayer * len(sublayers))(*sublayers)

    def _make_room(self) -> None:
        own = self.masks[SELF_ATTENTION] = pad(self.masks[SELF_ATTENTION], (0, _SPARE_ROOM), value=True)
        for index, known in self.known.items():
            sublayer = self.sublayers[index]
            if sublayer.kind == SELF_ATTENTION:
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
        if now.past == self.masks[SELF_ATTENTION].shape[1]:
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
