"""Encoder and decoder stacks of FAME layers, for HIT and PARADOX alike."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn
from transformers.activations import ACT2FN
from transformers.cache_utils import DynamicCache, EncoderDecoderCache
from transformers.modeling_outputs import Seq2SeqLMOutput

from modeling_hit.configuration_fame import FameConfig
from modeling_hit.dropout import dropout
from modeling_hit.fame import FameCrossAttention, FameSelfAttention
from modeling_hit.layout import Layout, Sight
from modeling_hit.positions import Rotation, rotation, sinusoids

# Newer versions of transformers call this field `cache`.
CACHE_FIELD = "cache" if "cache" in Seq2SeqLMOutput.__dataclass_fields__ else "past_key_values"


def decoder_cache(use_cache: bool, *given: Any) -> EncoderDecoderCache | None:
    """The cache that came under any of its names, or a new one if none came and one is wanted."""
    cache = next((cache for cache in given if cache is not None), None)
    if cache is None:
        return EncoderDecoderCache(DynamicCache(), DynamicCache()) if use_cache else None
    if not isinstance(cache, EncoderDecoderCache) or not isinstance(cache.self_attention_cache, DynamicCache):
        raise ValueError("FAME decodes with the default cache: an EncoderDecoderCache of two DynamicCaches.")
    return cache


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

    def _add(self, sublayer: Callable[..., Tensor], norm: nn.Module, hidden: Tensor, *context: Any) -> Tensor:
        update = sublayer(norm(hidden) if self.pre_norm else hidden, *context)
        hidden = hidden + dropout(update, self.dropout, self.training)
        return hidden if self.pre_norm else norm(hidden)

    def forward(
        self,
        hidden: Tensor,
        sight: Sight,
        turn: Rotation | None,
        memory: Tensor | None = None,
        memory_sight: Sight | None = None,
        cache: EncoderDecoderCache | None = None,
    ) -> Tensor:
        own_cache = None if cache is None else cache.self_attention_cache
        hidden = self._add(self.self_attn, self.self_attn_norm, hidden, sight, turn, own_cache)
        if self.cross:
            hidden = self._add(self.cross_attn, self.cross_attn_norm, hidden, memory, memory_sight, cache)
        return self._add(self.ffn, self.ffn_norm, hidden)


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

    def _run(self, hidden: Tensor, sight: Sight, states: list[Tensor] | None, *context: Any) -> Tensor:
        layout = sight.queries
        positions = sight.keys.positions(hidden.device)[:, sight.keys.length - layout.length :]
        turn = rotation(positions, self.head_size) if self.rotary else None
        if not self.rotary:
            waves = sinusoids(positions, self.width).to(hidden.dtype)
            hidden = hidden + layout.pack(waves.expand(layout.batch, -1, -1))
        hidden = dropout(hidden, self.dropout, self.training)
        for layer in self.layers:
            if states is not None:
                states.append(layout.pad(hidden))
            hidden = layer(hidden, sight, turn, *context)
        hidden = self.final_norm(hidden)
        if states is not None:
            states.append(layout.pad(hidden))
        return hidden


class FameEncoder(FameStack):
    def forward(self, hidden: Tensor, layout: Layout, states: list[Tensor] | None = None) -> Tensor:
        """[tokens, width] in and out. `states`, if given, gets the padded input and each layer's output."""
        return self._run(hidden, Sight(layout, layout, hidden.device), states)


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
    ) -> Tensor:
        """[batch, new tokens, width] in and out. `mask` covers the cached tokens and the new ones."""
        batch, length, _ = embeddings.shape
        if len(memory) != batch:
            raise ValueError(f"The encoder got {len(memory)} rows, but the decoder got {batch}.")
        past = 0 if cache is None else cache.get_seq_length()
        seen = Layout(batch, past + length, mask)
        new = Layout(batch, length, None if seen.mask is None else seen.mask[:, past:]) if past else seen
        sight = Sight(new, seen, embeddings.device, causal=True)
        memory_sight = Sight(new, Layout(batch, memory.shape[1], memory_mask), embeddings.device)
        return new.pad(self._run(new.pack(embeddings), sight, states, memory, memory_sight, cache))
