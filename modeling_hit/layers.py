"""The layers that HIT and PARADOX share: encoder and decoder stacks of FAME, and the copy mechanism."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.functional import pad
from transformers.activations import ACT2FN
from transformers.cache_utils import Cache, DynamicCache, EncoderDecoderCache
from transformers.modeling_outputs import Seq2SeqLMOutput

from modeling_hit.configuration_fame import FameConfig
from modeling_hit.errors import ModelInputError
from modeling_hit.fame import (
    AttentionMask,
    FameCrossAttention,
    FameSelfAttention,
    Rotation,
    rotation,
    sinusoids,
)
from modeling_hit.layout import Layout

try:
    from modeling_hit.kernels.encode import compiled_encoding
except ImportError:  # No compiler, or remote code on a machine without the package.
    compiled_encoding = None  # type: ignore[assignment]

_LEVELS = 2**16  # the values of one 16-bit draw, four of which come from each random int64


def dropout(hidden: Tensor, rate: float, training: bool) -> Tensor:
    """As torch's, but cheaper on a CPU, where a random number for each element costs as much as a layer."""
    if not training or not rate:
        return hidden
    if hidden.device.type != "cpu" or torch.compiler.is_compiling():
        return functional.dropout(hidden, rate)
    count = hidden.numel()
    draws = torch.empty((count + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.int16)[:count].view(hidden.shape) >= int(rate * _LEVELS) - _LEVELS // 2
    return hidden * kept.view(torch.uint8).to(hidden.dtype).div_(1 - rate)


# Newer versions of transformers call this field `cache`.
CACHE_FIELD = "cache" if "cache" in Seq2SeqLMOutput.__dataclass_fields__ else "past_key_values"


def decoder_cache(use_cache: bool, *given: Cache | None) -> EncoderDecoderCache | None:
    """The cache that came under any of its names, or a new one if none came and one is wanted."""
    cache = next((cache for cache in given if cache is not None), None)
    if cache is None:
        return EncoderDecoderCache(DynamicCache(), DynamicCache()) if use_cache else None
    if not isinstance(cache, EncoderDecoderCache) or not isinstance(cache.self_attention_cache, DynamicCache):
        raise ModelInputError(
            "FAME decodes with the default cache: an EncoderDecoderCache of two DynamicCaches."
        )
    return cache


def list_if(asked: bool | None, default: bool) -> list[Tensor] | None:
    """A list for the stacks to fill, if an `output_...` argument or else the config asks for one."""
    return [] if (default if asked is None else asked) else None


def tuple_or_none(tensors: list[Tensor] | None) -> tuple[Tensor, ...] | None:
    return tuple(tensors) if tensors else None


class FeedForward(nn.Module):
    def __init__(self, config: FameConfig, width: int, inner: int) -> None:
        super().__init__()
        self.gated, self.dropout = config.gated_ffn, config.activation_dropout
        self.activation = ACT2FN[config.activation_function]
        self.up_proj = nn.Linear(width, 2 * inner if self.gated else inner)
        self.down_proj = nn.Linear(inner, width)

    def forward(self, hidden: Tensor) -> Tensor:
        hidden = self.up_proj(hidden)
        if self.gated:
            gate, hidden = hidden.chunk(2, dim=-1)
            hidden = self.activation(gate) * hidden
        else:
            hidden = self.activation(hidden)
        return self.down_proj(dropout(hidden, self.dropout, self.training))


class FameLayer(nn.Module):
    """An encoder or decoder layer. `inner` is the feed-forward width, and `cross` adds cross-attention."""

    def __init__(
        self, config: FameConfig, width: int, heads: int, inner: int, index: int, cross: bool
    ) -> None:
        super().__init__()
        self.pre_norm, self.dropout, self.cross = config.pre_norm, config.dropout, cross
        self.self_attn = FameSelfAttention(config, width, heads, index)
        self.self_attn_norm = nn.LayerNorm(width)
        if cross:
            self.cross_attn = FameCrossAttention(config, width, heads, index)
            self.cross_attn_norm = nn.LayerNorm(width)
        self.ffn = FeedForward(config, width, inner)
        self.ffn_norm = nn.LayerNorm(width)

    def _residual(
        self, sublayer: Callable[..., Tensor], norm: nn.Module, hidden: Tensor, *context: Any
    ) -> Tensor:
        update = sublayer(norm(hidden) if self.pre_norm else hidden, *context)
        hidden = hidden + dropout(update, self.dropout, self.training)
        return hidden if self.pre_norm else norm(hidden)

    def forward(
        self,
        hidden: Tensor,
        mask: AttentionMask,
        angles: Rotation | None,
        attentions: list[Tensor] | None = None,
        memory: Tensor | None = None,
        cross_mask: AttentionMask | None = None,
        cache: EncoderDecoderCache | None = None,
        cross_attentions: list[Tensor] | None = None,
    ) -> Tensor:
        own_cache = None if cache is None else cache.self_attention_cache
        hidden = self._residual(
            self.self_attn, self.self_attn_norm, hidden, mask, angles, own_cache, attentions
        )
        if self.cross:
            hidden = self._residual(
                self.cross_attn, self.cross_attn_norm, hidden, memory, cross_mask, cache, cross_attentions
            )
        return self._residual(self.ffn, self.ffn_norm, hidden)


class FameStack(nn.Module):
    """Adds positions to packed embeddings of about unit scale, and runs the layers on them."""

    def __init__(
        self, config: FameConfig, width: int, depth: int, heads: int, inner: int, cross_layers: int = 0
    ) -> None:
        super().__init__()
        self.width, self.head_size, self.dropout = width, width // heads, config.dropout
        self.rotary = config.position_encoding == "rotary"
        self.layers = nn.ModuleList(
            FameLayer(config, width, heads, inner, index, cross=index >= depth - cross_layers)
            for index in range(depth)
        )
        self.final_norm = nn.LayerNorm(width) if config.pre_norm else nn.Identity()

    def _run(self, hidden: Tensor, mask: AttentionMask, states: list[Tensor] | None, *context: Any) -> Tensor:
        """`context` is the arguments of `FameLayer.forward` from `attentions` on."""
        layout = mask.queries
        positions = mask.keys.positions(hidden.device)[:, mask.keys.length - layout.length :]
        angles = rotation(positions, self.head_size) if self.rotary else None
        if not self.rotary:
            waves = sinusoids(positions, self.width).to(hidden.dtype)
            hidden = hidden + layout.pack(waves.expand(layout.batch, -1, -1))
        hidden = dropout(hidden, self.dropout, self.training)
        for layer in self.layers:
            if states is not None:
                states.append(layout.pad(hidden))
            hidden = layer(hidden, mask, angles, *context)
        hidden = self.final_norm(hidden)
        if states is not None:
            states.append(layout.pad(hidden))
        return hidden


class FameEncoder(FameStack):
    def forward(
        self,
        hidden: Tensor,
        layout: Layout,
        states: list[Tensor] | None = None,
        attentions: list[Tensor] | None = None,
    ) -> Tensor:
        """[tokens, width] in and out. Lists given as `states` and `attentions` are filled with what
        `output_hidden_states` and `output_attentions` return.
        """
        is_plain = compiled_encoding is not None and states is None and attentions is None
        if is_plain and (encoded := compiled_encoding(self, hidden, layout)) is not None:
            return encoded
        return self._run(hidden, AttentionMask(layout, layout, hidden.device), states, attentions)


class FameDecoder(FameStack):
    def __init__(self, config: FameConfig) -> None:
        depth, heads, inner = config.decoder_layers, config.decoder_attention_heads, config.decoder_ffn_dim
        super().__init__(config, config.d_model, depth, heads, inner, config.cross_attention_layers or depth)

    def forward(
        self,
        embeddings: Tensor,
        mask: Tensor | None,
        memory: Tensor,
        memory_mask: Tensor | None,
        cache: EncoderDecoderCache | None = None,
        states: list[Tensor] | None = None,
        attentions: list[Tensor] | None = None,
        cross_attentions: list[Tensor] | None = None,
    ) -> Tensor:
        """[batch, new tokens, width] in and out. `memory` is the encoder's last hidden state.

        `mask` covers the cached tokens and the new ones. The three lists are filled as in `FameEncoder`.
        """
        batch, length, _ = embeddings.shape
        if len(memory) != batch:
            raise ModelInputError(f"The encoder got {len(memory)} rows, but the decoder got {batch}.")
        past = 0 if cache is None else cache.get_seq_length()
        seen = Layout(batch, past + length, mask)
        new = Layout(batch, length, None if seen.mask is None else seen.mask[:, past:]) if past else seen
        self_mask = AttentionMask(new, seen, embeddings.device, causal=True)
        cross_mask = AttentionMask(new, Layout(batch, memory.shape[1], memory_mask), embeddings.device)
        context = attentions, memory, cross_mask, cache, cross_attentions
        return new.pad(self._run(new.pack(embeddings), self_mask, states, *context))


_POINTER_WIDTH = 32


class Pointer(nn.Module):
    """A copy mechanism. Each position of the source gets a score, in one softmax with the vocabulary.

    A position scores higher if the token before it is the one just written, so that phrases are copied whole.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.q_proj = nn.Linear(width, _POINTER_WIDTH + 1)
        self.k_proj = nn.Linear(width, _POINTER_WIDTH)

    def forward(
        self,
        logits: Tensor,
        hidden: Tensor,
        last_ids: Tensor,
        memory: Tensor,
        ids: Tensor,
        mask: Tensor | None,
    ) -> Tensor:
        """`logits` [B, N, V] with the copy scores added.

        The decoder gave `hidden` for `last_ids` [B, N]. `memory`, `ids` and `mask` [B, M] are the source's.
        """
        queries, phrase_bonus = self.q_proj(hidden).split(_POINTER_WIDTH, dim=-1)
        real = torch.ones_like(ids, dtype=torch.bool) if mask is None else mask.bool()
        ids_before = pad(ids.masked_fill(~real, -1), (1, -1), value=-1)
        continues = last_ids[:, :, None] == ids_before[:, None, :]  # [B, N, M]
        scores = queries @ self.k_proj(memory).mT * _POINTER_WIDTH**-0.5 + continues * (phrase_bonus + 2)

        # The odds of a token that occurs several times are summed at one of its positions. It does not matter
        # which, so a plain scatter picks it: Apple's MPS lacks scatter_reduce for int64.
        log_odds = scores - logits.gather(2, ids[:, None, :].expand_as(scores))
        positions = torch.arange(ids.shape[1], dtype=torch.int32, device=ids.device).expand_as(ids)
        by_token = positions.new_empty(len(ids), logits.shape[-1])
        chosen = by_token.scatter_(1, ids, positions).gather(1, ids).long()
        own_odds = log_odds.float().clamp(-60, 60).exp() * real[:, None, :]
        odds = torch.zeros_like(own_odds).scatter_add(2, chosen[:, None, :].expand_as(scores), own_odds)
        return logits.scatter_add(2, ids[:, None, :].expand_as(scores), odds.log1p().to(logits.dtype))
