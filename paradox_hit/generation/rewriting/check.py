"""Judge whether a rewrite says what its source says."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from paradox_hit.generation.rewriting.correspondences import english_stems, shipped_correspondences
from paradox_hit.generation.rewriting.facts import PLACEHOLDER
from paradox_hit.languages import grammar
from paradox_hit.languages.switch_points import ENGLISH, HINDI, Word

FACTS, NEGATION, QUESTION, LOST, ADDED, UNSURE = "facts", "negation", "question", "lost", "added", "unsure"
UNMIXED, REPEAT = "unmixed", "repeat"
PASS_MARK = 0.5


def _stems(words: str) -> frozenset[str]:
    return frozenset(stem for word in words.split() for stem in english_stems(word))


_NEGATIONS = _stems("not no never nothing nobody none nowhere neither")
# Hindi may or may not say these with a negation.
_HALF_NEGATIONS = _stems(
    "unable without unless until nor yet hardly barely missing fail stop stopped unavailable invalid out "
    "impossible unhappy refuse unpaid unreachable lack avoid"
)
_HINDI_NEGATIONS = frozenset(["nahi", "nahin", "nhi", "mat"])
_HINDI_HALF_NEGATIONS = frozenset(["na", "naa", "bina"])  # the first also ends a friendly request
_QUESTION_WORDS = _stems("what when where why how which who whom whose")
_HINDI_QUESTION_WORDS = frozenset(
    "kab kahan kaha kidhar kyun kyu kyon kaise kaisa kaisi kitna kitne kitni kaun kaunsa kaunsi kaunse kon kis "  # noqa: SIM905
    "kise kisne kiska kiski kiske kisko kisse kin".split()
)
_AUXILIARIES = _stems("is are am was were do does did can could will would shall should may has have any")

# A logistic model, fitted to model-labelled translations of the translator's validation sentences.
_BIAS, _LOG_PROBABILITY_WEIGHT, _LOST_WEIGHT, _ADDED_WEIGHT = 3.0, 5.0, 0.6, 0.6
_PENALTY = 0.1  # for each rule that is broken


class Verdict(NamedTuple):
    score: float
    problems: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.problems


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """A text is as good as its worst part."""
    verdicts = list(verdicts)
    problems = dict.fromkeys(problem for verdict in verdicts for problem in verdict.problems)
    return Verdict(min(verdict.score for verdict in verdicts), tuple(problems))


def check_translation(
    english: Sequence[str], hinglish: Sequence[str], mark: str = "", log_probability: float = 0.0
) -> tuple[Verdict, list[int | None]]:
    """The verdict on masked words, and the place of each Hinglish word's English. `mark` ends the sentence."""
    table = shipped_correspondences()
    alignment = table.align(english, hinglish)
    lost, added = (
        sum(table.surprise(stem) for stem in alignment.alone if stem.language == language)
        for language in (ENGLISH, HINDI)
    )
    costs = {
        LOST: _LOST_WEIGHT * lost,
        ADDED: _ADDED_WEIGHT * added,
        UNSURE: -_LOG_PROBABILITY_WEIGHT * log_probability,
    }
    score = 1 / (1 + math.exp(min(sum(costs.values()) - _BIAS, 50)))
    broken = list(_broken_rules(english, [word.lower() for word in hinglish], mark))
    doubt = [max(costs, key=costs.__getitem__)] if score < PASS_MARK else []
    return Verdict(score * _PENALTY ** len(broken), (*broken, *doubt)), alignment.links


def _broken_rules(english: Sequence[str], hinglish: Sequence[str], mark: str) -> Iterable[str]:
    if Counter(filter(PLACEHOLDER.fullmatch, english)) != Counter(filter(PLACEHOLDER.fullmatch, hinglish)):
        yield FACTS
    source, result = (
        [stem for word in words for stem in english_stems(word)] for words in (english, hinglish)
    )
    asked = _count(source, _NEGATIONS)
    written = _count(result, _NEGATIONS) + _count(hinglish, _HINDI_NEGATIONS)
    leeway = _count(source, _HALF_NEGATIONS) - _count(result, _HALF_NEGATIONS)
    if written > asked + max(leeway, 0) or written + _count(hinglish, _HINDI_HALF_NEGATIONS) < asked:
        yield NEGATION
    opening = next((stem for stem in source if stem not in ("please", "and", "so", "hi", "but")), "")
    asks_more = _count(hinglish, _HINDI_QUESTION_WORDS) + _count(result, _QUESTION_WORDS)
    is_question = mark == "?" or opening in _AUXILIARIES
    if _count(source, _QUESTION_WORDS):
        if opening in _QUESTION_WORDS and mark != "." and not asks_more and "kya" not in hinglish[1:]:
            yield QUESTION
    elif asks_more or ("kya" in hinglish[:1] and not is_question):
        yield QUESTION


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
    unchanged = set(before)
    score = min((word.certainty for word in after if word not in unchanged), default=1.0)
    return Verdict(score * _PENALTY ** len(problems), tuple(problems))


def _negations(words: Sequence[Word]) -> int:
    return sum(
        grammar.key(word.reading) in grammar.NEGATIONS
        or not _NEGATIONS.isdisjoint(english_stems(word.reading))
        for word in words
    )
