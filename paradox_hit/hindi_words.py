"""Find the Hindi verbs and nouns of texts, from their languages and `hit-hinglish-pos`."""

import random
from collections.abc import Iterator, Sequence
from functools import cache

from evaluate_metrics.tagging import TaggedText
from modeling_hit import WordTagger
from paradox_hit.tasks.language_tagger.romanize import is_devanagari, romanize

HINDI = "hi"
VERB, NOUN = "VERB", "NOUN"


@cache
def _pos_tagger() -> WordTagger:
    return WordTagger.from_pretrained("hit-hinglish-pos")


def hindi_words(texts: Sequence[TaggedText]) -> Iterator[list[tuple[str, str]]]:
    """For each text, its Hindi words as written, each with its part of speech."""
    words = [
        [text.text[first:end] for first, end, _ in text.spans()] if HINDI in text.tags else []
        for text in texts
    ]
    tags = _pos_tagger().label_words([list(map(_in_roman_script, own)) for own in words])
    for text, own, parts in zip(texts, words, tags, strict=True):
        yield [
            (word, part)
            for word, part, language in zip(own, parts, text.languages, strict=False)
            if language == HINDI
        ]


def has_hindi_verb(texts: Sequence[TaggedText]) -> Iterator[bool]:
    """The PARADOX paper's test of whether a text is code-mixed."""
    return (any(part == VERB for _, part in words) for words in hindi_words(texts))


def _in_roman_script(word: str) -> str:
    """The tagger of parts of speech has seen no Devanagari."""
    return (word and is_devanagari(word) and romanize(word, random.Random(0))) or word
