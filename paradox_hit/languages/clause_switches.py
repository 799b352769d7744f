"""Reach shares of Hindi that switching single words cannot: whole phrases change, and then a clause's frame.

    mujhe apna password change karna hai  →  I need to change apna password

A clause gets the English order only if its every phrase has a place in it. A phrase can always stay Hindi.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from paradox_hit.languages import grammar, phrases
from paradox_hit.languages.grammar import key, keys
from paradox_hit.languages.phrases import ADJUNCT, AGENT, DATIVE, KO, NOUN, Phrase, find_phrases, said
from paradox_hit.languages.switch_points import HINDI, Word
from paradox_hit.languages.verb_groups import (
    ACTION,
    CHANGE,
    COPULA,
    EVENT,
    IMPERATIVE,
    NEED,
    NEEDS_NO_OBJECT,
    OBLIGATION,
    RECEIPT,
    TAKES_A_RECIPIENT,
    VerbGroup,
    is_verb,
    passive,
    read_verb_group,
)

_MOST_WORDS = 24  # of a clause
_LINKS = keys("लेकिन मगर क्योंकि कि अगर वरना इसलिए जब but because if otherwise so")
_LINKS_AFTER_A_VERB = keys("और या पर तो and or ,")
_ASIDES = keys("please pls plz sir madam hello hi sorry thanks okay yes great भाई भैया यार जी सर अरे और तो")
_STRESSES = keys("भी ही")
_SUBORDINATES = keys("कि अगर if जब")
_DUTIES = (OBLIGATION, "should", "will have to")
_ISLANDS = (ADJUNCT, KO, NOUN, phrases.ADJECTIVE)
_SUBJECT_FORMS = {"i": "I", "me": "I", "we": "we", "us": "we", "you": "you", "they": "they"}
_HELPED = {"my": "me", "our": "us", "your": "you"}  # Hindi says "do my help"
_OWNERS = {"I": "my", "we": "our", "you": "your"}
_ODDNESS_OF_A_PHRASE, _ODDNESS_OF_A_FRAME = 0.02, 0.03  # in the unit of a share that is missed


class Variant(NamedTuple):
    words: list[Word]
    oddness: float = 0.0


class _Frame(NamedTuple):
    """The parts of an English clause. `subject` is a phrase, or a word that stands for none."""

    verbs: VerbGroup
    subject: Phrase | str
    complements: list[Phrase]


def clause_variants(words: Sequence[Word], originals: Sequence[Sequence[Word]]) -> Iterator[list[Variant]]:
    """The ways to write each stretch of `words`, of which the first is the stretch itself.

    `originals` has the words that each word has replaced. Only the first word of a switch has any.
    """
    last = 0
    for start, end in _clauses(words):
        yield [Variant(list(words[last:start]))]
        clause = _Clause(words, originals, start, end)
        yield [Variant(list(words[start:end])), *clause.in_hindi_order(), *clause.in_english_order()]
        last = end
    yield [Variant(list(words[last:]))]


def _clauses(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Each without the conjunctions and the words of address around it."""
    own = ["" if word.held else key(word.reading) for word in words]
    start = 0
    for end in range(len(words) + 1):
        is_cut = end == len(words) or own[end] in _LINKS or (own[end] and own[end].strip(".?!।;:") == "")
        if not is_cut and end > start and own[end] in _LINKS_AFTER_A_VERB:
            is_finite = is_verb(own[end - 1]) and not own[end - 1].endswith("ने")  # करने पर is "on doing"
            is_cut = is_finite or (own[end] == "," and own[end - 1] in _ASIDES | {"it"})
        if is_cut or "\n" in words[end].space:
            inner = [at for at in range(start, end) if own[at] not in _ASIDES]
            if inner and inner[-1] - inner[0] < _MOST_WORDS and words[inner[-1]].language == HINDI:
                yield inner[0], inner[-1] + 1
            start = end + bool(is_cut)


class _Clause:
    def __init__(
        self, words: Sequence[Word], originals: Sequence[Sequence[Word]], start: int, end: int
    ) -> None:
        self.words, self.originals, self.start, self.end = words, originals, start, end
        own = ["" if word.held else key(word.reading) for word in words[start:end]]
        opens, closes = own[0] == "क्या", own[-1] == "क्या"
        self.is_subordinate = any(
            key(word.reading) in _SUBORDINATES for word in words[max(start - 2, 0) : start]
        )
        has_mark = end < len(words) and words[end].text.startswith("?")
        self.is_question = opens or closes or (has_mark and not self.is_subordinate)
        self.verbs = read_verb_group(own[opens : len(own) - closes])
        last = end if self.verbs is None else start + opens + self.verbs.start
        self.phrases = find_phrases(words, start + opens, last)

    def in_hindi_order(self) -> Iterator[Variant]:
        """More and more phrases are English. One with a preposition goes to the end, as bilinguals put it."""
        verbs = [at for at in range(self.start, self.end) if is_verb(key(self.words[at].reading))]
        is_one_clause = bool(verbs) and self.end - verbs[0] <= len(verbs) + 1
        parts = [self._mixed(phrase) for phrase in self.phrases]
        first, last = (self.phrases[0].span[0], self.phrases[-1].span[1]) if parts else (self.end, self.end)
        moved: list[Word] = []
        oddness = 0.0
        for place, phrase in sorted(enumerate(self.phrases), key=lambda own: own[1].role != ADJUNCT):
            english, moves = phrase.english(article=False), "p" in phrase.letters
            is_free = is_one_clause and all(
                own.role != phrases.UNKNOWN or own.span[0] >= verbs[0] - 1 for own in self.phrases[place:]
            )
            if english and self._is_whole(place) and (is_free or not moves):
                parts[place], moved = ([], moved + english) if moves else (english, moved)
                oddness += _ODDNESS_OF_A_PHRASE
                around = self.words[self.start : first], self.words[last : self.end]
                yield self._variant([around[0], *parts, around[1], moved], oddness)

    def _is_whole(self, place: int) -> bool:
        """Whether it can change alone. Two bare nouns may be two phrases, and one before करना is a verb."""
        phrase = self.phrases[place]
        start, end = phrase.span
        after = {key(word.reading) for word in self.words[end : end + 1]}
        before = self.phrases[place - 1].role if place and phrase.letters[0] not in "do" else None
        may_be_a_part = before in (phrases.UNKNOWN, NOUN, phrases.ADJECTIVE)
        return (
            (phrase.role == ADJUNCT or (phrase.role == NOUN and after.isdisjoint(grammar.DO)))
            and any(word.language == HINDI for word in self.words[start:end])
            and not {"n", "u"}.isdisjoint(phrase.letters)
            and not (
                regex.search("nn.*[gp]|g.*nn", phrase.letters) or phrase.opening == "any" or may_be_a_part
            )
            and after.isdisjoint(_STRESSES)
        )

    def in_english_order(self) -> Iterator[Variant]:
        """More and more phrases stay Hindi, those with a postposition first."""
        questions = self._having(phrases.QUESTION)
        is_question = self.is_question or bool(questions)
        if self.verbs is None or len(questions) > 1 or (frame := self._frame(self.verbs)) is None:
            return
        verbs, subject, complements = frame
        # After कि or अगर, and in a question, the form of a request is a subjunctive.
        if (verbs.tense in (IMPERATIVE, "should") and self.is_subordinate) or (
            is_question and verbs.tense == IMPERATIVE
        ):
            return
        pronoun = subject if isinstance(subject, str) else ""
        agreeing = [subject] if isinstance(subject, Phrase) else complements[: pronoun == "there"]
        auxiliary, rest = verbs.english(pronoun, any(phrase.is_plural for phrase in agreeing), is_question)
        if pronoun == "there" and verbs.is_negative and complements[0].letters[0] in "na":
            rest = "no"
        head: list[Phrase | list[Word]] = [subject if isinstance(subject, Phrase) else said(subject)]
        head.insert(0 if is_question else 1, said(auxiliary))
        parts = [*questions, *head, said(rest, self.words[self.end - 1].source), *complements]

        def in_english(phrase: Phrase) -> list[Word]:
            if phrase in complements and not (verbs.is_negative or is_question) and phrase.opening == "yet":
                return said("till now")
            owner = _OWNERS.get("you" if verbs.tense == IMPERATIVE else pronoun, "")
            english = phrase.english(
                owner, phrase not in complements or verbs.verb not in ("need", "have", "be")
            )
            is_recipient = phrase.role == KO and phrase != complements[0]
            return said("to") * is_recipient + english if english else self._mixed(phrase)

        written = [in_english(part) if isinstance(part, Phrase) else part for part in parts]
        yield self._variant(written, _ODDNESS_OF_A_FRAME)
        islands = [
            (at, part)
            for at, part in enumerate(parts)
            if isinstance(part, Phrase) and part.role in _ISLANDS and part.letters != "d"
        ]
        for at, phrase in sorted(islands, key=lambda island: island[1].role != ADJUNCT):
            for hindi in (self._mixed(phrase), self._original(phrase)):
                if any(word.language == HINDI for word in hindi):
                    written[at] = hindi
                    yield self._variant(written, _ODDNESS_OF_A_FRAME)

    def _having(self, role: str) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.role == role]

    def _frame(self, verbs: VerbGroup) -> _Frame | None:
        """None if a phrase is left over, or if the verb lacks one."""
        nouns, datives, objects = self._having(NOUN), self._having(DATIVE), self._having(KO)
        adjectives, adjuncts = self._having(phrases.ADJECTIVE), self._having(ADJUNCT)
        doers = self._having(phrases.SUBJECT) + self._having(AGENT)
        questions = self._having(phrases.QUESTION)
        asks_what = any(own.opening in ("what", "how much") or own.letters[-1] == "n" for own in questions)
        if verbs.role == COPULA and (owners := self._having(phrases.OWNER)):
            verbs, doers = verbs._replace(verb="have", role=NEED), doers + owners
        elif self._having(phrases.OWNER):
            return None
        if self._having(phrases.UNKNOWN) or len(doers) > 1 or not all(map(Phrase.english, doers + questions)):
            return None
        for noun in [noun for noun in nouns if noun.letters == "d" and noun.opening != "this"]:
            if verbs.verb != "help" or noun.opening not in _HELPED:
                return None
            nouns[nouns.index(noun)] = Phrase(
                DATIVE, [noun.tokens[0]._replace(english=said(_HELPED[noun.opening]))]
            )
        if any(noun.opening == "this" and noun.letters[-1] == "h" for noun in nouns):  # as in यह एकदम सही है
            return None
        if verbs.role != COPULA and len(adjectives) != (verbs.role == CHANGE):
            return None

        subject: Phrase | str | None = "I" if verbs.is_first_person else None
        if doers:
            subject = doers[0] if doers[0].role == AGENT else _SUBJECT_FORMS.get(doers[0].opening)
        elif datives and (verbs.role in (NEED, RECEIPT) or verbs.tense in _DUTIES):
            is_doer = datives[0].opening in _SUBJECT_FORMS
            subject = _SUBJECT_FORMS[datives.pop(0).opening] if is_doer else None
        if verbs.tense == IMPERATIVE:
            subject = "" if subject in (None, "you") and verbs.role == ACTION else None
        elif subject is None and nouns and not (datives or objects):
            verbs = _without_a_doer(verbs)
            if verbs.role == COPULA and adjuncts and self.phrases[-1] == nouns[0] and not questions:
                subject = "there"
            elif verbs.verb in ("come", "arrive") and _is_place(self._mixed(nouns[0])[-1]):
                return None
            elif verbs.role in (EVENT, COPULA, CHANGE) and nouns[0].opening != "any":
                subject = nouns.pop(0)
        if subject is None:
            return None

        takers, things = datives + objects, len(nouns) + asks_what
        if verbs.role == COPULA:
            predicates = things + len(adjectives)
            fits = not takers and (predicates == 1 or (not predicates and bool(adjuncts or questions)))
        elif verbs.role in (EVENT, CHANGE):
            fits = not (things or takers)
        elif verbs.role != ACTION:
            fits = things == 1 and not takers and verbs.tense not in _DUTIES
        elif things:
            fits = things == 1 and len(takers) <= 1
            takers = [taker._replace(role=KO) for taker in takers]
        elif takers:  # राहुल को भेजो may send him, or send something to him
            fits = len(takers) == 1 and (verbs.verb not in TAKES_A_RECIPIENT or takers[0].opening == "it")
        else:
            fits = verbs.verb in NEEDS_NO_OBJECT
        return _Frame(verbs, subject, [*nouns, *adjectives, *takers, *adjuncts]) if fits else None

    def _mixed(self, phrase: Phrase) -> list[Word]:
        return list(self.words[slice(*phrase.span)])

    def _original(self, phrase: Phrase) -> list[Word]:
        start, end = phrase.span
        is_whole = all(self.originals[at] for at in (start, end) if at < len(self.words))
        words = list(chain(*self.originals[start:end])) if is_whole else self._mixed(phrase)
        return [words[0]._replace(space=" "), *words[1:]]

    def _variant(self, parts: Sequence[Sequence[Word]], oddness: float) -> Variant:
        """The capital and the space that opened the clause stay at its start."""
        first = self.words[self.start]
        has_capital = first.capital or (first.text.istitle() and not first.exact)
        words = [word._replace(space=" ") if word is first else word for word in chain(*parts)]
        words = [
            word._replace(text=word.text.lower(), reading=word.reading.lower(), capital=False)
            if has_capital and word.source == first.source and not word.held and word.text != "I"
            else word
            for word in words
        ]
        return Variant([words[0]._replace(space=first.space, capital=has_capital), *words[1:]], oddness)


def _is_place(word: Word) -> bool:
    """With a verb of motion a place needs no postposition, so it looks like the subject."""
    return word.reading in phrases.PLACES or word.reading.istitle()


def _without_a_doer(verbs: VerbGroup) -> VerbGroup:
    """The verb that makes the thing its subject: `refund कब मिलेगा` does not say who gets it."""
    if verbs.role == RECEIPT and verbs.tense == "will":
        return verbs._replace(verb="come", role=EVENT)
    if verbs.role == ACTION and verbs.tense in _DUTIES and not verbs.is_negative:
        return verbs._replace(verb=passive(verbs.verb), role=EVENT)
    return verbs._replace(role=EVENT) if verbs.verb == "work" else verbs
