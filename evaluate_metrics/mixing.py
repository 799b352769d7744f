"""How much and in what rhythm texts mix their languages."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import fmean

from evaluate_metrics.labels import Tags


def cmi(tags: Tags) -> float:
    """The share of words outside the most frequent language; 0 without words."""
    return (len(tags) - max(map(tags.count, set(tags)))) / len(tags) if tags else 0.0


def author_means(values: Iterable[float], authors: Iterable[str]) -> dict[str, float]:
    """Each author's mean, in order of first appearance."""
    grouped = defaultdict(list)
    for value, author in zip(values, authors, strict=True):
        grouped[author].append(value)
    # KS counts ties, so means that differ only by rounding errors must come out equal.
    return {author: round(fmean(group), 12) for author, group in grouped.items()}


def cmi_distance(
    predictions: Sequence[Tags], references: Sequence[Sequence[Tags]], authors: Sequence[str] | None = None
) -> float:
    """CM KS: the Kolmogorov-Smirnov distance between generated and real CMI, of authors if given."""
    from scipy.stats import ks_2samp

    generated = [cmi(tags) for tags in predictions]
    real = [cmi(tags) for group in references for tags in group]
    if authors is not None:
        real_authors = [author for author, group in zip(authors, references, strict=True) for _ in group]
        generated = list(author_means(generated, authors).values())
        real = list(author_means(real, real_authors).values())
    # The p-value is not used. Its approximation is the quick one, but divides by zero for single values.
    method = "asymp" if len(generated) > 1 else "exact"
    return float(ks_2samp(generated, real, method=method).statistic)


def mixing_statistics(texts: Iterable[Tags], language_count: int = 0) -> dict:
    """The corpus measures of Guzmán et al. (2017). A span is a run of one language within a text.

    `language_count` is the k of the M-index; 0 takes the number of languages that occur.
    """
    words: Counter[str] = Counter()
    spans: Counter[int] = Counter()
    text_count = 0
    for tags in filter(None, texts):
        text_count += 1
        for language, run in groupby(tags):
            length = len(tuple(run))
            words[language] += length
            spans[length] += 1
    word_count, span_count = words.total(), spans.total()
    language_count = language_count or len(words)
    m_index = burstiness = 0.0
    if span_count:
        mean = word_count / span_count
        deviation = math.sqrt(sum(n * (length - mean) ** 2 for length, n in spans.items()) / span_count)
        burstiness = (deviation - mean) / (deviation + mean)
        if language_count > 1:
            m_index = (word_count**2 / sum(n**2 for n in words.values()) - 1) / (language_count - 1)
    return {
        "m_index": m_index,
        "switch_point_fraction": (span_count - text_count) / max(word_count - text_count, 1),
        "burstiness": burstiness,
        "span_entropy": math.fsum(n / span_count * math.log2(span_count / n) for n in spans.values()),
        "language_shares": shares(words),
    }


def shares(counts: Counter[str]) -> dict[str, float]:
    """The largest comes first."""
    total = counts.total()
    return {name: count / total for name, count in counts.most_common()}
