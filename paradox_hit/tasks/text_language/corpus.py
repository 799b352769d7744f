"""The sources' texts as words, each with a language that its words bear out."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tqdm.auto import tqdm

from modeling_hit.words import can_have_language, normalize_word, split_words
from paradox_hit.corpora import Cleaner, HeldOut
from paradox_hit.corpora.named.running_text import held_out_texts
from paradox_hit.languages.scripts import is_devanagari
from paradox_hit.languages.word_lists import word_frequencies
from paradox_hit.tasks.text_language.sources import MODEL_WRITTEN, SOURCES

_CLEANER = Cleaner(lowercase=False)
_SHORT = 3  # letters. English lists have most such strings, so only the commonest count.
_RAREST_ENGLISH, _RAREST_SHORT_ENGLISH = 1e-6, 2e-5
_LEAST_OWN_SHARE, _MOST_OWN_SHARE_IN_ENGLISH = 0.2, 0.15
_FEWEST_FOR_A_NAME = 3


class Text(NamedTuple):
    words: list[str]  # without handles, numbers and punctuation
    language: str
    source: str
    written: str  # as the source has it


class SharedWords(NamedTuple):
    """The lowercase words that turn up in every language."""

    english: frozenset[str]
    names: frozenset[str]

    def is_own(self, word: str) -> bool:
        return (lower := word.lower()) not in self.english and lower not in self.names

    def language_of(self, words: Sequence[str], claimed: str) -> str | None:
        """`en` for plain English, whatever the source has `claimed`. None where the words leave it open."""
        own = sum(map(self.is_own, words))
        is_english = sum(word.lower() in self.english for word in words) >= max(len(words) / 2, 3)
        if claimed == "en":
            return claimed if is_english and own <= _MOST_OWN_SHARE_IN_ENGLISH * len(words) else None
        if not own:
            return "en" if is_english else None
        return claimed if own >= max(_LEAST_OWN_SHARE * len(words), min(len(words) / 3, 2)) else None


class Corpus(NamedTuple):
    splits: dict[str, list[Text]]
    shared: SharedWords


def load_corpus() -> Corpus:
    """`train` has no text that any set holds out."""
    splits: dict[str, list[Text]] = {"train": [], "validation": [], "test": []}
    for name, source in tqdm(SOURCES.items(), desc="reading", disable=None):
        for split, rows in source.read().items():
            distinct = {row["text"]: row["label"] for row in rows}
            splits[split] += [Text(spoken_words(text), own, name, text) for text, own in distinct.items()]
    own_held_out = (text.written for text in splits["validation"] + splits["test"])
    held_out = HeldOut(map(split_words, {*held_out_texts(), *own_held_out}))
    splits["train"] = [text for text in splits["train"] if split_words(text.written) not in held_out]
    shared = SharedWords(
        _english_words(word_frequencies("en")), _names(text.words for text in splits["train"])
    )
    return Corpus({split: checked(texts, shared) for split, texts in splits.items()}, shared)


def without_sources(corpus: Corpus, names: Sequence[str]) -> Corpus:
    """The corpus with these sources in its test split alone."""
    splits = {
        split: [text for text in texts if split == "test" or text.source not in names]
        for split, texts in corpus.splits.items()
    }
    return corpus._replace(splits=splits)


def spoken_words(text: str) -> list[str]:
    return [normalize_word(word) for word in split_words(_CLEANER(text)) if can_have_language(word)]


def checked(texts: Iterable[Text], shared: SharedWords) -> list[Text]:
    """The texts whose language is plain, in Roman script or Devanagari. Model-written ones are trusted."""
    kept = []
    for text in texts:
        words = [
            word for word in text.words if _is_roman(word) or (text.language == "hi" and is_devanagari(word))
        ]
        if words and len(words) >= len(text.words) / 2:
            is_trusted = text.source == MODEL_WRITTEN
            if language := text.language if is_trusted else shared.language_of(words, text.language):
                kept.append(text._replace(words=words, language=language))
    return kept


def _is_roman(word: str) -> bool:
    return unicodedata.normalize("NFD", word)[:1].isascii()


def _english_words(shares: Mapping[str, float]) -> frozenset[str]:
    return frozenset(
        word
        for word, share in shares.items()
        if share >= (_RAREST_SHORT_ENGLISH if len(word) <= _SHORT else _RAREST_ENGLISH)
    )


def _names(texts: Iterable[Sequence[str]]) -> frozenset[str]:
    """The words that mostly have a capital where the word before has none."""
    counts = Counter(word for words in texts for before, word in pairwise(words) if before.islower())
    return frozenset(
        word.lower()
        for word, count in counts.items()
        if word.istitle() and len(word) > _SHORT and count >= max(_FEWEST_FOR_A_NAME, counts[word.lower()])
    )
