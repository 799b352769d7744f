"""The corpus of `paradox-hinglish-large`: masked, without repeats, abuse or held-out text."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex
from datasets import DatasetDict
from tqdm.auto import tqdm

from modeling_hit.words import plain_words
from modeling_paradox import is_abusive
from paradox_hit.corpora import Cleaner, load_author_corpus, with_history
from paradox_hit.corpora.named.running_text import TEXT_SOURCES, held_out_texts

logger = logging.getLogger(__name__)

REGISTERS = ["tweet", "chat", "request", "review"]
_SHARED_WORDS = 8  # in a row, with a held-out text, are too many
_MOST_WORDS = 70
_CLEANER = Cleaner()
_LEADING_DEBRIS = regex.compile(r"^(?:rt\b|\P{L})+")
_SPACE_BEFORE_PUNCTUATION = regex.compile(r" (?=[,.?!।])| (?=' (?:s|t|m|re|ll|ve|d)\b)|(?<= ') ")
_MASKED_INSIDE = regex.compile(r"[\d#]")


class Text(NamedTuple):
    """`has_gap` says that masking took a number or a hashtag out of it, and may have broken the sentence."""

    text: str
    register: str
    source: str
    has_gap: bool = False


class TextFilter:
    """Lets each text pass once, unless it is abusive or overlaps one of the `held_out` texts."""

    def __init__(self, held_out: Iterable[str]) -> None:
        # Masking can make a text of, or split, a run of words, so both forms are held out.
        self.seen = {plain_words(form) for text in set(held_out) for form in {text, _CLEANER(text)}}
        self.held_out_runs = {run for words in self.seen for run in _runs(words)}
        self.dropped: Counter[str] = Counter()

    def passes(self, text: str) -> bool:
        words = plain_words(text)
        if not words or words in self.seen:
            reason = "empty, repeated or held out"
        elif not self.held_out_runs.isdisjoint(_runs(words)):
            reason = f"sharing {_SHARED_WORDS} words with a held-out text"
        elif is_abusive(text):
            reason = "abusive"
        else:
            self.seen.add(words)
            return True
        self.dropped[reason] += 1
        return False


def _runs(words: tuple[str, ...]) -> Iterator[int]:
    return (hash(words[start : start + _SHARED_WORDS]) for start in range(len(words) - _SHARED_WORDS + 1))


def load_authors(text_filter: TextFilter) -> tuple[DatasetDict, list[str]]:
    """`persona-twitter` with its histories, and all of its personas, even those that keep no text."""
    corpus = load_author_corpus("persona-twitter")
    personas = list(dict.fromkeys(corpus["train"]["author"][:]))
    for split in ("train", "occasional"):
        texts = corpus[split]["text"][:]
        corpus[split] = corpus[split].select(
            [row for row, text in enumerate(texts) if text_filter.passes(text)]
        )
    return with_history(corpus), personas


def load_public_texts(text_filter: TextFilter) -> list[Text]:
    texts = []
    for name, source in tqdm(TEXT_SOURCES.items(), desc="reading", disable=None):
        for raw in source.read():
            text = _SPACE_BEFORE_PUNCTUATION.sub("", _LEADING_DEBRIS.sub("", _CLEANER(raw)))
            if 1 < len(text.split()) <= _MOST_WORDS and text_filter.passes(text):
                has_gap = _MASKED_INSIDE.search(regex.sub(r"@\w+|http\S+", "", raw)) is not None
                texts.append(Text(text, source.register, name, has_gap))
    logger.info("Kept %d texts. Dropped: %s.", len(texts), dict(text_filter.dropped))
    return texts


def new_text_filter() -> TextFilter:
    return TextFilter(held_out_texts())
