"""Train the character model on words that people have spelt in both scripts."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from torch import Tensor

from modeling_hit.character_transducer import (
    DEVANAGARI,
    DEVANAGARI_LETTERS,
    ENGLISH,
    ROMAN_HINDI,
    input_ids,
    letter_ids,
    search,
)
from modeling_hit.modeling_transliteration import HitForTransliteration, HitTransliterationConfig
from paradox_hit.corpora.named import transliteration_sets as sets
from paradox_hit.corpora.named.transliteration_sets import WordPair
from paradox_hit.languages.spelling import drop_schwas, misspell
from paradox_hit.training import Task

_ROMAN_WORD = re.compile("[a-z]{1,24}")
_DEVANAGARI_WORD = re.compile(f"[{DEVANAGARI_LETTERS}]{{1,24}}")
_NOT_IN_LOANS = re.compile("[तदधभघझखछठढणष]|ड़")  # but for "th", English has none of these sounds
_RAREST_LOAN = 3e-7
_MOST_REPEATS = 2  # of a pair that several people attested
_WITHOUT_SCHWAS, _MISSPELT = 0.15, 0.1  # shares of the Roman words that are shown as chat types them


@dataclass
class WordPairs:
    """Training pairs by their source. None holds a word of Dakshina's validation or test split."""

    dakshina: list[WordPair]
    aksharantar: list[WordPair]
    fire: list[WordPair]
    tweets: list[WordPair]
    validation: list[WordPair]


class Example(NamedTuple):
    word: str
    kind: str
    target: str


def load_word_pairs() -> WordPairs:
    validation = _usable(sets.dakshina_words("validation"))
    held_out = {pair.devanagari for pair in validation + _usable(sets.dakshina_words("test"))}
    tweets = [
        WordPair(word.typed, word.norm)
        for tweet in sets.ud_tweets("train")
        for word in tweet
        if word.language == "hi"
    ]
    sources = (sets.dakshina_words("train"), sets.aksharantar_words(), sets.fire_words(), tweets)
    dakshina, aksharantar, fire, tweets = (
        [pair for pair in _usable(pairs) if pair.devanagari not in held_out] for pairs in sources
    )
    return WordPairs(dakshina, aksharantar, fire, tweets, validation)


def character_task(pairs: WordPairs, english: Mapping[str, float], config: HitTransliterationConfig) -> Task:
    """`english` gives English words' frequencies, to find the loans among the pairs."""
    # Only these two show how people type: the others' spellings were mined, or follow a scheme.
    typed = [
        pair for pair in pairs.dakshina + pairs.tweets for _ in range(min(pair.attestations, _MOST_REPEATS))
    ]
    every = typed + pairs.aksharantar + pairs.fire
    examples = [
        *(Example(roman, ROMAN_HINDI, devanagari) for roman, devanagari, _ in every),
        *(Example(pair.roman, ENGLISH, pair.devanagari) for pair in every if is_loan(pair, english)),
        *(Example(devanagari, DEVANAGARI, roman) for roman, devanagari, _ in typed),
    ]
    return Task(
        HitForTransliteration(config),
        None,
        examples,
        lengths=[len(example.word) for example in examples],
        collate=_collate,
        validate=partial(_accuracies, pairs.validation),
        metric="mean_accuracy",
        greater_is_better=True,
    )


def is_loan(pair: WordPair, english: Mapping[str, float]) -> bool:
    return (
        len(pair.roman) > 3
        and english.get(pair.roman, 0) > _RAREST_LOAN
        and ("th" in pair.roman or not _NOT_IN_LOANS.search(pair.devanagari))
    )


def _usable(pairs: Iterable[WordPair]) -> list[WordPair]:
    """In lowercase and NFD, with repeats added up."""
    counts: defaultdict[tuple[str, str], int] = defaultdict(int)
    for roman, devanagari, attestations in pairs:
        counts[roman.lower(), unicodedata.normalize("NFD", devanagari)] += attestations
    return [
        WordPair(roman, devanagari, count)
        for (roman, devanagari), count in counts.items()
        if _ROMAN_WORD.fullmatch(roman) and _DEVANAGARI_WORD.fullmatch(devanagari)
    ]


def _collate(examples: list[Example]) -> dict[str, Tensor]:
    words = [_as_in_chat(word) if kind == ROMAN_HINDI else word for word, kind, _ in examples]
    labels = letter_ids([example.target for example in examples])
    return {
        "input_ids": input_ids(words, [example.kind for example in examples]),
        "labels": labels.masked_fill(labels == 0, -100),
    }


def _as_in_chat(word: str) -> str:
    chance = random.random()
    if chance < _WITHOUT_SCHWAS:
        return drop_schwas(word)
    noisy = misspell(word, is_english=False) if chance < _WITHOUT_SCHWAS + _MISSPELT else word
    return noisy if len(noisy) <= len(word) + 1 else word  # long stretches are cut before the model sees them


def _accuracies(pairs: Sequence[WordPair], model: HitForTransliteration) -> dict[str, float]:
    """The share of words whose likeliest spelling is one of their references, in each direction."""
    scores = {}
    for name, kind, side in [("to_devanagari", ROMAN_HINDI, 0), ("to_roman", DEVANAGARI, 1)]:
        references = defaultdict(set)
        for roman, devanagari, _ in pairs:
            references[(roman, devanagari)[side]].add((devanagari, roman)[side])
        words = sorted(references, key=len)
        found = (search(lattice, beams=4) for lattice in model.transducer.lattices(words, kind))
        right = [
            max(own, key=own.__getitem__, default="") in references[word]
            for word, own in zip(words, found, strict=True)
        ]
        scores[f"{name}_accuracy"] = sum(right) / len(right)
    return {**scores, "mean_accuracy": sum(scores.values()) / 2}
