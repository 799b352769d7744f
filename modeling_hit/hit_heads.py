"""The optional parts of HIT's classifiers: a CRF, a linear n-gram tagger and a zero-shot label matcher."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from modeling_hit.errors import ModelInputError
from modeling_hit.layout import Layout, is_exporting

_IMPOSSIBLE = -1e4
Step = Callable[[Tensor], Tensor]  # from the scores of ending in each label to those of arriving at each


class Crf(nn.Module):
    """A linear-chain conditional random field.

    Scores are [batch, length, labels]. Tokens outside `mask` are skipped, wherever they are.
    """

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
        ends = _sweep(both, mask.repeat(2, 1), self.first, _sum_over_paths(self.transitions))
        any_path, right_path = (ends + self.last).logsumexp(-1).chunk(2)
        return (any_path - right_path).sum() / known.sum().clamp(min=1)

    def best_path_scores(self, scores: Tensor, mask: Tensor) -> Tensor:
        """Max-marginals: for each token and label, the best path's score through them, less the best of all.

        Their argmax is the Viterbi path, so pipelines, which only know logits, decode correctly.
        """
        scores = scores.float()
        sweep = _viterbi_in_a_program if is_exporting() and not torch.jit.is_tracing() else _viterbi
        before = sweep(scores, mask, self.first.float(), self.transitions)
        after = sweep(scores.flip(1), mask.flip(1), self.last.float(), self.transitions.t())
        through = before + scores + after.flip(1)
        return through - through.amax(-1, keepdim=True)


def _best_step(arriving: Tensor, token: Tensor, real: Tensor, transitions: Tensor) -> Tensor:
    """From the best scores of arriving at a token's labels to those of arriving at the next token's."""
    return torch.where(real[:, None], ((arriving + token)[:, :, None] + transitions).amax([1]), arriving)


@torch.jit.script_if_tracing  # so that the ONNX graph gets a loop, and not one length's steps
def _viterbi(scores: Tensor, mask: Tensor, first: Tensor, transitions: Tensor) -> Tensor:
    """The best score of arriving at each token and label."""
    arriving = first.expand(scores.size(0), -1)
    arrivals = [arriving]
    for place in range(scores.size(1)):
        arriving = _best_step(arriving, scores[:, place], mask[:, place], transitions)
        arrivals.append(arriving)
    return torch.stack(arrivals, dim=1)[:, :-1]


def _viterbi_in_a_program(scores: Tensor, mask: Tensor, first: Tensor, transitions: Tensor) -> Tensor:
    """`_viterbi` in the one kind of loop that `torch.export` keeps."""

    def step(place: Tensor, arriving: Tensor, arrivals: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        token, real = (values.index_select(1, place[None])[:, 0] for values in (scores, mask))
        arrivals = arrivals.index_copy(1, place[None], arriving[:, None])
        return place + 1, _best_step(arriving, token, real, transitions), arrivals

    start = mask.new_zeros((), dtype=torch.long), first.repeat(scores.shape[0], 1), torch.zeros_like(scores)
    return torch.while_loop(lambda place, *_: place < scores.shape[1], step, start)[2]


def _sum_over_paths(transitions: Tensor) -> Step:
    """A matrix product, which is far quicker than logsumexp where there are many labels."""
    odds = transitions.float().clamp(-60, 60).exp()

    def step(ending: Tensor) -> Tensor:
        top = ending.detach().amax(1, keepdim=True)
        with torch.autocast(ending.device.type, enabled=False):
            return ((ending - top).exp() @ odds).log() + top

    return step


def _sweep(scores: Tensor, mask: Tensor, first: Tensor, step: Step) -> Tensor:
    """The forward algorithm: the scores of ending in each label."""
    arriving = ending = first.float().expand(len(scores), -1)
    for token, real in zip(scores.unbind(1), mask[..., None].unbind(1), strict=True):
        ending = torch.where(real, arriving + token, ending)
        arriving = torch.where(real, step(ending), arriving)
    return ending


# Saved models hold the keys that `word_features` gives, so it must always give the same ones.
_EDGE = 2**14 - 1  # stands for the start and the end of a word
_FACTOR, _MODULUS = 48_271, 2**36 - 5
_KINDS = 16  # a key is hash * _KINDS + the kind of feature
_NGRAM_NORM = 2.0  # the Euclidean norm of a word's n-gram values
CONSTANT_KEY = _KINDS - 1  # every word has this feature, so its weights are the bias


def _hash(symbols: Tensor) -> Tensor:
    factors = [pow(_FACTOR, place + 3, _MODULUS) for place in range(symbols.shape[-1])]
    return (symbols * symbols.new_tensor(factors)).sum(-1) % _MODULUS


def word_features(character_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The keys and the values of the real words' features, [words, features]. Unused slots have value 0."""
    spellings, rows = character_ids[mask].long(), mask.nonzero()[:, 0]
    letters, capitals, lengths = spellings // 2, spellings % 2, (spellings != 0).sum(1, keepdim=True)
    edged = pad(pad(letters, (1, 0), value=_EDGE), (0, 2)).scatter(1, lengths + 1, _EDGE)
    windows = [  # as `edged.unfold(1, size, 1)`, which ONNX lacks
        torch.stack([edged[:, at : at - size + 1 or None] for at in range(size)], -1) for size in (2, 3, 4)
    ]
    ngrams = torch.cat([_hash(window) for window in windows], 1) * _KINDS
    is_whole = torch.cat([window[..., -1] != 0 for window in windows], 1)

    def at(offset: int, hashes: Tensor) -> Tensor:
        """For each word, the hash of the word `offset` positions later; 0 beyond the text's ends."""
        their_rows, theirs = (
            pad(own, (2, 2), value=-1).narrow(0, 2 + offset, rows.shape[0]) for own in (rows, hashes)
        )
        return theirs.masked_fill(their_rows != rows, 0)

    word = _hash(letters)
    ending = _hash(edged.gather(1, torch.cat([lengths, (lengths - 1).clamp(min=0)], 1)))
    shape = 1 + capitals[:, 0] + 2 * capitals[:, 1:].any(1)
    context = [
        *((at(offset, word), value) for offset, value in {-2: 0.3, -1: 0.5, 0: 1.0, 1: 0.5, 2: 0.3}.items()),
        *((at(offset, shape), value) for offset, value in {-1: 0.3, 0: 0.5, 1: 0.3}.items()),
        *((at(offset, ending), 0.3) for offset in (-1, 1)),
        *(((at(offset, word) * _FACTOR + word) % _MODULUS, 0.5) for offset in (-1, 1)),
    ]
    keys = [hashes * _KINDS + kind for kind, (hashes, _) in enumerate(context, start=1)]
    keys.append(torch.full_like(word, CONSTANT_KEY))
    ngram_values = is_whole * _NGRAM_NORM / is_whole.sum(1, keepdim=True).sqrt()
    values = ngram_values.new_tensor([*(value for _, value in context), 1.0]).expand(rows.shape[0], -1)
    return torch.cat([ngrams, torch.stack(keys, 1)], 1), torch.cat([ngram_values, values], 1)


def _search_sorted(known: Tensor, keys: Tensor) -> Tensor:
    """The index of each key that is in `known`, and some index for each of the others."""
    last = len(known) - 1
    if not is_exporting():
        return torch.searchsorted(known, keys).clamp(max=last)
    indices = torch.zeros_like(keys)  # ONNX has no such operator, so this is a binary search
    for bit in reversed(range(last.bit_length())):
        further = (indices + 2**bit).clamp(max=last)
        indices = torch.where(known[further] <= keys, further, indices)
    return indices


def weighted_rows(table: nn.EmbeddingBag, indices: Tensor, values: Tensor) -> Tensor:
    """For each row of `indices`, the sum of those rows of the table, times `values`."""
    values = values.to(table.weight.dtype)
    if is_exporting():  # an EmbeddingBag would become a loop over the rows
        return (values[:, None] @ table.weight[indices])[:, 0]
    return table(indices, per_sample_weights=values)


class NgramTagger(nn.Module):
    """A linear tagger on hashed features: a word's character n-grams, its case, and its neighbours.

    It is to the token classifier what TF-IDF is to the text classifier. `keys` are the hashes that it knows,
    sorted.
    """

    keys: Tensor

    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(features, dtype=torch.long))
        self.classifier = nn.EmbeddingBag(features, labels, mode="sum")

    def look_up(self, character_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """As `word_features`, with indices into `keys`. An unknown feature has value 0."""
        # Some MPS operators narrow int64, and the keys need 40 bits.
        device = "cpu" if mask.is_mps else mask.device
        known = self.keys.to(device)
        keys, values = word_features(character_ids.to(device), mask.to(device))
        indices = _search_sorted(known, keys)
        return indices.to(mask.device), (values * (known[indices] == keys)).to(mask.device)

    def forward(self, character_ids: Tensor, mask: Tensor) -> Tensor:
        """[batch, words, labels]"""
        scores = weighted_rows(self.classifier, *self.look_up(character_ids, mask))
        return Layout(mask.shape[0], mask.shape[1], mask).pad(scores)


MATCH_LABELS = ("contradiction", "entailment")  # the names that the stock pipeline looks for
_SHARPNESS = 8.0  # the log-odds of a match at a cosine of 1


class LabelMatcher(nn.Module):
    """Zero-shot classification by the cosine between a text and the words of a label (HIT, §6.1.2)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.proj = nn.Linear(width, width)

    def embed(self, pooled: Tensor) -> Tensor:
        """Vectors whose dot product is the log-odds that a text and a label match."""
        return normalize(self.proj(pooled), dim=-1) * _SHARPNESS**0.5

    def forward(
        self, encoder: nn.Module, input_ids: Tensor, mask: Tensor, character_ids: Tensor | None, end_id: int
    ) -> Tensor:
        """Each row is a text, the end token and a label. The two are encoded apart. Returns [batch, 2]."""
        ends = (input_ids == end_id) & mask
        if not is_exporting() and not ends.any(1).all():
            raise ModelInputError(
                "This model compares a text with a label. Use the zero-shot-classification pipeline, "
                "or give the tokenizer both, as a pair."
            )
        ends_ahead = ends.long().flip(1).cumsum(1).flip(1)
        in_text, in_label = mask & (ends_ahead > ends.long()), mask & (ends_ahead == 0)

        # A text comes once for each of its labels, and is encoded once.
        texts = input_ids[..., None] + 1
        texts = texts if character_ids is None else torch.cat([texts, character_ids], -1)
        texts = (texts * in_text[..., None]).flatten(1)
        rows = torch.arange(texts.shape[0], device=texts.device)
        is_new = (texts != texts[rows - 1]).any(1) | (rows == 0)
        spellings = None if character_ids is None else character_ids[is_new]
        text_vectors = encoder(input_ids[is_new], in_text[is_new], spellings).pooler_output
        label_vectors = encoder(input_ids, in_label, character_ids).pooler_output
        odds = (self.embed(text_vectors)[is_new.long().cumsum(0) - 1] * self.embed(label_vectors)).sum(-1)
        return pad(odds[:, None], (1, 0))
