"""Respell one word in the other script, letter by letter, with a convolutional network and CTC."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from modeling_hit.letters import (  # noqa: F401 - some were first defined here, and still import from here
    ANUSVARA,
    BLANK,
    CHANDRABINDU,
    DEVANAGARI,
    DEVANAGARI_LETTERS,
    ENGLISH,
    IDS,
    NUKTA,
    OUTPUTS,
    ROMAN_HINDI,
    SLOTS,
    VIRAMA,
    WORDS_PER_BATCH,
    Lattice,
    Transducer,
    marked_ids,
    padded_ids,
    search,
)


def letter_ids(words: Sequence[str]) -> Tensor:
    return torch.from_numpy(padded_ids(words))


def input_ids(words: Sequence[str], kinds: Sequence[str]) -> Tensor:
    return torch.from_numpy(marked_ids(words, kinds))


class ConvolutionLayer(nn.Module):
    """A feed-forward block that sees a letter and the two that stand `dilation` places from it."""

    def __init__(self, d_model: int, ffn_dim: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.layer_norm = nn.LayerNorm(d_model)
        self.fc1 = nn.Linear(3 * d_model, ffn_dim)
        self.fc2 = nn.Linear(ffn_dim, d_model)

    def forward(self, hidden_states: Tensor, mask: Tensor) -> Tensor:
        step = self.dilation
        own = (self.layer_norm(hidden_states) * mask).to(self.fc1.weight.dtype)  # [words, letters, d_model]
        padded = F.pad(own, (0, 0, step, step))
        window = torch.cat([padded[:, : -2 * step], own, padded[:, 2 * step :]], dim=-1)
        return hidden_states + self.fc2(F.gelu(self.fc1(window)))


class CharacterTransducer(Transducer, nn.Module):
    """It writes all letters in one pass, so a word costs a tenth of what a decoder's beam search would."""

    def __init__(self, d_model: int, ffn_dim: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.embed_letters = nn.Embedding(len(IDS), d_model)
        self.embed_kinds = nn.Embedding(len(IDS) - len(OUTPUTS), d_model)
        self.layers = nn.ModuleList(ConvolutionLayer(d_model, ffn_dim, dilation) for dilation in dilations)
        self.layer_norm = nn.LayerNorm(d_model)
        self.head = nn.Linear(d_model, SLOTS * len(OUTPUTS))

    def forward(self, ids: Tensor) -> Tensor:
        """[words, letters] ids give [words, 3 × letters, outputs] logits."""
        mask = (ids != BLANK)[..., None]
        hidden_states = self.embed_letters(ids) + self.embed_kinds(ids[:, :1] - len(OUTPUTS))
        for layer in self.layers:
            hidden_states = layer(hidden_states, mask)
        return self.head(self.layer_norm(hidden_states)).reshape(ids.shape[0], -1, len(OUTPUTS))

    @staticmethod
    def loss(logits: Tensor, ids: Tensor, labels: Tensor) -> Tensor:
        """Nats for each letter of `labels`, which are padded with -100."""
        nats = _ctc(logits, ids, labels.clamp(min=BLANK), zero_infinity=True)
        return nats.sum() / (labels != -100).sum()

    @torch.no_grad()
    def log_probabilities(self, words: Sequence[str], kind: str, spellings: Sequence[str]) -> list[float]:
        """How likely each word is to be written as the spelling in the same place."""
        device, scores = self.head.weight.device, []
        for start in range(0, len(words), WORDS_PER_BATCH):
            rows = slice(start, start + WORDS_PER_BATCH)
            ids = input_ids(words[rows], [kind] * len(words[rows]))
            scores += (-_ctc(self(ids.to(device)).cpu(), ids, letter_ids(spellings[rows]))).tolist()
        return scores

    @torch.no_grad()
    def logits(self, ids: np.ndarray) -> np.ndarray:
        return self(torch.from_numpy(ids).to(self.head.weight.device)).float().cpu().numpy()


def _ctc(logits: Tensor, ids: Tensor, labels: Tensor, zero_infinity: bool = False) -> Tensor:
    log_probs = logits.float().log_softmax(-1).transpose(0, 1)
    slots, lengths = (ids != BLANK).sum(1) * SLOTS, (labels != BLANK).sum(1)
    return F.ctc_loss(log_probs, labels, slots, lengths, reduction="none", zero_infinity=zero_infinity)
