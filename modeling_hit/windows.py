"""Cut long rows into overlapping windows, and put the windows' results together again."""

from itertools import pairwise

import torch

from modeling_hit.layout import Layout


class Windows:
    """Windows overlap by a quarter, and each token takes its result from the one it lies deepest in.

    Attributes:
        layout: The windows, as the rows of a batch.
        tokens: For each packed token of the windows, its place among the packed tokens of the texts.
        chosen: For each packed token of the texts, its place among the packed tokens of the windows.
    """

    def __init__(self, lengths: list[int], size: int, device: torch.device) -> None:
        starts, sizes = [], []
        chosen: list[int] = []
        text_start = packed = 0
        for length in filter(None, lengths):
            width = min(length, size)
            own = [*range(0, length - width, size - size // 4), length - width]
            # Two windows part in the middle of what they share.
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
