"""What both the corpus report and the generation report count in tagged texts."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import pandas as pd
from datasets import Dataset

from evaluate_metrics.formulas import Tags, cmi
from evaluate_metrics.input_checks import as_texts
from evaluate_metrics.tagging import TaggedText
from paradox_hit.errors import InputError
from paradox_hit.languages.parts_of_speech import HINDI, NOUN, VERB, hindi_words
from paradox_hit.reports.report import Cell, Section, Table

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


_MOST_TEXTS = 2000  # enough for the top of the lists, and a large corpus is not tagged twice
_HINDI_WORDS_LISTED = 10
_PARTS = {"verbs": VERB, "nouns": NOUN}

TopWords = dict[str, list[dict]]


def top_hindi_words(texts: Sequence[TaggedText], seed: int, device: str = "cpu") -> TopWords:
    """Words with their counts, under "verbs" and "nouns"."""
    with_hindi = [text for text in texts if HINDI in text.tags]
    sample = random.Random(seed).sample(with_hindi, min(len(with_hindi), _MOST_TEXTS))
    counts = Counter((word.lower(), part) for word, part in chain.from_iterable(hindi_words(sample, device)))
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return {
        name: [{"word": word, "count": count} for (word, part), count in ranked if part == wanted][
            :_HINDI_WORDS_LISTED
        ]
        for name, wanted in _PARTS.items()
    }


def hindi_word_sections(sources: Mapping[str, TopWords]) -> list[Section]:
    """No section where there is no Hindi."""
    columns = {
        f"{name.title()}{source and f', {source}'}": top[name]
        for name in _PARTS
        for source, top in sources.items()
    }
    rows: list[list[Cell]] = [
        [
            rank + 1,
            *(
                f"{words[rank]['word']} {words[rank]['count']:,}" if rank < len(words) else ""
                for words in columns.values()
            ),
        ]
        for rank in range(max(map(len, columns.values())))
    ]
    note = f"With their counts in up to {_MOST_TEXTS:,} texts that have Hindi, as hit-hinglish-pos tags them."
    return [Table("Top Hindi verbs and nouns", note, ["", *columns], rows)] if rows else []
