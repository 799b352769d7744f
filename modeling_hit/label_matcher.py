"""Zero-shot classification: how like a text is to the words of a label (HIT, §6.1.2)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

MATCH_LABELS = ("contradiction", "entailment")  # the names that the stock pipeline looks for
_SHARPNESS = 8.0  # the log-odds of a match at a cosine of 1


class LabelMatcher(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.proj = nn.Linear(width, width)

    def place(self, pooled: Tensor) -> Tensor:
        """Vectors whose dot product is the log-odds that a text and a label match."""
        return normalize(self.proj(pooled), dim=-1) * _SHARPNESS**0.5

    def forward(
        self, encoder: nn.Module, input_ids: Tensor, mask: Tensor, character_ids: Tensor | None, end_id: int
    ) -> Tensor:
        """Each row is a text, the end token and a label. The two are encoded apart. Returns [batch, 2]."""
        ends = (input_ids == end_id) & mask
        if not ends.any(1).all():
            raise ValueError(
                "This model compares a text with a label. Use the zero-shot-classification pipeline, "
                "or give the tokenizer both, as a pair."
            )
        ends_ahead = ends.flip(1).cumsum(1).flip(1)
        in_text, in_label = mask & (ends_ahead > ends.long()), mask & (ends_ahead == 0)

        # A text comes once for each of its labels, and is encoded once.
        texts = input_ids[..., None] + 1
        texts = texts if character_ids is None else torch.cat([texts, character_ids], -1)
        texts = (texts * in_text[..., None]).flatten(1)
        is_new = pad((texts[1:] != texts[:-1]).any(1), (1, 0), value=True)
        spellings = None if character_ids is None else character_ids[is_new]
        text_vectors = encoder(input_ids[is_new], in_text[is_new], spellings).pooler_output
        label_vectors = encoder(input_ids, in_label, character_ids).pooler_output
        odds = (self.place(text_vectors)[is_new.cumsum(0) - 1] * self.place(label_vectors)).sum(-1)
        return pad(odds[:, None], (1, 0))
