"""Decoding one token at a time, where the bookkeeping of the general path costs more than the sums."""

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers.cache_utils import Cache, EncoderDecoderCache

from modeling_hit.fame import Fame
from modeling_hit.layers import FameDecoder
from modeling_hit.outer_attention import outer_attention
from modeling_hit.positions import Rotation, rotate, rotation, sinusoids

_SPARE_ROOM = 48  # tokens by which the store of keys and values grows


class _Attention:
    """One FAME module with its keys and values: [batch, key or value, branch, heads, tokens, head_size]."""

    def __init__(self, fame: Fame, cache: Cache) -> None:
        self.fame, known = fame, cache.layers[fame.index]
        self.known = torch.stack([known.keys, known.values], 1).unflatten(2, (fame.branches, fame.heads))
        self.shape = (fame.branches, fame.heads, 1, fame.head_size)
        self.outer_share = fame.outer_share() if fame.branches == 2 else None

    def to_memory(self, hidden: Tensor, mask: Tensor | None) -> Tensor:
        return self._attend(self.fame.q_proj(hidden).view(-1, *self.shape), self.known, mask)

    def to_self(self, hidden: Tensor, mask: Tensor | None, past: int, turn: Rotation | None) -> Tensor:
        new = self.fame.qkv_proj(hidden).view(-1, 3, *self.shape)
        if turn is not None:
            new[:, :2, 0, :, 0] = rotate(new[:, :2, 0, :, 0], turn)
        if past == self.known.shape[4]:
            self.known = pad(self.known, (0, 0, 0, _SPARE_ROOM))
        self.known.narrow(4, past, 1).copy_(new.narrow(1, 1, 2))
        return self._attend(new.select(1, 0), self.known.narrow(4, 0, past + 1), mask)

    def _attend(self, new_queries: Tensor, known: Tensor, mask: Tensor | None) -> Tensor:
        fame, queries, parts = self.fame, new_queries.unbind(1), known.flatten(1, 2).unbind(1)
        keys, values = parts[: fame.branches], parts[fame.branches :]
        visible = None if mask is None else mask[:, None, None]
        mixed = scaled_dot_product_attention(queries[0], keys[0], values[0], visible)
        if self.outer_share is not None:
            outer = outer_attention(queries[1], keys[1], values[1], mask, **fame.outer_settings)
            mixed = fame.mix(mixed, outer, self.outer_share)
        return fame.out_proj(mixed.flatten(1))


class DecoderStepper:
    """Goes on from where a decoder in evaluation mode left `cache`, and leaves that cache as it is."""

    def __init__(
        self,
        decoder: FameDecoder,
        cache: EncoderDecoderCache,
        mask: Tensor | None,
        memory_mask: Tensor | None,
    ) -> None:
        self.decoder, self.past = decoder, cache.get_seq_length()
        self.mask, self.memory_mask = (
            None if rows is None or rows.all() else rows.bool() for rows in (mask, memory_mask)
        )
        self.layers = [
            (
                layer,
                _Attention(layer.self_attn, cache.self_attention_cache),
                _Attention(layer.cross_attn, cache.cross_attention_cache) if layer.cross else None,
            )
            for layer in decoder.layers
        ]

    def __call__(self, hidden: Tensor) -> Tensor:
        """The decoder's output for one more embedding in each row: [batch, width] in and out."""
        decoder = self.decoder
        if self.mask is None:
            positions = torch.full((1, 1), self.past, device=hidden.device)
        else:
            positions, self.mask = self.mask.sum(1, keepdim=True), pad(self.mask, (0, 1), value=True)
        turn = rotation(positions, decoder.head_size) if decoder.rotary else None
        if not decoder.rotary:
            hidden = hidden + sinusoids(positions[:, 0], decoder.width).to(hidden.dtype)
        for layer, own, cross in self.layers:
            hidden = layer.add(own.to_self, layer.self_attn_norm, hidden, self.mask, self.past, turn)
            if cross is not None:
                hidden = layer.add(cross.to_memory, layer.cross_attn_norm, hidden, self.memory_mask)
            hidden = layer.add(layer.ffn, layer.ffn_norm, hidden)
        self.past += 1
        return decoder.final_norm(hidden)

    def keep(self, rows: Tensor) -> None:
        """Drop all other rows from the batch."""
        self.mask, self.memory_mask = (
            None if mask is None else mask[rows] for mask in (self.mask, self.memory_mask)
        )
        for _, *attentions in self.layers:
            for attention in filter(None, attentions):
                attention.known = attention.known.index_select(0, rows)
