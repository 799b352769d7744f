"""What both reports measure on tagged texts."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import pandas as pd
from datasets import Dataset

from evaluate_metrics.inputs import as_texts
from evaluate_metrics.labels import Tags
from evaluate_metrics.mixing import cmi
from evaluate_metrics.tagging import TaggedText
from paradox_hit.errors import InputError

_WORDS_LISTED = 12
_SAMPLES = 12


def authors_and_texts(corpus: Dataset) -> tuple[list[str], list[str]]:
    """A text without an author has the author ""."""
    if "text" not in corpus.column_names:
        raise InputError(f"The corpus has no column 'text', only {corpus.column_names}.")
    authors = corpus["author"][:] if "author" in corpus.column_names else [None] * len(corpus)
    return ["" if author is None else str(author) for author in authors], as_texts(corpus["text"][:], "text")


def languages_by_frequency(texts: Sequence[TaggedText], what: str) -> list[str]:
    counts = Counter(chain.from_iterable(text.tags for text in texts))
    if not counts:
        raise InputError(
            f"The tagger gave no word of {what} a language. "
            "Check that the text column is the right one, and that the tagger knows these languages."
        )
    return [language for language, _ in counts.most_common()]


def mixing_table(texts: Sequence[Tags], language: str) -> pd.DataFrame:
    """Each text's CMI, its share of `language`, and its number of words that have a language."""
    rows = [(cmi(tags), tags.count(language) / max(len(tags), 1), len(tags)) for tags in texts]
    return pd.DataFrame(rows, columns=["cmi", "share", "words"])


def frequent_words(texts: Sequence[TaggedText]) -> dict[str, list[dict]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for word, language in text.words():
            counts[language][word.lower()] += 1
    return {
        language: [{"word": word, "count": count} for word, count in words.most_common(_WORDS_LISTED)]
        for language, words in counts.items()
    }


def sample_places(count: int, seed: int) -> list[int]:
    return sorted(random.Random(seed).sample(range(count), min(count, _SAMPLES)))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
