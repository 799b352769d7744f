"""Mix each token with those next to it, so that small models need not learn to find them."""

import torch
from torch import Tensor, nn

from modeling_hit.layout import Layout


class NeighbourMixer(nn.Module):
    """A convolution of each channel alone, over packed tokens. A learned vector lies beyond a row's ends."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.factors = nn.Parameter(torch.zeros(2 * reach + 1, width))
        self.edge = nn.Parameter(torch.zeros(width))

    def forward(self, hidden: Tensor, layout: Layout) -> Tensor:
        """[tokens, width] in and out."""
        rows = torch.arange(1, layout.batch + 1, device=hidden.device)[:, None].expand(-1, layout.length)
        # Lay the rows end to end, with `reach` edge vectors around each.
        slots = torch.arange(len(hidden), device=hidden.device) + self.reach * layout.pack(rows)
        span = len(hidden) + self.reach * (layout.batch + 1)
        line = self.edge.to(hidden.dtype).expand(span, -1).index_copy(0, slots, hidden)
        inner = span - 2 * self.reach
        mixed = line[:inner] * self.factors[0]
        for offset in range(1, len(self.factors)):
            mixed = torch.addcmul(mixed, line[offset : offset + inner], self.factors[offset])
        return hidden + mixed.index_select(0, slots - self.reach)
