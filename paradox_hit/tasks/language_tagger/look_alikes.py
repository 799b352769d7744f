"""Examples that teach the words which Hindi and English spell alike, such as `to`, `main` and `hi`.

A translation shows which language such a word is in. Clauses of both sides are then joined, so that the word
also stands at a switch, where its neighbours mislead.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from paradox_hit.tasks.language_tagger.soft_labels import ONE_HOT, Example, Probabilities
from paradox_hit.tasks.language_tagger.sources import ENGLISH, HINDI, OTHER

Clause = list[tuple[str, Probabilities]]

# Hindi words, each with the English words that people also type for it.
_SPELLING_GROUPS = """
    toh/to mein/me/main/may main/me/may aur/or hai/he/hay hain/hen/he hi/he bhi/be se/say pe/pay par/per
    the/they arre/are usse/use hum/ham baat/bat baad/bad baar/bar paas/pass bas/bus liye/lie aage/age
    mann/man hadd/had maine/mane jaane/jane ne/nay
"""
_SPELT_ALIKE = "hi main the is us in do log use so sun ban mat door teen mere par tab jab din hum pair"
_RESPELLINGS = {word: forms for word, *forms in (group.split("/") for group in _SPELLING_GROUPS.split())}
_LOOK_ALIKES = {*_SPELT_ALIKE.split(), *(form for forms in _RESPELLINGS.values() for form in forms)}
_RESPELT = 0.5  # the share of the words that can be
_GREETINGS = ["hi", "hi", "hi", "hi", "hii", "hello", "hey"]
_ADDRESSEES = {ENGLISH: "sir mam all guys there everyone friends dear bro", HINDI: "bhai yaar dosto didi ji"}
# The share of texts that open with a greeting, that have one clause only, and that have a sign between two.
_GREETED, _ONE_CLAUSE, _PUNCTUATED = 0.08, 0.3, 0.5
_TEXTS_PER_PAIR = 3
_CLAUSE_ENDS = {",", ".", "?", "!"}
_LONGEST_CLAUSE = 14


def look_alike_examples(pairs: Sequence[tuple[Example, Example]], random: Random) -> Iterator[Example]:
    """Each pair's Hinglish, then texts of a clause in each language. The pairs have the teacher's labels."""
    english = [_settled_english(side) for side, _ in pairs]
    hinglish = [_settled_hinglish(*pair) for pair in pairs]
    yield from hinglish
    sides = _Clauses(english), _Clauses(hinglish)
    names = [word for text in english for word, own in zip(*text, strict=True) if _is_name(word, own)]
    for _ in range(_TEXTS_PER_PAIR * len(pairs)):
        first, second = sides[0].draw(random), [_respelt(*word, random) for word in sides[1].draw(random)]
        if random.random() < 0.5:
            first, second = second, first
        if random.random() < _GREETED:
            first = _greeting(names, random)
        elif random.random() < _ONE_CLAUSE:
            first = []
        if first and random.random() < _PUNCTUATED:
            first = [*first, (random.choice(",,.!"), ONE_HOT[OTHER])]
        yield Example(*map(list, zip(*first, *second, strict=True)))


def _settled_english(english: Example) -> Example:
    labels = [ONE_HOT[ENGLISH] if _is_open(word, own) else own for word, own in zip(*english, strict=True)]
    return Example(english.words, labels)


def _settled_hinglish(english: Example, hinglish: Example) -> Example:
    """A look-alike is Hindi unless the translation has kept it from the English."""
    source, target = ([word.lower() for word in side.words] for side in (english, hinglish))
    phrases, labels = set(pairwise(source)), list(hinglish.probabilities)
    for place, (word, taught) in enumerate(zip(target, hinglish.probabilities, strict=True)):
        if not _is_open(word, taught):
            continue
        if word in ENGLISH_STOP_WORDS:  # both sides may have it by chance, so it needs a neighbour too
            is_kept = not phrases.isdisjoint(pairwise(target[max(place - 1, 0) : place + 2]))
            may_be_kept = place > 0 and labels[place - 1][ENGLISH] > 0.5  # "check in" for "checked in"
        else:
            is_kept = source.count(word) == target.count(word)
            may_be_kept = any(other.startswith(word[:2]) for other in source)  # "use" for "using"
        if is_kept:
            labels[place] = ONE_HOT[ENGLISH]
        elif not may_be_kept:
            labels[place] = ONE_HOT[HINDI]
    return Example(hinglish.words, labels)


def _is_open(word: str, taught: Probabilities) -> bool:
    return word.lower() in _LOOK_ALIKES and taught[OTHER] < 0.5


def _is_name(word: str, taught: Probabilities) -> bool:
    return word.istitle() and word.isalpha() and taught[OTHER] > 0.9


class _Clauses:
    """Draws a look-alike in one language by the root of its count, then a clause that has it."""

    def __init__(self, texts: Sequence[Example]) -> None:
        groups: dict[tuple[str, bool], list[Clause]] = defaultdict(list)
        for clause in (clause for text in texts for clause in _clauses(text)):
            for word, own in clause:
                if max(own) > 0.9 and (_is_open(word, own) or word in _RESPELLINGS):
                    groups[word.lower(), own[HINDI] > 0.5].append(clause)
        self._groups = list(groups.values())
        self._weights = [len(group) ** 0.5 for group in self._groups]

    def draw(self, random: Random) -> Clause:
        return random.choice(random.choices(self._groups, self._weights)[0])


def _clauses(example: Example) -> Iterator[Clause]:
    clause: Clause = []
    for word, probabilities in [*zip(*example, strict=True), (".", ONE_HOT[OTHER])]:
        if word in _CLAUSE_ENDS:
            if len(clause) <= _LONGEST_CLAUSE:
                yield clause
            clause = []
        else:
            clause.append((word, probabilities))


def _respelt(word: str, probabilities: Probabilities, random: Random) -> tuple[str, Probabilities]:
    if word in _RESPELLINGS and probabilities[HINDI] > 0.8 and random.random() < _RESPELT:
        return random.choice(_RESPELLINGS[word]), ONE_HOT[HINDI]
    return word, probabilities


def _greeting(names: Sequence[str], random: Random) -> Clause:
    """The Hindi particle `hi` follows a word, so one that opens a text is English."""
    label = random.choice([ENGLISH, HINDI, *([OTHER] if names else [])])
    addressee = random.choice(names if label == OTHER else _ADDRESSEES[label].split())
    greeting: Clause = [
        (random.choice(_GREETINGS).capitalize(), ONE_HOT[ENGLISH]),
        (addressee, ONE_HOT[label]),
    ]
    return greeting[: random.choice([1, 2, 2])]
