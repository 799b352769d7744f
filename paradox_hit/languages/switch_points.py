"""Find where a Hindi or Hinglish sentence can change language, with its meaning and its agreement intact.

Hindi stays the frame. An English noun takes the gender of the one that it replaces, and an English verb hands
its ending to करना or होना, so no other word has to change.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from paradox_hit.languages import grammar
from paradox_hit.languages.grammar import FEMININE, MASCULINE, Ending, key, keys
from paradox_hit.languages.lexicon import EDGE, NOUNS, SEVERAL, VERBS, Entry, Pattern, shipped_lexicon
from paradox_hit.languages.scripts import is_devanagari

HINDI, ENGLISH, OTHER = "hi", "en", "other"

_SURE_ENOUGH = 0.7  # of the reading of a Roman spelling
_CLAUSE_WORDS = 12  # how far to look for a clause's subject
_JOINERS = frozenset("-/'’")
_TAKES_KO = {
    key(genitive): ko for genitive, ko in [("का", "को"), ("की", "को"), ("इसका", "इसे"), ("इसकी", "इसे")]
}
_AFTER_PAST = grammar.COPULAS | grammar.GO | keys("हुआ हुई हुए")
_ENDINGS_OF_DO = {key(ending.do): ending for ending in grammar.ENDINGS}


class Word(NamedTuple):
    """A word, a number or a punctuation mark.

    Args:
        reading: A Hindi word in Devanagari, and any other in Latin letters.
        space: What stands between it and the word before.
        source: Where the words that it stands for are in the source, if any are.
        held: Whether it must not be switched.
        exact: Whether it must keep its script and its spelling too.
        certainty: The probability of the reading.
        capital: Whether it takes the place of a word that began a sentence with a capital.
    """

    text: str
    language: str
    reading: str
    space: str = " "
    source: tuple[int, int] | None = None
    held: bool = False
    exact: bool = False
    certainty: float = 1.0
    capital: bool = False


class Switch(NamedTuple):
    """Any one of `wordings` can replace the words from `start` to `end`."""

    start: int
    end: int
    wordings: Sequence[str]
    kind: str
    reluctant: bool = False


class SwitchPoints:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words, self.lexicon = words, shipped_lexicon()
        self.keys = [key(word.reading) for word in words]
        self.names = [self._names_of(place) for place in range(len(words))]

    def to_english(self) -> list[Switch]:
        """Some of the switches overlap: a whole clause can change, or single words of it."""
        matches = [list(self._matches(place)) for place in range(len(self.words))]
        idioms: dict[int, int] = {}  # the size of the longest that covers each place
        for start, patterns in enumerate(matches):
            for pattern in (pattern for pattern in patterns if pattern.entry.kind == "idiom"):
                for place in range(start, start + pattern.length):
                    idioms[place] = max(idioms.get(place, 0), len(pattern.slots))
        switches: list[Switch] = []
        clauses: list[Switch] = []
        covered = 0
        for start, patterns in enumerate(matches):
            clauses += filter(None, (self._clause(start, pattern) for pattern in patterns))
            if start < covered:
                continue
            is_free = start not in idioms and self._stands_alone(start)
            usable = (own for own in patterns if is_free or len(own.slots) >= idioms.get(start, 2))
            found = [*filter(None, (self._switch(start, pattern) for pattern in usable))][:1]
            if is_free and not (found and found[0].kind == "phrase"):
                found = [*self._verb(start), *self._and(start), *found][:1]
            if found and self._may_change(found[0]):
                switches.append(found[0])
                covered = found[0].end
        return [*self._with_their_nouns(switches), *filter(self._may_change, clauses)]

    def to_hindi(self) -> list[Switch]:
        """Only an English word among Hindi ones is switched, since "credit card" is more than its words."""
        switches: list[Switch] = []
        for place, word in enumerate(self.words):
            neighbours = self.words[max(place - 1, 0) : place + 2]
            if word.language != ENGLISH or not self._stands_alone(place):
                continue
            if sum(other.language != HINDI and other.text.isalpha() for other in neighbours) > 1:
                continue
            entries = self.lexicon.by_english.get(self.keys[place], ())
            switches += filter(None, (self._back(place, entry) for entry in entries))
        return list(filter(self._may_change, switches))

    def _names_of(self, place: int) -> set[str]:
        own, word = self.keys[place], self.words[place]
        if word.language == HINDI:
            return {own, *self.lexicon.names.get(own, ())}
        if own[:1].isdigit():
            return {own} if own == "1" else {own, SEVERAL}
        return {own, own.removesuffix("s")} if self._is_word(place) or own in _JOINERS else {own, EDGE}

    def _key(self, place: int) -> str:
        return self.keys[place] if 0 <= place < len(self.keys) else ""

    def _names(self, place: int) -> set[str]:
        return self.names[place] if 0 <= place < len(self.names) else {EDGE}

    def _is_word(self, place: int) -> bool:
        return any(map(str.isalnum, self._key(place)))

    def _is_edge(self, place: int) -> bool:
        return EDGE in self._names(place)

    def _stands_alone(self, place: int) -> bool:
        """False for a part of a compound, or of a doubled word such as अलग अलग."""
        for other in (place - 1, place + 1):
            if own := self._key(other):
                touches = not self.words[max(place, other)].space
                if own == self.keys[place] or (touches and (own in _JOINERS or self._is_word(other))):
                    return False
        return True

    def _may_change(self, switch: Switch) -> bool:
        words = self.words[switch.start : switch.end]
        return not any(word.held or ("\n" in word.space and word is not words[0]) for word in words) and all(
            word.certainty >= _SURE_ENOUGH
            for word in words
            if key(word.reading) not in grammar.FUNCTION_WORDS
        )

    def _matches(self, start: int) -> Iterator[Pattern]:
        for pattern in self.lexicon.patterns.get(self.keys[start], ()):
            if all(slot.fits(self._names(at)) for at, slot in enumerate(pattern.slots, start - pattern.lead)):
                yield pattern

    def _helper(self, place: int) -> int:
        """Where the helper of the word before `place` would stand."""
        return next(
            at for at in range(place, place + 4) if at == place + 3 or self._key(at) not in grammar.PARTICLES
        )

    def _is_do(self, place: int) -> bool:
        """की is also "of", and then a noun follows it."""
        if self._key(place) != "की":
            return self._key(place) in grammar.DO
        return self._is_edge(place + 1) or self._key(place + 1) in _AFTER_PAST | grammar.CONJUNCTIONS

    def _has_agent(self, place: int) -> bool:
        """Whether the clause has ने, which only a transitive verb in the past takes."""
        for before in range(place - 1, place - _CLAUSE_WORDS, -1):
            if self._is_edge(before) or self._key(before) in grammar.COPULAS:
                break
            if self._key(before) in grammar.ERGATIVES:
                return True
        return False

    def _clause(self, start: int, pattern: Pattern) -> Switch | None:
        entry, end = pattern.entry, start + pattern.length
        opens = self._is_edge(start - 1) or (
            entry.kind == "opening" and self._key(start - 1) in grammar.CONJUNCTIONS
        )
        if opens and (entry.kind == "opening" or (entry.kind == "clause" and self._is_edge(end))):
            return Switch(start, end, entry.english, entry.kind)
        return None

    def _switch(self, start: int, pattern: Pattern) -> Switch | None:
        entry, end = pattern.entry, start + pattern.length
        helper = self._helper(end)
        is_action, wordings = self._is_do(helper), entry.english
        if entry.kind in ("idiom", "opening", "clause") or (is_action and entry.verb == "-"):
            return None
        if "ambiguous" in entry.flags and not self._is_confirmed(start, end, entry):
            return None
        if entry.kind in NOUNS:
            return self._noun(start, pattern, helper if is_action else None)
        if entry.kind in ("conjunct", "action"):
            if not is_action and (entry.kind == "action" or self._key(helper) not in grammar.BE):
                return None
        elif entry.kind == "adjective" and is_action:
            return Switch(
                start, end, [entry.verb] if entry.verb else wordings, "action", "reluctant" in entry.flags
            )
        elif entry.kind == "adjective" and self._key(end) in grammar.POSTPOSITIONS - keys("वाला वाली वाले"):
            return None  # it is a noun here, as in गरीब का
        return Switch(start, end, wordings, entry.kind, "reluctant" in entry.flags)

    def _is_confirmed(self, start: int, end: int, entry: Entry) -> bool:
        if entry.kind not in NOUNS:  # its Roman spelling is another word's too
            return is_devanagari(self.words[start].text)
        before = self._key(start - 1)
        opens_phrase = self._is_edge(start - 1) or before in grammar.FUNCTION_WORDS
        return (
            before in grammar.DETERMINERS - keys("कुछ यह ये वह वो")
            or "adjective" in self._names(start - 1)
            or (opens_phrase and self._key(end) in grammar.POSTPOSITIONS)
        )

    def _noun(self, start: int, pattern: Pattern, do: int | None) -> Switch | None:
        entry, end, before = pattern.entry, start + pattern.length, self._key(start - 1)
        reluctant = "reluctant" in entry.flags
        if reluctant and before in grammar.MANY | keys("एक आधे आधा कुछ"):  # nobody says "do days"
            return None
        if do is not None and entry.verb and pattern.number == grammar.SINGULAR:
            if before not in grammar.DETERMINERS and "adjective" not in self._names(start - 1):
                return Switch(start, end, [entry.verb], "action", reluctant)
            # An English verb takes its object directly: ऑर्डर की पुष्टि करें, but order को confirm करें.
            keeps_agreement = self._key(do) in grammar.DO_WITHOUT_OBJECT and self._key(do + 1) not in (
                grammar.GIVE_OR_TAKE - keys("दो दें दीजिए लो लें लीजिए")
            )
            is_of_a_verb = self._key(start - 2).endswith("ने")
            if (
                before in _TAKES_KO
                and entry.verb not in entry.english
                and keeps_agreement
                and not is_of_a_verb
            ):
                return Switch(start - 1, end, [f"{_TAKES_KO[before]} {entry.verb}"], "action", reluctant)
        is_plural = (
            pattern.number == grammar.PLURAL or before in grammar.MANY or SEVERAL in self._names(start - 1)
        )
        if pattern.number == grammar.OBLIQUE_OR_PLURAL and before not in grammar.ONE | {"1"}:
            is_plural = is_plural or self._key(end) not in grammar.POSTPOSITIONS
        return Switch(start, end, entry.plural if is_plural else entry.english, "noun", reluctant)

    def _verb(self, place: int) -> Iterator[Switch]:
        """भेजो becomes send करो, and नहीं खुला becomes open नहीं हुआ."""
        for entry, ending in self.lexicon.verbs.get(self.keys[place], ()):
            if light := self._light_verb(place, entry, ending):
                start = place - 1 if self._key(place - 1) in grammar.NEGATIONS else place
                between = [word.reading for word in self.words[start:place]]
                end = self._helper(place + 1) if ending is grammar.STEM else place + 1
                between += [word.reading for word in self.words[place + 1 : end]]
                if ending is grammar.STEM and self._key(end) == "कर":  # भेज कर is भेजकर
                    light, end = ("होकर" if light == "हो" else "करके"), end + 1
                wordings = [" ".join([english, *between, light]) for english in entry.english]
                yield Switch(start, end, wordings, "verb", "reluctant" in entry.flags)

    def _light_verb(self, place: int, entry: Entry, ending: Ending) -> str | None:
        """The form of करना or होना that takes the verb's ending. None if the word may be no such verb."""
        is_transitive, after = entry.kind != "intransitive", self._key(place + 1)
        if ending is grammar.STEM:
            helper = self._key(self._helper(place + 1))
            if helper in grammar.GO:
                return None if entry.kind == "transitive" else ending.be
            if helper in grammar.GIVE_OR_TAKE:
                return ending.do if is_transitive else None
            if helper in grammar.PROGRESSIVE and entry.kind == "either":
                return None
            is_noun_too = self._names(place) & set(NOUNS)  # as in जांच कर
            if helper not in grammar.PROGRESSIVE | grammar.CAN_OR_HAVE and (after != "कर" or is_noun_too):
                return None
        elif ending.tense == "past":
            has_agent = self._has_agent(place)
            if after in grammar.POSTPOSITIONS or not (
                has_agent or after in _AFTER_PAST or self._is_edge(place + 1)
            ):
                return None
            if ending.do == "किए" and not has_agent and after not in _AFTER_PAST:
                return "करें" if is_transitive else None  # भेजे, typed for भेजें
            if entry.kind == "either":
                is_transitive = has_agent or after in grammar.GO
        elif (entry.kind == "either" and ending.tense in ("habitual", "future")) or (
            ending.tense == "request" and not is_transitive
        ):
            return None
        return ending.do if is_transitive else ending.be

    def _and(self, place: int) -> Iterator[Switch]:
        """और is also "more", but not between two clauses or two nouns."""
        if self.keys[place] == "और" and self._is_word(place + 1):
            before = self._key(place - 1)
            after_verb = before in grammar.COPULAS | grammar.DO_WITHOUT_OBJECT | grammar.GO
            if after_verb or before == "," or all(self._is_noun(at) for at in (place - 1, place + 1)):
                yield Switch(place, place + 1, ["and"], "phrase", reluctant=True)

    def _is_noun(self, place: int) -> bool:
        return bool(self._names(place) & set(NOUNS)) or (
            self._is_word(place) and self.words[place].language == ENGLISH
        )

    def _with_their_nouns(self, switches: list[Switch]) -> Iterator[Switch]:
        """An English adjective seldom stands before a Hindi noun, so the two change together."""
        nouns = {switch.start: switch for switch in switches if switch.kind == "noun"}
        for switch in switches:
            after = self._key(switch.end)
            if switch.kind != "adjective" or not self._is_word(switch.end) or after in grammar.FUNCTION_WORDS:
                yield switch
            elif noun := nouns.get(switch.end):
                wordings = [f"{first} {second}" for first in switch.wordings for second in noun.wordings]
                yield Switch(switch.start, noun.end, wordings, "noun", switch.reluctant and noun.reluctant)
            else:
                is_before_hindi = (
                    self.words[switch.end].language == HINDI and "verb" not in self.names[switch.end]
                )
                yield switch._replace(reluctant=switch.reluctant or is_before_hindi)

    def _back(self, place: int, entry: Entry) -> Switch | None:
        english, helper = self.keys[place], self._helper(place + 1)
        is_action, is_event = self._is_do(helper), self._key(helper) in grammar.BE
        hindi: str | None = entry.hindi
        if entry.kind in VERBS:
            return self._verb_back(place, helper, entry) if is_action else None
        if entry.kind in NOUNS:
            hindi = None if is_event or (is_action and entry.verb == "-") else self._noun_back(place, entry)
            if is_action and not entry.verb:
                return None
        elif (
            (entry.kind == "conjunct" and not (is_action or is_event))
            or (entry.kind == "adjective" and entry.hindi.endswith("ा"))  # it would have to agree with a noun
            or (entry.kind == "clause" and not (self._is_edge(place - 1) and self._is_edge(place + 1)))
        ):
            return None
        if hindi is None or (english == entry.verb != entry.english[0] and not is_action):
            return None
        return Switch(place, place + 1, [hindi], entry.kind)

    def _noun_back(self, place: int, entry: Entry) -> str | None:
        """The form that the sentence needs. None if its neighbours give the English word the other gender."""
        has_postposition = self._key(place + 1) in grammar.POSTPOSITIONS
        agreeing = [place - 2, place - 1]
        for after in range(place + 1, place + _CLAUSE_WORDS):
            if has_postposition or self._is_edge(after) or self._key(after) in grammar.CONJUNCTIONS:
                break
            agreeing.append(after)
        other = grammar.MARKS_GENDER[FEMININE if entry.kind == MASCULINE else MASCULINE]
        if any(self._key(at) in other for at in agreeing):
            return None
        forms = grammar.noun_forms(entry.hindi, entry.kind)
        inflected = next(iter(forms))
        if self.keys[place] in (entry.english[0], entry.verb):
            is_oblique = has_postposition or self._key(place - 1) in grammar.ONE - {"एक"}
            return inflected if is_oblique and forms[inflected] == grammar.OBLIQUE_OR_PLURAL else entry.hindi
        if has_postposition:  # a plural such as दिनों would be wrong after a number
            return None
        return entry.hindi if inflected.endswith("ों") else inflected

    def _verb_back(self, place: int, helper: int, entry: Entry) -> Switch | None:
        ending = _ENDINGS_OF_DO.get(self._key(helper))
        if ending is None or self._key(helper + 1) == "के":
            return None
        between, verb = [word.reading for word in self.words[place + 1 : helper]], ending.on(entry.hindi)
        wording = [verb, *between] if ending is grammar.STEM else [*between, verb]
        return Switch(place, helper + 1, [" ".join(wording)], "verb")
