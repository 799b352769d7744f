"""A linear tagger on each word's character n-grams and neighbours: what TF-IDF is to the text classifier."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from modeling_hit.layout import Layout

# Saved models hold the keys that `word_features` gives, so it must always give the same ones.
_EDGE = 2**14 - 1
_FACTOR, _MODULUS = 48_271, 2**36 - 5
_KINDS = 16
_NGRAM_LENGTH = 2.0  # of a word's n-gram values, as a vector
CONSTANT_KEY = _KINDS - 1  # every word has this feature, so its weights are the bias


def _hash(symbols: Tensor) -> Tensor:
    factors = [pow(_FACTOR, place + 3, _MODULUS) for place in range(symbols.shape[-1])]
    return (symbols * symbols.new_tensor(factors)).sum(-1) % _MODULUS


def word_features(character_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The keys and the values of the real words' features, [words, features]. An unused place has value 0."""
    spellings, rows = character_ids[mask].long(), mask.nonzero()[:, 0]
    letters, capitals, lengths = spellings // 2, spellings % 2, (spellings != 0).sum(1, keepdim=True)
    edged = pad(pad(letters, (1, 0), value=_EDGE), (0, 2)).scatter(1, lengths + 1, _EDGE)
    windows = [edged.unfold(1, size, 1) for size in (2, 3, 4)]
    ngrams = torch.cat([_hash(window) for window in windows], 1) * _KINDS
    is_whole = torch.cat([window[..., -1] != 0 for window in windows], 1)

    def at(offset: int, hashes: Tensor) -> Tensor:
        """Those of the word `offset` places on; 0 beyond the text's ends."""
        their_rows = pad(rows, (2, 2), value=-1)[2 + offset :][: len(rows)]
        return hashes.roll(-offset).masked_fill(their_rows != rows, 0)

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
    ngram_values = is_whole * _NGRAM_LENGTH / is_whole.sum(1, keepdim=True).sqrt()
    values = ngram_values.new_tensor([*(value for _, value in context), 1.0]).expand(len(rows), -1)
    return torch.cat([ngrams, torch.stack(keys, 1)], 1), torch.cat([ngram_values, values], 1)


class NgramTagger(nn.Module):
    """`keys` are the features that it knows, in rising order."""

    keys: Tensor

    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(features, dtype=torch.long))
        self.classifier = nn.EmbeddingBag(features, labels, mode="sum")

    def look_up(self, character_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """As `word_features`, with places in `keys`. An unknown feature has value 0."""
        keys, values = word_features(character_ids, mask)
        places = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        return places, values * (self.keys[places] == keys)

    def forward(self, character_ids: Tensor, mask: Tensor) -> Tensor:
        """[batch, words, labels]"""
        places, values = self.look_up(character_ids, mask)
        scores = self.classifier(places, per_sample_weights=values.to(self.classifier.weight.dtype))
        return Layout(len(mask), mask.shape[1], mask).pad(scores)
