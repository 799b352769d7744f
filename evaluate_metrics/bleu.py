"""Sentence BLEU between sequences of language tags, for many pairs at once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from evaluate_metrics.labels import Tags

SMOOTHINGS = ("none", "floor", "add-one", "exp")  # NLTK's methods 0 to 3
_PAIRS_PER_BLOCK = 512


def bleu_scores(
    predictions: Sequence[Tags],
    references: Sequence[Sequence[Tags]],
    max_order: int = 4,
    smoothing: str = "none",
) -> list[float]:
    """NLTK's sentence BLEU with equal weights, but 0 where NLTK warns and returns a tiny number."""
    scores: list[float] = []
    for start in range(0, len(predictions), _PAIRS_PER_BLOCK):
        block = slice(start, start + _PAIRS_PER_BLOCK)
        scores += _score_block(predictions[block], references[block], max_order, smoothing).tolist()
    return scores


def _score_block(
    predictions: Sequence[Tags], references: Sequence[Sequence[Tags]], max_order: int, smoothing: str
) -> np.ndarray:
    lengths = np.array([len(tags) for tags in predictions])
    matches = _clipped_matches(predictions, references, max_order)  # (orders, pairs)
    totals = np.maximum(lengths - np.arange(max_order)[:, None], 1)
    # No smoothing touches the unigrams: a prediction that shares no tag scores 0.
    if smoothing == "add-one":
        matches[1:] += 1
        totals[1:] += 1
    elif smoothing != "none":
        missing = matches[1:] == 0
        stand_ins = 0.1 if smoothing == "floor" else 0.5 ** missing.cumsum(axis=0)
        matches[1:] = np.where(missing, stand_ins, matches[1:])
    closest = np.array(list(map(_closest_length, predictions, references)))
    brevity = np.exp(np.minimum(1 - closest / np.maximum(lengths, 1), 0))
    return brevity * ((matches / totals) ** (1 / max_order)).prod(axis=0)


def _closest_length(prediction: Tags, references: Sequence[Tags]) -> int:
    return min((abs(len(tags) - len(prediction)), len(tags)) for tags in references)[1]


def _clipped_matches(
    predictions: Sequence[Tags], references: Sequence[Sequence[Tags]], max_order: int
) -> np.ndarray:
    """How many of each prediction's n-grams a reference has too, for each order."""
    pair_count = len(predictions)
    texts = [*predictions, *chain.from_iterable(references)]
    words = list(chain.from_iterable(texts))
    numbers = {tag: number for number, tag in enumerate(set(words))}
    tags = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
    lengths = np.array([len(text) for text in texts])
    text_at, ends = np.arange(len(texts)).repeat(lengths), lengths.cumsum()

    # An n-gram is numbered by its (n-1)-gram and its last tag. Each pair has a 0-gram of its own,
    # so that no two pairs share a number.
    pair_of_ngram = np.arange(pair_count)
    pair_of_text = np.concatenate([pair_of_ngram, pair_of_ngram.repeat([len(group) for group in references])])
    starts, ngrams = np.arange(len(words)), pair_of_text[text_at]
    matches = np.zeros((max_order, pair_count))
    for shift in range(min(max_order, lengths.max())):
        fits = starts + shift < ends[text_at[starts]]
        starts = starts[fits]
        keys, ngrams = np.unique(ngrams[fits] * len(numbers) + tags[starts + shift], return_inverse=True)
        pair_of_ngram = pair_of_ngram[keys // len(numbers)]
        occurrences, counts = np.unique(text_at[starts] * len(keys) + ngrams, return_counts=True)
        text, ngram = np.divmod(occurrences, len(keys))
        most = np.zeros(2 * len(keys), np.int64)  # in the prediction, then in any one reference
        np.maximum.at(most, ngram + len(keys) * (text >= pair_count), counts)
        matches[shift] = np.bincount(pair_of_ngram, most.reshape(2, -1).min(axis=0), pair_count)
    return matches
