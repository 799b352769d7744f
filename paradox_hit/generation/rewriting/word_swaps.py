"""Vary a pair each time that it is trained on, so that the translator learns to copy any word."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import regex

from paradox_hit.generation.rewriting.facts import MOST_PLACEHOLDERS
from paradox_hit.generation.rewriting.pairs import Pair

_SWAPPED = 0.2  # of the shared words
_MADE_UP = 0.04  # of the shared words. An unknown verb can only be copied whole, ending and all.
_MASKED = 0.15  # of the pairs, in which a run of shared words becomes a placeholder
_UNPUNCTUATED = 0.2
_REWORDED = 0.3  # of the pairs that have one of the wordings below
_PREFIXES = ("mis", "out", "over", "under", "sub", "inter", "pro", "con")
_WORDINGS = """
    i am|i'm|im, i have been|i've been, i will|i'll, i would|i'd, we will|we'll, we are|we're, you are|you're,
    they are|they're, it is|it's|its, that is|that's, there is|there's, what is|what's, do not|don't|dont,
    does not|doesn't|doesnt, did not|didn't|didnt, is not|isn't|isnt, are not|aren't, was not|wasn't,
    have not|haven't|havent, has not|hasn't|hasnt, will not|won't|wont, cannot|can't|cant, could not|couldn't,
    can you|could you|can u, unable to|not able to, nobody|no one, someone|somebody, anyone|anybody,
    even though|although, whenever|every time, as soon as possible|asap|at the earliest,
    immediately|right away, i would like to|i want to|i wish to, talk to|speak to|speak with,
    bought|purchased, your|ur
"""
_SAME_WORDING = {
    wording: group.split("|")
    for group in map(str.strip, _WORDINGS.split(","))
    for wording in group.split("|")
}
_WORDING = regex.compile(
    r"(?i)(?<!\S)\L<known>(?!\S)", known=list(_SAME_WORDING.keys() - {"its"})
)  # or "iska"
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
        source, target = list(english), list(hinglish)
        shared = list(_shared_words(source, target))
        for left, right, place in shared:
            if random.random() < _SWAPPED and place in self.words:
                source[left], target[right] = random.choice(self.words[place])
            if random.random() < _MADE_UP:
                source[left] = target[right] = random.choice(_PREFIXES) + source[left].lower()
        nouns = [
            (left, right) for left, right, (_, _, is_verb, differs) in shared if not (is_verb or differs)
        ]
        unused = [name for n in range(MOST_PLACEHOLDERS) if (name := f"<x{n}>") not in source]
        if nouns and unused and random.random() < _MASKED:
            left, right = random.choice(nouns)
            length = 1
            while (left + length, right + length) in nouns:
                length += 1
            source[left : left + length] = target[right : right + length] = [random.choice(unused)]
        if random.random() < _REWORDED:
            source = _WORDING.sub(_reword, " ".join(source)).split()
        ends_alike = len(source) > 1 and source[-1] == target[-1] and source[-1] in ".?!"
        if ends_alike and random.random() < _UNPUNCTUATED:
            return [source[0].lower(), *source[1:-1]], target[:-1]
        return source, target


def _reword(found: regex.Match[str]) -> str:
    wording = random.choice(_SAME_WORDING[found[0].lower()])
    return wording.capitalize() if found[0][0].isupper() else wording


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
