"""FAME, the attention of HIT and PARADOX, with its positions and masks.

FAME (fused attention mechanism; HIT, Eq. 4.1) is a learned mix of two branches: ordinary dot-product
attention, and the outer-product attention of `outer_attention.py`. Positions are computed as they are needed,
so they have no length limit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, scaled_dot_product_attention
from transformers.cache_utils import Cache, EncoderDecoderCache

from modeling_hit.configuration_fame import FameConfig
from modeling_hit.layout import Layout, is_exporting
from modeling_hit.outer_attention import outer_attention

Rotation = tuple[Tensor, Tensor]  # the cosines and signed sines of rotary position embeddings


def _angles(positions: Tensor, width: int) -> Tensor:
    steps = torch.arange(0, width, 2, device=positions.device, dtype=torch.float32)
    return positions[..., None] * 10_000.0 ** (steps / -width)  # [..., width / 2]


def sinusoids(positions: Tensor, width: int) -> Tensor:
    angles = _angles(positions, width)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)[..., :width]


def rotation(positions: Tensor, head_size: int) -> Rotation:
    angles = _angles(positions, head_size)[:, :, None]  # [batch or 1, length, 1, head_size / 2]
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([cos, cos], dim=-1), torch.cat([-sin, sin], dim=-1)


def rotate(heads: Tensor, by: Rotation) -> Tensor:
    """Rotate each pair of channels of [batch, length, heads, head_size] by its position's angle."""
    cos, sin = by
    low, high = heads.chunk(2, dim=-1)
    return torch.addcmul(heads * cos, torch.cat([high, low], dim=-1), sin).to(heads.dtype)


@dataclass
class AttentionMask:
    """Which keys each query may attend to. Under a causal mask the queries are the last of the keys."""

    queries: Layout
    keys: Layout
    device: torch.device
    causal: bool = False

    @cached_property
    def for_sdpa(self) -> tuple[Tensor | None, bool]:
        """`attn_mask` and `is_causal` for `scaled_dot_product_attention`."""
        queries, keys = self.queries.length, self.keys.length
        mask = None if self.keys.mask is None else self.keys.mask[:, None, None, :]
        if not self.causal or queries == 1:
            return mask, False
        if mask is None and queries == keys:
            return None, True
        return self._not_future() if mask is None else mask & self._not_future(), False

    def visible(self) -> Tensor:
        """The whole mask, [batch, 1, queries, keys]. A query that is padding sees no key."""
        real_queries, real_keys = (
            side.pad(torch.ones(side.token_count, dtype=torch.bool, device=self.device))
            for side in (self.queries, self.keys)
        )
        both = real_queries[:, None, :, None] & real_keys[:, None, None, :]
        return both & self._not_future() if self.causal else both

    def _not_future(self) -> Tensor:
        queries, keys = self.queries.length, self.keys.length
        return torch.ones(queries, keys, dtype=torch.bool, device=self.device).tril_(keys - queries)


def _dot_product_attention(
    query: Tensor, key: Tensor, value: Tensor, mask: AttentionMask, dropout: float
) -> Tensor:
    attn_mask, is_causal = mask.for_sdpa
    if is_exporting() and attn_mask is not None and not dropout:  # torch's operator asks about the sizes
        bias = (~attn_mask).to(query.dtype) * torch.finfo(query.dtype).min
        return (query @ key.transpose(2, 3) * int(query.shape[3]) ** -0.5 + bias).softmax(-1) @ value
    if query.is_cpu and query.requires_grad and query.dtype == torch.bfloat16:
        with torch.autocast("cpu", enabled=False):  # torch's backward pass is three times slower in bf16
            return _dot_product_attention(query.float(), key.float(), value.float(), mask, dropout).bfloat16()
    return scaled_dot_product_attention(query, key, value, attn_mask, dropout, is_causal)


class Fame(nn.Module):
    """Each branch has its own queries, keys and values. Inputs and outputs are packed: [tokens, width].

    A cache holds the two branches side by side as twice the heads, so stock caches and beams work.
    `index` is the layer's place in that cache, which transformers calls `layer_idx`.
    """

    def __init__(self, config: FameConfig, width: int, heads: int, index: int) -> None:
        super().__init__()
        self.heads, self.head_size, self.index = heads, width // heads, index
        self.branches = 2 if config.use_outer_attention else 1
        self.dropout = config.attention_dropout
        self.form = config.outer_form
        self.outer_settings: dict[str, Any] = {
            "form": config.outer_form,
            "activation": config.outer_activation,
            "scale": self.head_size**-0.5 if config.scale_outer else 1.0,
        }
        self.out_proj = nn.Linear(width, width)
        if config.use_outer_attention:
            self.branch_logits = nn.Parameter(torch.zeros(2))
            if self.form == "outer":
                self.outer_proj = nn.Linear(self.head_size**2, self.head_size, bias=False)

    def outer_share(self) -> Tensor:
        """The weight of the outer-product branch in the mix, from 0 to 1."""
        return self.branch_logits.softmax(0)[1]

    def _split(self, projected: Tensor, layout: Layout) -> Sequence[Tensor]:
        """Cut a fused projection into its queries, keys or values, each [batch, length, heads, head_size]."""
        parts = projected.shape[-1] // (self.heads * self.head_size)
        return (
            layout.pad(projected)
            .view(layout.batch, layout.length, parts, self.heads, self.head_size)
            .unbind(2)
        )

    def _update_cache(
        self, cache: Cache, keys: Sequence[Tensor], values: Sequence[Tensor]
    ) -> Sequence[Tensor]:
        return cache.update(torch.cat(list(keys), 1), torch.cat(list(values), 1), self.index)

    def _attend(
        self,
        queries: Sequence[Tensor],
        keys: Sequence[Tensor],
        values: Sequence[Tensor],
        mask: AttentionMask,
        attentions: list[Tensor] | None,
    ) -> Tensor:
        """Each sequence has one [batch, heads, length, head_size] for each branch."""
        if attentions is not None:
            attentions.append(self._attention_weights(queries, keys, mask))
        dropout = self.dropout if self.training else 0.0
        mixed = _dot_product_attention(queries[0], keys[0], values[0], mask, dropout).transpose(1, 2)
        if self.branches == 2:
            masks = mask.keys.mask, mask.queries.mask
            outer = outer_attention(
                queries[1], keys[1], values[1], *masks, causal=mask.causal, **self.outer_settings
            ).transpose(1, 2)
            if self.form == "outer":
                outer = self.outer_proj(outer)
            mixed = torch.lerp(mixed, outer.to(mixed.dtype), self.outer_share().to(mixed.dtype))
        return self.out_proj(mask.queries.pack(mixed.flatten(2)))

    @torch.no_grad()
    def _attention_weights(
        self, queries: Sequence[Tensor], keys: Sequence[Tensor], mask: AttentionMask
    ) -> Tensor:
        """What `output_attentions` returns: [batch, heads, queries, keys], with rows that sum to 1.

        The branches are mixed as their outputs are. The outer-product branch has a weight for each channel,
        and gives their mean; those of tanh count by their size. Rows of padding are 0.
        """
        visible = mask.visible()

        def softmax(scores: Tensor) -> Tensor:
            return scores.masked_fill(~visible, torch.finfo(scores.dtype).min).softmax(-1) * visible

        weights = softmax(queries[0].float() @ keys[0].float().mT * self.head_size**-0.5)
        if self.branches == 1:
            return weights
        outer, is_softmax = torch.zeros_like(weights), self.outer_settings["activation"] == "softmax"
        for query, key in zip(queries[1].float().unbind(-1), keys[1].float().unbind(-1), strict=True):
            scores = query[..., :, None] * key[..., None, :] * self.outer_settings["scale"]
            outer += softmax(scores) if is_softmax else scores.tanh().abs() * visible
        return torch.lerp(weights.float(), normalize(outer.float(), p=1, dim=-1), self.outer_share().float())


class FameSelfAttention(Fame):
    def __init__(self, config: FameConfig, width: int, heads: int, index: int = 0) -> None:
        super().__init__(config, width, heads, index)
        self.qkv_proj = nn.Linear(width, 3 * self.branches * width)

    def forward(
        self,
        hidden: Tensor,
        mask: AttentionMask,
        rotation: Rotation | None = None,
        cache: Cache | None = None,
        attentions: list[Tensor] | None = None,
    ) -> Tensor:
        count, parts = self.branches, self._project(hidden, mask, rotation)
        keys: Sequence[Tensor] = parts[count : 2 * count]
        values: Sequence[Tensor] = parts[2 * count :]
        if cache is not None:
            keys, values = (joined.chunk(count, 1) for joined in self._update_cache(cache, keys, values))
        return self._attend(parts[:count], keys, values, mask, attentions)

    def _project(self, hidden: Tensor, mask: AttentionMask, rotation: Rotation | None) -> list[Tensor]:
        """The branches' queries, then keys, then values: [batch, heads, length, head_size] each."""
        count = self.branches
        parts = list(self._split(self.qkv_proj(hidden), mask.queries))
        # RoPE works on pairs of channels. The outer branch scores each channel alone, so it is not rotated.
        if rotation is not None:
            parts[0], parts[count] = rotate(parts[0], rotation), rotate(parts[count], rotation)
        return [part.transpose(1, 2) for part in parts]


class FameCrossAttention(Fame):
    def __init__(self, config: FameConfig, width: int, heads: int, index: int = 0) -> None:
        super().__init__(config, width, heads, index)
        self.q_proj = nn.Linear(width, self.branches * width)
        self.kv_proj = nn.Linear(width, 2 * self.branches * width)

    def forward(
        self,
        hidden: Tensor,
        memory: Tensor,
        mask: AttentionMask,
        cache: EncoderDecoderCache | None = None,
        attentions: list[Tensor] | None = None,
    ) -> Tensor:
        """`memory` is the encoder's output, padded. With a cache it is projected only once."""
        count = self.branches
        queries = [part.transpose(1, 2) for part in self._split(self.q_proj(hidden), mask.queries)]
        keys: Sequence[Tensor]
        values: Sequence[Tensor]
        if cache is not None and cache.is_updated.get(self.index):
            cached = cache.cross_attention_cache.layers[self.index]
            keys, values = cached.keys.chunk(count, 1), cached.values.chunk(count, 1)
        else:
            projected = self.kv_proj(mask.keys.pack(memory))
            parts = [part.transpose(1, 2) for part in self._split(projected, mask.keys)]
            keys, values = parts[:count], parts[count:]
            if cache is not None:
                self._update_cache(cache.cross_attention_cache, keys, values)
                cache.is_updated[self.index] = True
        return self._attend(queries, keys, values, mask, attentions)
