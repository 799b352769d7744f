"""Rouge between sequences of language tags."""

from collections.abc import Sequence

from evaluate_metrics.labels import Tags


def rouge_1(prediction: Tags, references: Sequence[Tags]) -> float:
    """The F1 of shared tags, against the reference that suits best."""
    return max(_f1(_shared_tags(prediction, tags), prediction, tags) for tags in references)


def rouge_l(prediction: Tags, references: Sequence[Tags]) -> float:
    """The F1 of the longest common subsequence, against the reference that suits best."""
    return max(_f1(_longest_common_subsequence(prediction, tags), prediction, tags) for tags in references)


def _f1(shared: int, prediction: Tags, reference: Tags) -> float:
    return 2 * shared / (len(prediction) + len(reference)) if shared else 0.0


def _shared_tags(first: Tags, second: Tags) -> int:
    return sum(min(first.count(tag), second.count(tag)) for tag in set(first))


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
