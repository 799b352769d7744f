"""Find the Hindi verbs and nouns of texts, from their languages and `hit-hinglish-pos`."""

from collections.abc import Iterator, Sequence
from functools import cache

from evaluate_metrics.tagging import TaggedText
from modeling_hit.predictors import BaseTagger
from paradox_hit.serving.loading import load_tagger

HINDI = "hi"
VERB, NOUN = "VERB", "NOUN"


@cache
def _pos_tagger(device: str) -> BaseTagger:
    return load_tagger("hit-hinglish-pos", device)


def hindi_words(texts: Sequence[TaggedText], device: str = "cpu") -> Iterator[list[tuple[str, str]]]:
    """For each text, its Hindi words as written, each with its part of speech."""
    words = [
        [text.text[first:end] for first, end, _ in text.spans()] if HINDI in text.tags else []
        for text in texts
    ]
    tags = _pos_tagger(str(device)).label_words(words)
    for text, own, parts in zip(texts, words, tags, strict=True):
        yield [
            (word, part)
            for word, part, language in zip(own, parts, text.languages, strict=False)
            if language == HINDI
        ]


def has_hindi_verb(texts: Sequence[TaggedText], device: str = "cpu") -> Iterator[bool]:
    """The PARADOX paper's test of whether a text is code-mixed."""
    return (any(part == VERB for _, part in words) for words in hindi_words(texts, device))
