"""BLEU and Rouge between sequences of language tags."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from evaluate_metrics.labels import Tags

SMOOTHINGS = ("none", "floor", "add-one", "exp")  # NLTK's methods 0 to 3


def bleu(prediction: Tags, references: Sequence[Tags], max_order: int = 4, smoothing: str = "none") -> float:
    """NLTK's sentence BLEU with equal weights, but 0 where NLTK warns and returns a tiny number."""
    length = len(prediction)
    log_precisions, halvings = 0.0, 0
    for order in range(1, max_order + 1):
        matches: float = _clipped_matches(prediction, references, order)
        total = max(length - order + 1, 1)
        if matches == 0 and (order == 1 or smoothing == "none"):
            return 0.0
        if smoothing == "add-one" and order > 1:
            matches, total = matches + 1, total + 1
        elif matches == 0:
            halvings += 1
            matches = 0.1 if smoothing == "floor" else 0.5**halvings
        log_precisions += math.log(matches / total)
    _, closest = min((abs(len(reference) - length), len(reference)) for reference in references)
    return math.exp(min(1 - closest / length, 0) + log_precisions / max_order)


def rouge_1(prediction: Tags, references: Sequence[Tags]) -> float:
    """The F1 of shared tags, against the reference that suits best."""
    return max(_f1(_clipped_matches(prediction, [tags], 1), prediction, tags) for tags in references)


def rouge_l(prediction: Tags, references: Sequence[Tags]) -> float:
    """The F1 of the longest common subsequence, against the reference that suits best."""
    return max(_f1(_longest_common_subsequence(prediction, tags), prediction, tags) for tags in references)


def _f1(shared: int, prediction: Tags, reference: Tags) -> float:
    return 2 * shared / (len(prediction) + len(reference)) if shared else 0.0


@lru_cache(maxsize=8192)  # short sequences recur, as does a text that is scored against many
def _ngram_counts(tags: Tags, order: int) -> Counter[Tags]:
    return Counter(zip(*[tags[shift:] for shift in range(order)], strict=False))


def _clipped_matches(prediction: Tags, references: Sequence[Tags], order: int) -> int:
    allowed = _ngram_counts(references[0], order)
    for reference in references[1:]:
        allowed = allowed | _ngram_counts(reference, order)
    matches = 0
    for ngram, count in _ngram_counts(prediction, order).items():
        limit = allowed.get(ngram, 0)
        matches += count if count < limit else limit
    return matches


def _longest_common_subsequence(first: Tags, second: Tags) -> int:
    """The bit-parallel form: one integer holds a row of the table, with a 0 wherever the row steps up."""
    if len(first) > len(second):
        first, second = second, first
    places: dict[str, int] = {}
    for place, tag in enumerate(first):
        places[tag] = places.get(tag, 0) | 1 << place
    row = ones = (1 << len(first)) - 1
    for tag in second:
        matched = row & places.get(tag, 0)
        row = ((row + matched) | (row - matched)) & ones
    return len(first) - row.bit_count()
