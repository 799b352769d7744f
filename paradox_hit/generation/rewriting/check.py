"""Judge whether a rewrite says what its source says."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from paradox_hit.generation.rewriting.correspondences import (
    Alignment,
    Stem,
    english_stems,
    hindi_stems,
    shipped_correspondences,
    uncontracted,
)
from paradox_hit.generation.rewriting.facts import PLACEHOLDER
from paradox_hit.languages import grammar
from paradox_hit.languages.switch_points import ENGLISH, HINDI, Word

FACTS, NEGATION, QUESTION, LOST, ADDED, UNSURE = "facts", "negation", "question", "lost", "added", "unsure"
UNMIXED, REPEAT = "unmixed", "repeat"
PASS_MARK = 0.7


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEGATIONS = _words("not no never nothing nobody none nowhere neither hate hated hates dislike")
# Hindi may or may not say these with a negation.
_HALF_NEGATIONS = _words(
    "unable without unless until nor yet hardly barely missing fail failed fails stop stopped unavailable "
    "invalid out impossible unhappy refuse refused refuses unpaid unreachable lack avoid"
)
_HINDI_NEGATIONS = _words("nahi nahin nhi mat")
_HINDI_HALF_NEGATIONS = _words("na naa bina nafrat")  # the first also ends a friendly request
_QUESTION_WORDS = _words("what when where why how which who whom whose")
_HINDI_QUESTION_WORDS = _words(
    "kab kahan kidhar kyun kyu kyon kaise kaisa kaisi kitna kitne kitni kaun kaunsa kaunsi kaunse kon kis "
    "kise kisne kiska kiski kiske kisko kisse kin"
)
_NUMBERS = {
    form: forms.split("/")[0]
    for forms in _words(
        "two/twice/double/couple/dono/both/do three/thrice/teen/teeno four/chaar five/paanch six/chhe/chhah "
        "seven/saat eight/aath nine/nau ten/das gyarah barah pandrah bees pachees tees chalis pachaas "
        "sau hazaar"
    )
    for form in forms.split("/")
}
_SUBJECTS = _words("i we you he she they someone")
_ASKS_WHETHER = _words("if whether")
_AUXILIARIES = _words("is are am was were do does did can could will would shall should may has have any")
# Whether these have a counterpart says nothing of a translation.
_GRAMMAR = {
    Stem(language, stem)
    for language, stems, words in [
        (ENGLISH, english_stems, "a an the to of in on at for by with from as up it there that be been being "
         "is are am was were do does did has have had get any some so please would could just"),
        (HINDI, hindi_stems, "ka ki ke ko se ne mein par liye toh hi bhi ek koi kya jo woh wala hai hain "
         "hoon tha thi the ho hota hua hui hue hone kar karo karna karein kijiye kiya diya liya do de dijiye "
         "gaya gayi gaye ja raha pa tak"),
    ]
    for word in words.split()
    for stem in stems(word)
}  # fmt: skip
_INFLECTED = regex.compile(r"(?i)\p{L}{3,}(?:ed|ing)")


class Evidence(NamedTuple):
    """What a translation's score rests on. A word with no counterpart counts by how surprising that is."""

    lost: float
    added: float
    untranslated: float  # English verb forms that were copied
    doubt: float  # the translator's negative log-probability of a word, on average


# A logistic model, fitted to 438 model-labelled translations of sentences that the translator had not seen.
_BIAS, _WEIGHTS = 3.0, Evidence(lost=0.48, added=0.32, untranslated=0.28, doubt=5.0)
_PENALTY = 0.1  # for each rule that is broken


class Verdict(NamedTuple):
    score: float
    problems: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.problems

    def failing(self, *problems: str) -> "Verdict":
        """Each broken rule takes the score below the `PASS_MARK`."""
        return Verdict(self.score * _PENALTY ** len(problems), (*problems, *self.problems))


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """A text is as good as its worst part."""
    verdicts = list(verdicts)
    problems = dict.fromkeys(problem for verdict in verdicts for problem in verdict.problems)
    return Verdict(min(verdict.score for verdict in verdicts), tuple(problems))


def check_translation(
    english: Sequence[str], hinglish: Sequence[str], mark: str = "", log_probability: float = 0.0
) -> tuple[Verdict, list[int | None]]:
    """The verdict on masked words, and the place of each Hinglish word's English. `mark` is the last sign."""
    alignment = shipped_correspondences().align(english, hinglish)
    costs = Evidence(
        *map(math.prod, zip(_WEIGHTS, evidence(hinglish, alignment, log_probability), strict=True))
    )
    score = round(1 / (1 + math.exp(min(sum(costs) - _BIAS, 50))), 3)
    causes = {UNSURE: costs.doubt + costs.untranslated, LOST: costs.lost, ADDED: costs.added}
    verdict = Verdict(score, (max(causes, key=causes.__getitem__),) if score < PASS_MARK else ())
    return verdict.failing(*_broken_rules(english, hinglish, mark)), alignment.links


def evidence(hinglish: Sequence[str], alignment: Alignment, log_probability: float) -> Evidence:
    content = [stem for stem in alignment.alone if stem not in _GRAMMAR]
    lost, added = (
        sum(shipped_correspondences().surprise(stem) for stem in content if stem.language == language)
        for language in (ENGLISH, HINDI)
    )
    return Evidence(lost, added, sum(map(bool, map(_INFLECTED.fullmatch, hinglish))), -log_probability)


def _broken_rules(english: Sequence[str], hinglish: Sequence[str], mark: str) -> Iterator[str]:
    source, result = ([own for word in words for own in uncontracted(word)] for words in (english, hinglish))
    # `do` is also "give", so it may be added.
    wanted, found = _facts([word for word in source if word != "do"]), _facts(result)
    if wanted - found or (found - wanted).keys() - {"two"}:
        yield FACTS
    asked = _count(source, _NEGATIONS)
    written = _count(result, _NEGATIONS | _HINDI_NEGATIONS)
    leeway = _count(source, _HALF_NEGATIONS) - _count(result, _HALF_NEGATIONS)
    if not _ASKS_WHETHER.isdisjoint(source):  # "whether it came" is "aaya ya nahi"
        leeway += sum(pair == ("ya", "nahi") for pair in pairwise(result))
    if written > asked + max(leeway, 0) or written + _count(result, _HINDI_HALF_NEGATIONS) < asked:
        yield NEGATION
    opening = next((word for word in source if word not in ("please", "and", "so", "hi", "but", ",")), "")
    asks_more = _count(result, _HINDI_QUESTION_WORDS | _QUESTION_WORDS)
    is_inverted = any(verb in _AUXILIARIES and word in _SUBJECTS for verb, word in pairwise(source))
    opens_with_a_verb = opening in _AUXILIARIES and source[1:2] != ["not"]
    is_question = mark == "?" or is_inverted or (not mark and opens_with_a_verb)
    if _count(source, _QUESTION_WORDS):
        if opening in _QUESTION_WORDS and mark != "." and not asks_more and "kya" not in result[1:]:
            yield QUESTION
    elif asks_more or ("kya" in result and not is_question and _ASKS_WHETHER.isdisjoint(source)):
        yield QUESTION


def _facts(words: Sequence[str]) -> Counter[str]:
    return Counter(
        _NUMBERS.get(word, word) for word in words if word in _NUMBERS or PLACEHOLDER.fullmatch(word)
    )


def _count(words: Iterable[str], among: frozenset[str]) -> int:
    return sum(word in among for word in words)


def check_switches(before: Sequence[Word], after: Sequence[Word]) -> Verdict:
    """The lexicon answers for the content. The score is how sure the readings of the switched words were."""
    problems = []
    if Counter(word.text for word in before if word.exact) != Counter(
        word.text for word in after if word.exact
    ):
        problems.append(FACTS)
    if _negations(before) != _negations(after):
        problems.append(NEGATION)
    unchanged = {word.reading.lower() for word in before}
    score = min((word.certainty for word in after if word.reading.lower() not in unchanged), default=1.0)
    return Verdict(score).failing(*problems)


def _negations(words: Sequence[Word]) -> int:
    return sum(
        grammar.key(word.reading) in grammar.NEGATIONS
        or not _NEGATIONS.isdisjoint(uncontracted(word.reading))
        for word in words
    )
