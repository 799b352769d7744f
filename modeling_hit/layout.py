"""How tokens are arranged for the layers: packed without their padding, and cut into windows."""

from itertools import pairwise

import torch
from torch import Tensor

from modeling_hit.errors import ModelInputError


class Layout:
    """Moves tensors between padded form, [batch, length, ...], and packed form, [real tokens, ...].

    All layers but attention itself work on the packed form, so they spend no time on padding. `mask` is the
    attention mask, or None where there is no padding.
    """

    def __init__(self, batch: int, length: int, mask: Tensor | None = None) -> None:
        if mask is not None and mask.shape != (batch, length):
            raise ModelInputError(f"The attention mask has shape {tuple(mask.shape)}, not {(batch, length)}.")
        self.batch, self.length = batch, length
        self.mask = None if mask is None or mask.all() else mask.bool()
        self._slots = None if self.mask is None else self.mask.flatten().nonzero().squeeze(1)
        self.token_count = batch * length if self._slots is None else len(self._slots)

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self._slots is None else flat.index_select(0, self._slots)

    def pad(self, packed: Tensor) -> Tensor:
        if self._slots is not None:
            zeros = packed.new_zeros(self.batch * self.length, *packed.shape[1:])
            packed = zeros.index_copy_(0, self._slots, packed)
        return packed.view(self.batch, self.length, *packed.shape[1:])

    def positions(self, device: torch.device) -> Tensor:
        """Position ids: each token's index among the real tokens of its row: [batch or 1, length]."""
        if self.mask is None:
            return torch.arange(self.length, device=device)[None]
        return (self.mask.cumsum(1) - 1).clamp_(min=0)


class Windows:
    """Sliding windows over rows that are longer than the model's context.

    They overlap by a quarter. Each token takes its result from the window where it has the most context.

    Attributes:
        layout: The windows, as the rows of a batch.
        tokens: For each packed token of the windows, its index among the packed tokens of the texts.
        chosen: For each packed token of the texts, its index among the packed tokens of the windows.
    """

    def __init__(self, lengths: list[int], size: int, device: torch.device) -> None:
        starts, sizes = [], []
        chosen: list[int] = []
        text_start = packed = 0
        for length in filter(None, lengths):
            width = min(length, size)
            own = [*range(0, length - width, size - size // 4), length - width]
            # One window hands over to the next in the middle of their overlap.
            cuts = [
                0,
                *((left + width + right) // 2 for left, right in pairwise(own)),
                length,
            ]
            for start, first, end in zip(own, cuts, cuts[1:], strict=False):
                starts.append(text_start + start)
                sizes.append(width)
                chosen += range(packed + first - start, packed + end - start)
                packed += width
            text_start += length
        steps = torch.arange(max(sizes), device=device)
        self.layout = Layout(len(sizes), len(steps), steps < torch.tensor(sizes, device=device)[:, None])
        self.tokens = self.layout.pack(torch.tensor(starts, device=device)[:, None] + steps)
        self.chosen = torch.tensor(chosen, device=device)

    def join_attentions(self, weights: Tensor, texts: Layout) -> Tensor:
        """From [windows, heads, size, size] to [batch, heads, length, length]; 0 outside a token's window."""
        rows = self.layout.pack(weights.transpose(1, 2))[self.chosen]  # [tokens, heads, size]
        columns = texts.pack(torch.arange(texts.length, device=weights.device).expand(texts.batch, -1))
        by_window = self.layout.pad(columns[self.tokens])  # [windows, size]
        by_token = self.layout.pack(by_window[:, None].expand(-1, self.layout.length, -1))[self.chosen]
        joined = rows.new_zeros(*rows.shape[:2], texts.length)
        return texts.pad(joined.scatter_add_(2, by_token[:, None].expand_as(rows), rows)).transpose(1, 2)
