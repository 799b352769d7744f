"""The most frequent Hindi verbs and nouns (PARADOX, Figure 5)."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from evaluate_metrics.tagging import TaggedText
from paradox_hit.hindi_words import HINDI, NOUN, VERB, hindi_words
from paradox_hit.reports.sections import Cell, Section, Table

_MOST_TEXTS = 2000  # enough for the top of the lists, and a large corpus is not tagged twice
_WORDS_LISTED = 10
_PARTS = {"verbs": VERB, "nouns": NOUN}

TopWords = dict[str, list[dict]]


def top_hindi_words(texts: Sequence[TaggedText], seed: int) -> TopWords:
    """Words with their counts, under "verbs" and "nouns"."""
    with_hindi = [text for text in texts if HINDI in text.tags]
    sample = random.Random(seed).sample(with_hindi, min(len(with_hindi), _MOST_TEXTS))
    counts = Counter((word.lower(), part) for word, part in chain.from_iterable(hindi_words(sample)))
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return {
        name: [{"word": word, "count": count} for (word, part), count in ranked if part == wanted][
            :_WORDS_LISTED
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
