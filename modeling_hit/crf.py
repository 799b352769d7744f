"""A linear-chain conditional random field over the token classifier's scores."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_IMPOSSIBLE = -1e4
Step = Callable[[Tensor], Tensor]  # from the scores of ending in each label to those of arriving at each


class Crf(nn.Module):
    """Scores are [batch, length, labels]. Tokens outside `mask`, wherever they lie, are stepped over."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(labels, labels))  # [from, to]
        self.first = nn.Parameter(torch.zeros(labels))
        self.last = nn.Parameter(torch.zeros(labels))

    def loss(self, scores: Tensor, labels: Tensor, mask: Tensor) -> Tensor:
        """The negative log-likelihood per labelled token. A token labelled -100 may take any label."""
        scores = scores.float()
        known = mask & (labels != -100)
        wrong = known[..., None] & (labels[..., None] != torch.arange(scores.shape[-1], device=scores.device))
        both = torch.cat([scores, scores.masked_fill(wrong, _IMPOSSIBLE)])
        _, ends = _sweep(both, mask.repeat(2, 1), self.first, _sum_over_paths(self.transitions))
        any_path, right_path = (ends + self.last).logsumexp(-1).chunk(2)
        return (any_path - right_path).sum() / known.sum().clamp(min=1)

    def best_path_scores(self, scores: Tensor, mask: Tensor) -> Tensor:
        """For each token and label, how far the best path through them falls short of the best of all.

        Their argmax is the Viterbi path, so code that knows only logits decodes rightly.
        """
        scores = scores.float()
        before, _ = _sweep(scores, mask, self.first, _best_of_paths(self.transitions))
        after, _ = _sweep(scores.flip(1), mask.flip(1), self.last, _best_of_paths(self.transitions.T))
        through = before + scores + after.flip(1)
        return through - through.amax(-1, keepdim=True)


def _best_of_paths(transitions: Tensor) -> Step:
    return lambda ending: (ending[:, :, None] + transitions).amax(1)


def _sum_over_paths(transitions: Tensor) -> Step:
    """A matrix product, which is far quicker than logsumexp where there are many labels."""
    odds = transitions.float().clamp(-60, 60).exp()

    def step(ending: Tensor) -> Tensor:
        top = ending.detach().amax(1, keepdim=True)
        with torch.autocast(ending.device.type, enabled=False):
            return ((ending - top).exp() @ odds).log() + top

    return step


def _sweep(scores: Tensor, mask: Tensor, first: Tensor, step: Step) -> tuple[Tensor, Tensor]:
    """The combined score of the paths that arrive at each token and label, and that end in each label."""
    arriving = ending = first.float().expand(len(scores), -1)
    arrivals = []
    for token, real in zip(scores.unbind(1), mask[..., None].unbind(1), strict=True):
        arrivals.append(arriving)
        ending = torch.where(real, arriving + token, ending)
        arriving = torch.where(real, step(ending), arriving)
    return torch.stack(arrivals, dim=1) if arrivals else scores, ending
