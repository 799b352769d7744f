"""Respell one word in the other script, letter by letter, with a convolutional network and CTC."""

import math
from collections.abc import Container, Iterator, Sequence
from operator import itemgetter
from string import ascii_lowercase

import torch
from torch import Tensor, nn
from torch.nn import functional as F

NUKTA, VIRAMA, ANUSVARA, CHANDRABINDU = "\u093c", "\u094d", "\u0902", "\u0901"
# A nukta is always a character of its own.
DEVANAGARI_LETTERS = (
    f"अआइईउऊऋएऐऍऑओऔकखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसहािीुूृेैॅॉोौः{NUKTA}{VIRAMA}{ANUSVARA}{CHANDRABINDU}"
)
# What a word is, which decides the script that it is written into.
ROMAN_HINDI, ENGLISH, DEVANAGARI = "<roman>", "<english>", "<devanagari>"
_BLANK = 0  # padding on the way in, and CTC's "no letter" on the way out
_OUTPUTS = ["", *ascii_lowercase, *DEVANAGARI_LETTERS]
_IDS = {symbol: id for id, symbol in enumerate([*_OUTPUTS, ROMAN_HINDI, ENGLISH, DEVANAGARI])}
_SLOTS = 3  # letters that one letter can become, as छ becomes "cha" and "x" becomes क्स
_WORDS_PER_BATCH = 256
_RAREST_LETTER = 2e-3  # the search leaves out what is less likely than this in its slot

Lattice = list[list[tuple[str, float]]]  # for each slot, the likely letters with their probabilities


def letter_ids(words: Sequence[str]) -> Tensor:
    return _padded([[_IDS[letter] for letter in word] for word in words])


def input_ids(words: Sequence[str], kinds: Sequence[str]) -> Tensor:
    """Each word stands between two marks of its kind."""
    return _padded(
        [[_IDS[symbol] for symbol in (kind, *word, kind)] for word, kind in zip(words, kinds, strict=True)]
    )


def _padded(rows: list[list[int]]) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [_BLANK] * (width - len(row)) for row in rows])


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


class CharacterTransducer(nn.Module):
    """It writes all letters in one pass, so a word costs a tenth of what a decoder's beam search would."""

    def __init__(self, d_model: int, ffn_dim: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.embed_letters = nn.Embedding(len(_IDS), d_model)
        self.embed_kinds = nn.Embedding(len(_IDS) - len(_OUTPUTS), d_model)
        self.layers = nn.ModuleList(ConvolutionLayer(d_model, ffn_dim, dilation) for dilation in dilations)
        self.layer_norm = nn.LayerNorm(d_model)
        self.head = nn.Linear(d_model, _SLOTS * len(_OUTPUTS))

    def forward(self, ids: Tensor) -> Tensor:
        """[words, letters] ids give [words, 3 × letters, outputs] logits."""
        mask = (ids != _BLANK)[..., None]
        hidden_states = self.embed_letters(ids) + self.embed_kinds(ids[:, :1] - len(_OUTPUTS))
        for layer in self.layers:
            hidden_states = layer(hidden_states, mask)
        return self.head(self.layer_norm(hidden_states)).reshape(len(ids), -1, len(_OUTPUTS))

    @staticmethod
    def loss(logits: Tensor, ids: Tensor, labels: Tensor) -> Tensor:
        """Nats for each letter of `labels`, which are padded with -100."""
        nats = _ctc(logits, ids, labels.clamp(min=_BLANK), zero_infinity=True)
        return nats.sum() / (labels != -100).sum()

    @torch.no_grad()
    def log_probabilities(self, words: Sequence[str], kind: str, spellings: Sequence[str]) -> list[float]:
        """How likely each word is to be written as the spelling in the same place."""
        device, scores = self.head.weight.device, []
        for start in range(0, len(words), _WORDS_PER_BATCH):
            rows = slice(start, start + _WORDS_PER_BATCH)
            ids = input_ids(words[rows], [kind] * len(words[rows]))
            scores += (-_ctc(self(ids.to(device)).cpu(), ids, letter_ids(spellings[rows]))).tolist()
        return scores

    @torch.no_grad()
    def lattices(self, words: Sequence[str], kind: str) -> Iterator[Lattice]:
        """What the search needs of each word's logits. Sort the words by length to save padding."""
        device = self.head.weight.device
        is_written = torch.tensor(
            [letter.isascii() == (kind == DEVANAGARI) or not letter for letter in _OUTPUTS]
        )
        for start in range(0, len(words), _WORDS_PER_BATCH):
            batch = words[start : start + _WORDS_PER_BATCH]
            ids = input_ids(batch, [kind] * len(batch))
            probabilities = self(ids.to(device)).float().cpu().masked_fill(~is_written, -math.inf).softmax(-1)
            is_slot = (ids != _BLANK).repeat_interleave(_SLOTS, dim=1)[..., None]
            kept = (probabilities > _RAREST_LETTER) & is_slot
            lattices: list[Lattice] = [[[] for _ in range((len(word) + 2) * _SLOTS)] for word in batch]
            for (row, slot, letter), probability in zip(
                kept.nonzero().tolist(), probabilities[kept].tolist(), strict=True
            ):
                lattices[row][slot].append((_OUTPUTS[letter], probability))
            yield from lattices


def _ctc(logits: Tensor, ids: Tensor, labels: Tensor, zero_infinity: bool = False) -> Tensor:
    log_probs = logits.float().log_softmax(-1).transpose(0, 1)
    slots, lengths = (ids != _BLANK).sum(1) * _SLOTS, (labels != _BLANK).sum(1)
    return F.ctc_loss(log_probs, labels, slots, lengths, reduction="none", zero_infinity=zero_infinity)


def search(lattice: Lattice, beams: int, prefixes: Container[str] | None = None) -> dict[str, float]:
    """The likeliest spellings with their probabilities, by CTC's prefix beam search (Graves, 2012).

    With `prefixes`, every spelling is one of them. They include the empty one.
    """
    # A path is a prefix, and its last letter if no blank has come since: an equal letter then adds nothing.
    paths = {("", ""): 1.0}
    after_blank = False
    for slot in lattice:
        is_blank = len(slot) == 1 and not slot[0][0]
        if is_blank and after_blank:
            continue
        after_blank = is_blank
        longer: dict[tuple[str, str], float] = {}
        for (prefix, last), reached in paths.items():
            for letter, probability in slot:
                path = (prefix if letter == last else prefix + letter, letter)
                if prefixes is None or path[0] in prefixes:
                    longer[path] = longer.get(path, 0.0) + reached * probability
        paths = dict(sorted(longer.items(), key=itemgetter(1))[-beams:]) if len(longer) > beams else longer
    spellings: dict[str, float] = {}
    for (prefix, _), probability in paths.items():
        if prefix:
            spellings[prefix] = spellings.get(prefix, 0.0) + probability
    return spellings
