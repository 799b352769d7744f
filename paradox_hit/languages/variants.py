"""Other ways to type the same words, one for one, so that a text's label or tags hold for each variant."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from modeling_hit.character_transducer import DEVANAGARI, ENGLISH, ROMAN_HINDI
from modeling_hit.speller import DEVANAGARI_WORD, ROMAN_WORD, plain_form
from paradox_hit.languages.scripts import shipped_transliterator
from paradox_hit.languages.spelling import COMMON_SPELLINGS, misspell

Words = list[str]

_ALL_IN_DEVANAGARI = 0.6  # the share of texts whose English words and names change script too
_RESPELT, _MISSPELT = 0.4, 0.1  # of the common words and of the others, in a text that is respelt


def in_other_script(texts: Sequence[Words], rng: random.Random, min_count: int = 1) -> list[Words]:
    """A text with Devanagari comes back in Roman letters, and any other in Devanagari.

    Words are read out of context, which is quick. One that `texts` have under `min_count` times stays.
    """
    transliterator = shipped_transliterator()
    speller, counts = transliterator.speller, Counter(word.lower() for word in chain(*texts))

    def directions(words: Words, languages: list[str]) -> list[str | None]:
        if any(map(DEVANAGARI_WORD.search, words)):
            return [DEVANAGARI if DEVANAGARI_WORD.fullmatch(plain_form(word)) else None for word in words]
        every_word = rng.random() < _ALL_IN_DEVANAGARI
        return [
            None
            if not ROMAN_WORD.fullmatch(plain_form(word)) or (language != "hi" and not every_word)
            else ENGLISH
            if language == "en" or (language == "other" and word.lower() in speller.word_model.english)
            else ROMAN_HINDI
            for word, language in zip(words, languages, strict=True)
        ]

    kinds = map(directions, texts, transliterator.tagger.label_words(texts))
    wanted = [list(zip(words, own, strict=True)) for words, own in zip(texts, kinds, strict=True)]
    distinct = [
        (word, kind) for word, kind in dict.fromkeys(chain(*wanted)) if counts[word.lower()] >= min_count
    ]
    options = {}
    for kind in (DEVANAGARI, ENGLISH, ROMAN_HINDI):
        forms = {word: plain_form(word) for word, own in distinct if own == kind}
        found = speller.options(forms.values(), kind)
        options.update({(word, kind): found[form] for word, form in forms.items()})

    def convert(word: str, kind: str | None) -> str:
        if kind is None or not (own := options.get((word, kind))):
            return word
        return (
            rng.choices(list(own), list(own.values()))[0] if kind == DEVANAGARI else next(iter(own))
        ) or word

    return [[convert(*pair) for pair in pairs] for pairs in wanted]


def respell(words: Words) -> Words:
    """Some words as chat spells them. It draws from `random`, which the training loop seeds."""

    def respelt(word: str) -> str:
        if forms := COMMON_SPELLINGS.get(word.lower()):
            return random.choice(forms) if random.random() < _RESPELT else word
        if random.random() < _MISSPELT and word.isascii() and word.isalpha():
            return misspell(word, is_english=random.random() < 0.3)
        return word

    return list(map(respelt, words))
