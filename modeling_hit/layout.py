"""Where a batch's tokens lie, so that layers can work on them without their padding."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor


class Layout:
    """Moves features between padded form, [batch, length, ...], and packed form, [tokens, ...]."""

    def __init__(self, batch: int, length: int, mask: Tensor | None = None) -> None:
        if mask is not None and mask.shape != (batch, length):
            raise ValueError(f"The attention mask has shape {tuple(mask.shape)}, not {(batch, length)}.")
        self.batch, self.length = batch, length
        self.mask = None if mask is None or mask.all() else mask.bool()
        self._slots = None if self.mask is None else self.mask.flatten().nonzero().squeeze(1)

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self._slots is None else flat.index_select(0, self._slots)

    def pad(self, packed: Tensor) -> Tensor:
        if self._slots is not None:
            zeros = packed.new_zeros(self.batch * self.length, *packed.shape[1:])
            packed = zeros.index_copy_(0, self._slots, packed)
        return packed.view(self.batch, self.length, *packed.shape[1:])

    def positions(self, device: torch.device) -> Tensor:
        """Each token's place among the real tokens of its row: [batch or 1, length]."""
        if self.mask is None:
            return torch.arange(self.length, device=device)[None]
        return (self.mask.cumsum(1) - 1).clamp_(min=0)


@dataclass
class Sight:
    """Which keys each query sees. The queries of a causal sight are the last of its keys."""

    queries: Layout
    keys: Layout
    device: torch.device
    causal: bool = False

    @cached_property
    def dot_product_mask(self) -> tuple[Tensor | None, bool]:
        """`attn_mask` and `is_causal` for `scaled_dot_product_attention`."""
        queries, keys = self.queries.length, self.keys.length
        mask = None if self.keys.mask is None else self.keys.mask[:, None, None, :]
        if not self.causal or queries == 1:
            return mask, False
        if mask is None and queries == keys:
            return None, True
        earlier = torch.ones(queries, keys, dtype=torch.bool, device=self.device).tril_(keys - queries)
        return earlier if mask is None else mask & earlier, False
