"""Words from outside the corpora: wordfreq's English and Hindi lists, and cased models' vocabularies."""

import random
from collections import defaultdict
from dataclasses import dataclass

from transformers import AutoTokenizer

from paradox_hit.errors import InputError
from paradox_hit.languages.scripts import is_devanagari, romanize, without_loans

# Each with the mark that its vocabulary puts at a word's start.
ENGLISH_VOCABULARIES = {"google-bert/bert-base-cased": "", "FacebookAI/roberta-base": "Ġ"}
MULTILINGUAL_VOCABULARIES = {
    "google-bert/bert-base-multilingual-cased": "",
    "FacebookAI/xlm-roberta-base": "▁",
}
_SPELLINGS_PER_WORD = 4
_RAREST_ENGLISH = 3e-7


@dataclass
class WordLists:
    """`english`, `devanagari` and `romanized` give shares of running text; `ranks` are of cased words."""

    english: dict[str, float]
    devanagari: dict[str, float]
    romanized: dict[str, float]
    ranks: list[dict[str, int]]

    def is_name(self, word: str) -> bool:
        """Whether English text has this lowercase word mostly with a capital."""
        lower, capital = (
            min(ranks.get(form, 10**6) for ranks in self.ranks[: len(ENGLISH_VOCABULARIES)] for form in forms)
            for forms in ([word], [word.title(), word.upper()])
        )
        return capital < lower == 10**6 or 3 * capital < lower < 10**6

    def by_label(self) -> list[dict[str, float]]:
        """Latin-script words that are Hindi, English and names."""
        return [self._hindi_words(), self._english_words(), self._names()]

    def likeliest_first(self) -> list[str]:
        shares = {
            word: share for words in (*self.by_label(), self.devanagari) for word, share in words.items()
        }
        return sorted(shares, key=shares.__getitem__, reverse=True)

    def _english_words(self) -> dict[str, float]:
        return {
            word: share
            for word, share in self.english.items()
            if share > max(_RAREST_ENGLISH, self.romanized.get(word, 0)) and len(word) > 2
            and not self.is_name(word)
        }  # fmt: skip

    def _hindi_words(self) -> dict[str, float]:
        """Latin spellings. Those that English has too are mostly loans and names."""
        return {
            word: share
            for word, share in self.romanized.items()
            if len(word) > 2 and self.english.get(word, 0) < _RAREST_ENGLISH
        }

    def _names(self) -> dict[str, float]:
        return {word: share for word, share in self.english.items() if len(word) > 3 and self.is_name(word)}


def word_frequencies(language: str) -> dict[str, float]:
    """Each word's share of running text in "en" or "hi", the commonest first."""
    try:
        from wordfreq import get_frequency_dict
    except ImportError:
        raise InputError("This recipe needs wordfreq: pip install 'paradox-hit[tagger]'.") from None
    return get_frequency_dict(language)


def load_word_lists() -> WordLists:
    english = {
        word: share
        for word, share in word_frequencies("en").items()
        if word.isascii() and word.replace("'", "").isalpha()
    }
    devanagari = {word: share for word, share in word_frequencies("hi").items() if is_devanagari(word)}
    romanized: dict[str, float] = defaultdict(float)
    rng, native = random.Random(0), without_loans(devanagari)
    for _ in range(_SPELLINGS_PER_WORD):
        for word, spelling in zip(native, romanize(native, rng), strict=True):
            romanized[spelling] += devanagari[word] / _SPELLINGS_PER_WORD
    vocabularies = {**ENGLISH_VOCABULARIES, **MULTILINGUAL_VOCABULARIES}
    return WordLists(english, devanagari, dict(romanized), [_ranks(*entry) for entry in vocabularies.items()])


def _ranks(model: str, mark: str) -> dict[str, int]:
    vocabulary = AutoTokenizer.from_pretrained(model).get_vocab()
    return {token.removeprefix(mark): rank for token, rank in vocabulary.items() if token.startswith(mark)}
