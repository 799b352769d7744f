"""Let a decoder copy tokens of the encoder's input."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

_POINTER_WIDTH = 32


class Pointer(nn.Module):
    """Each place in the source gets a score, and competes in one softmax with the vocabulary."""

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
        """The decoder read `last_ids` [B, N]; `memory`, `ids` and `mask` [B, M] are the source's."""
        queries, eagerness = self.q_proj(hidden).split(_POINTER_WIDTH, dim=-1)
        real = torch.ones_like(ids, dtype=torch.bool) if mask is None else mask.bool()
        ids_before = pad(ids.masked_fill(~real, -1), (1, -1), value=-1)
        continues = last_ids[:, :, None] == ids_before[:, None, :]  # [B, N, M]
        scores = queries @ self.k_proj(memory).mT * _POINTER_WIDTH**-0.5 + continues * (eagerness + 2)

        # A token that stands in several places gathers their odds at the first of them.
        log_odds = scores - logits.gather(2, ids[:, None, :].expand_as(scores))
        places = torch.arange(ids.shape[1], device=ids.device).expand_as(ids)
        by_token = ids.new_empty(len(ids), logits.shape[-1])
        first = by_token.scatter_reduce_(1, ids, places, "amin", include_self=False).gather(1, ids)
        own_odds = log_odds.float().clamp(-60, 60).exp() * real[:, None, :]
        odds = torch.zeros_like(own_odds).scatter_add(2, first[:, None, :].expand_as(scores), own_odds)
        return logits.scatter_add(2, ids[:, None, :].expand_as(scores), odds.log1p().to(logits.dtype))
