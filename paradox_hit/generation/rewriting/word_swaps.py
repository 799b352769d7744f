"""Vary a pair in the words that both its sides share, so that the translator learns to copy any word."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import regex

from paradox_hit.generation.rewriting.facts import MOST_PLACEHOLDERS
from paradox_hit.generation.rewriting.pairs import Pair

_SWAPPED = 0.2  # of the shared words
_MASKED = 0.15  # of the pairs, in which a run of shared words becomes a placeholder
_UNPUNCTUATED = 0.25
# Both languages have these spellings, or they are no content words.
_NEVER_SWAPPED = frozenset(
    "a an the to me my is are do so or and but not no in on of for at by i you it we he hi main par mat "  # noqa: SIM905
    "use us please pls ok okay yes hello sorry thanks thank am pm".split()
)
_LIGHT_VERB = regex.compile(r"kar\w*|ki[yj]\w+|ho|ho[gnt]\w+|hu[aie]")
_ENDING = regex.compile(r"(?:ed|ing|ly|(?<!s)s)$|$")

Place = tuple[str, str, bool, bool]  # what makes two words fit the same place


class WordSwaps:
    """Draws from `random`, which the training loop seeds."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        found: defaultdict[Place, set[tuple[str, str]]] = defaultdict(set)
        for english, hinglish, _ in pairs:
            for left, right, place in _shared_words(english, hinglish):
                found[place].add((english[left].lower(), hinglish[right].lower()))
        # Each word counts once, so that most draws are rare words.
        self.words = {place: sorted(words) for place, words in found.items()}

    def vary(self, english: Sequence[str], hinglish: Sequence[str]) -> tuple[list[str], list[str]]:
        english, hinglish = list(english), list(hinglish)
        shared = list(_shared_words(english, hinglish))
        for left, right, place in shared:
            if random.random() < _SWAPPED and place in self.words:
                english[left], hinglish[right] = random.choice(self.words[place])
        nouns = [
            (left, right) for left, right, (_, _, is_verb, differs) in shared if not (is_verb or differs)
        ]
        unused = [name for n in range(MOST_PLACEHOLDERS) if (name := f"<x{n}>") not in english]
        if nouns and unused and random.random() < _MASKED:
            left, right = random.choice(nouns)
            length = 1
            while (left + length, right + length) in nouns:
                length += 1
            english[left : left + length] = hinglish[right : right + length] = [random.choice(unused)]
        ends_alike = len(english) > 1 and english[-1] == hinglish[-1] and english[-1] in ".?!"
        if ends_alike and random.random() < _UNPUNCTUATED:
            return english[:-1], hinglish[:-1]
        return english, hinglish


def _shared_words(english: Sequence[str], hinglish: Sequence[str]) -> Iterator[tuple[int, int, Place]]:
    """Where each side has a word that the Hinglish keeps, as it is or as its stem: cancelled, cancel."""
    source, target = [word.lower() for word in english], [word.lower() for word in hinglish]
    for left, word in enumerate(source):
        if word in _NEVER_SWAPPED or not word.isalpha() or source.count(word) > 1:
            continue
        cut = match.start() if (match := _ENDING.search(word)) else len(word)
        stem, ending = word[:cut], word[cut:]
        stems = [stem, stem + "e", stem[:-1]] if ending in ("ed", "ing") and len(stem) > 2 else []
        kept = next((form for form in [word, *stems] if target.count(form) == 1), None)
        if kept is None or (kept != word and kept in source):
            continue
        right = target.index(kept)
        following = [other for other in target[right + 1 : right + 4] if other not in ("nahi", "kyun", "mat")]
        is_verb = bool(following and _LIGHT_VERB.fullmatch(following[0]))
        if kept == word or is_verb:
            before = source[left - 1] if left and kept == word else ""
            yield left, right, (before, ending, is_verb, kept != word)
