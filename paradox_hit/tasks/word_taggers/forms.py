"""A labelled set as written, in lower case and in Devanagari, and a tagger's score on each form."""

from collections.abc import Callable, Mapping, Sequence

from paradox_hit.languages.scripts import shipped_transliterator
from paradox_hit.tasks.hit.metrics import tag_scores
from paradox_hit.tasks.word_taggers.tag_sets import Tagged

Texts = Sequence[Sequence[str]]


def in_devanagari(texts: Texts, english: bool) -> list[list[str]]:
    """Word for word, and read in context. With `english`, English words and names change script too."""
    conversions = shipped_transliterator().to_devanagari(map(" ".join, texts), english)
    return [conversion.text.split(" ") for conversion in conversions]


def in_each_form(rows: Sequence[Tagged]) -> dict[str, list[Tagged]]:
    texts = [row.words for row in rows]
    forms = {
        "as_written": texts,
        "lower_case": [[word.lower() for word in words] for words in texts],
        "hindi_in_devanagari": in_devanagari(texts, english=False),
        "all_in_devanagari": in_devanagari(texts, english=True),
    }
    return {
        name: [Tagged(words, row.tags) for words, row in zip(own, rows, strict=True)]
        for name, own in forms.items()
    }


def score_forms(
    label_words: Callable[[Texts], Texts], forms: Mapping[str, Sequence[Tagged]], metric: str
) -> dict[str, float]:
    return {
        name: tag_scores([row.tags for row in rows], label_words([row.words for row in rows]))[metric]
        for name, rows in forms.items()
    }
