"""Everyday Hindi nouns and adjectives. `pos-hindi` lacks most, and the teachers guess them by their ends."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from paradox_hit.languages.grammar import adjective_forms
from paradox_hit.languages.lexicon import NOUNS, shipped_lexicon
from paradox_hit.languages.scripts import standard_spellings
from paradox_hit.tasks.word_taggers.examples import Example
from paradox_hit.tasks.word_taggers.tag_sets import NER, POS, Tagged, one_hot

_OPEN_CLASSES = ("NOUN", "ADJ", "VERB", "ADV")
_SWAPPED = 0.6  # of a sentence's nouns and adjectives


def lexicon_words() -> list[Tagged]:
    """The lexicon's nouns and adjectives in both scripts, each as a row of its own."""
    entries = {pattern.entry for own in shipped_lexicon().patterns.values() for pattern in own}
    parts = {entry.hindi: "NOUN" for entry in sorted(entries) if entry.kind in NOUNS}
    for entry in sorted(entries):
        parts |= dict.fromkeys(adjective_forms(entry.hindi) if entry.kind == "adjective" else [], "ADJ")
    spellings = sorted(standard_spellings(parts).items())
    return [Tagged([word, roman], [parts[word]] * 2) for word, roman in spellings]


def settled_parts(rows: Iterable[Tagged]) -> dict[str, str]:
    """The lowercase words that have one part of speech in all the `rows`, if it is of an open class."""
    seen = defaultdict(set)
    for row in rows:
        for word, tag in zip(*row, strict=True):
            seen[word.lower()].add(tag)
    return {word: tag for word, (tag, *others) in seen.items() if not others and tag in _OPEN_CLASSES}


def with_other_words(
    rows: Iterable[Tagged], words: Sequence[str], parts: Mapping[str, str]
) -> Iterator[Tagged]:
    """Each row, with some of its words swapped for `words` of the same part of speech."""
    rng, choices = random.Random(0), defaultdict(list)
    for word in filter(parts.__contains__, words):
        choices[parts[word]].append(word)
    for row in rows:
        swapped = [
            rng.choice(choices[tag]) if tag in choices and rng.random() < _SWAPPED else word
            for word, tag in zip(*row, strict=True)
        ]
        yield Tagged(swapped, row.tags)


def corrected(example: Example, parts: Mapping[str, str]) -> Example:
    """A settled word takes its own part of speech in place of the teachers', unless they see a name."""
    probabilities = example.probabilities.copy()
    for row, word, tag in zip(probabilities, example.words, NER.likeliest(probabilities), strict=True):
        if tag == "O" and word in parts:
            row[POS.columns] = one_hot([parts[word]])[0, POS.columns]
    return replace(example, probabilities=probabilities)
