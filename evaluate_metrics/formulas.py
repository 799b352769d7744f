"""The code-mixing metrics as plain functions of language tags, with their names and signatures."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Sized
from functools import cache
from itertools import chain, groupby
from statistics import fmean

import numpy as np

Tags = tuple[str, ...]
"""The languages of a text's words, in order."""

# How reports, pages and tables write the name of each score.
DISPLAY_NAMES = {
    "cm_bleu": "CM BLEU",
    "cm_rouge1": "CM Rouge-1",
    "cm_rougeL": "CM Rouge-L",
    "cm_ks": "CM KS",
    "cmi": "CMI",
    "m_index": "M-index",
    "switch_point_fraction": "Switch-point fraction",
    "burstiness": "Burstiness",
    "span_entropy": "Span entropy",
}
# Part of every signature. Increase it whenever a change to a formula, or to what a word is, changes a score.
DEFINITIONS_VERSION = 2


def sign(name: str, **settings: object) -> str:
    """`name|setting:value|...`, in the manner of sacrebleu."""
    fields = {**settings, "version": DEFINITIONS_VERSION}
    return "|".join([name, *(f"{key}:{value}" for key, value in fields.items())])


def reference_count(groups: Iterable[Sized]) -> int | str:
    counts = set(map(len, groups))
    return counts.pop() if len(counts) == 1 else "varying"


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


# Python has no script property, but a letter's Unicode name begins with its script.
_AFTER_SCRIPT_NAME = re.compile(r" (?:CAPITAL|CHARACTER|LETTER|LIGATURE|SIGN|SMALL|SYLLABLE|UNIFIED)\b.*")


def script_shares(words: Iterable[str]) -> dict[str, float]:
    return shares(Counter(filter(None, map(script_of, words))))


def script_of(word: str) -> str | None:
    """The script of a word's first letter, such as "Latin" or "Devanagari"."""
    return next(filter(None, map(_script_of_letter, word)), None)


@cache
def _script_of_letter(character: str) -> str | None:
    letter = unicodedata.normalize("NFKC", character)[0]  # bold and full-width letters are Latin too
    if not letter.isalpha():
        return None
    script = _AFTER_SCRIPT_NAME.sub("", unicodedata.name(letter, "UNKNOWN"))
    return {"CJK": "Han", "DEVANAGARI OM": "Devanagari", "MODIFIER": None}.get(script, script.title())
