"""Read the verbs that end a Hindi clause, and say them in English: `pay नहीं किया` is "did not pay"."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from paradox_hit.languages import grammar
from paradox_hit.languages.grammar import key, keys

# What the verb makes of the clause's noun phrases.
ACTION, EVENT, RECEIPT, NEED, COPULA, CHANGE = "action", "event", "receipt", "need", "copula", "change"
IMPERATIVE, OBLIGATION = "imperative", "need to"

# English words that stand before करना or होना as verbs, and what English has for those that are none.
_VERBS = {
    verb.partition("=")[0]: verb.rpartition("=")[2].replace("_", " ")
    for verb in """
    accept activate add adjust apply approve arrange attach block book buy call cancel change charge check
    choose clean clear close collect complete confirm connect contact convert correct credit deactivate
    debit decide deduct delete deliver deposit disable disconnect discuss dispatch download edit enable
    enter exchange explain extend fill finish fix forward generate help ignore improve include increase
    inform inspect install issue link lock miss open order pack pay postpone prefer print process provide
    purchase receive recharge reduce refund register reject remove renew repair replace reply report
    reschedule reserve reset resolve restart restore return save scan schedule select sell send set share
    ship show sign solve start stop submit suggest suspend track transfer try unblock unlock update
    upgrade upload use verify wait withdraw work complaint=complain phone=call login=log_in on=switch_on
    off=switch_off search=look_for
    """.split()  # noqa: SIM905
}
_HAPPENS = frozenset(
    ["crash", "end", "expire", "fail", "hang", "increase", "leak", "load", "open", "start", "stop"]
)
NEEDS_NO_OBJECT = frozenset(
    [
        "apply",
        "call",
        "check",
        "complain",
        "confirm",
        "help",
        "log in",
        "pay",
        "reply",
        "try",
        "understand",
        "wait",
    ]
)
TAKES_A_RECIPIENT = frozenset(
    ["explain", "forward", "give", "return", "sell", "send", "show", "tell", "transfer"]
)
_HINDI_VERBS = {
    "आ": ("come", EVENT),
    "पहुंच": ("arrive", EVENT),
    "चल": ("run", EVENT),
    "टूट": ("break", EVENT),
    "रुक": ("stop", EVENT),
    "खो": ("get lost", EVENT),
    "मिल": ("get", RECEIPT),
    "दे": ("give", ACTION),
    "ले": ("take", ACTION),
    "बता": ("tell", ACTION),
    "भेज": ("send", ACTION),
    "भिजवा": ("send", ACTION),
    "देख": ("see", ACTION),
    "बना": ("make", ACTION),
    "भूल": ("forget", ACTION),
    "ला": ("bring", ACTION),
    "समझ": ("understand", ACTION),
    "सुन": ("hear", ACTION),
    "जान": ("know", ACTION),
    "चाह": ("want", ACTION),
}
_IRREGULAR = {
    forms.split("/")[0]: (forms.split("/")[1], forms.split("/")[-1])
    for forms in """
    break/broke/broken bring/brought buy/bought choose/chose/chosen come/came/come forget/forgot/forgotten
    get/got give/gave/given go/went/gone hang/hung have/had hear/heard keep/kept know/knew/known make/made
    pay/paid reset/reset run/ran/run see/saw/seen sell/sold send/sent set/set show/showed/shown
    take/took/taken tell/told understand/understood withdraw/withdrew/withdrawn
    """.split()  # noqa: SIM905
}
_DOUBLES_ITS_END = regex.compile(
    r"(?:cancel|forget|get|log|prefer|reset|run|scan|set|ship|stop|submit|transfer)"
)
_MOST_WORDS = 7
_PAST_COPULAS = keys("था थी थे थीं")
_FIRST_PERSON = regex.compile("ूं(?:ग[ाी])?$|ऊं(?:ग[ाी])?$")


def _forms() -> dict[str, tuple[str, str]]:
    """The stem and the tense of each form."""
    found: dict[str, tuple[str, str]] = {}
    stems = [*_HINDI_VERBS.keys() - {"दे", "ले"}, "जा", "सक", "पा", "चुक", "रह", "पड़"]
    for ending in grammar.ENDINGS:
        regular = [(stem, ending.on(stem)) for stem in sorted(stems)]
        causatives = [("कर", ending.on(stem)) for stem in ("करा", "करवा")]
        for stem, form in [("कर", ending.do), ("हो", ending.be), *regular, *causatives]:
            if ending.after_consonant != "कर":  # जाकर ends no clause
                found.setdefault(key(form), (stem, ending.tense))
    for tense, forms in {
        "stem": "दे ले",
        "past": "दिया दी दिए लिया ली लिए",
        "request": "दो दें दूं दीजिए दीजिएगा लो लें लूं लीजिए लीजिएगा",
        "infinitive": "देना देनी देने लेना लेनी लेने",
        "habitual": "देता देती देते लेता लेती लेते",
        "future": "दूंगा दूंगी देगा देगी देंगे दोगे लूंगा लूंगी लेगा लेगी लेंगे लोगे",
    }.items():
        found |= {key(form): (form[0] + "े", tense) for form in forms.split()}
    return found | dict.fromkeys(keys("गया गई गए गईं"), ("जा", "past")) | {key("करिए"): ("कर", "request")}


_FORMS = _forms()


class VerbGroup(NamedTuple):
    """It begins at the word `start`. `verb` is English, and `tense` is one that `english` knows."""

    start: int
    verb: str
    role: str
    tense: str
    is_past: bool
    is_negative: bool
    is_first_person: bool

    def english(self, subject: str, is_plural: bool, is_question: bool) -> tuple[str, str]:
        """The auxiliary, if there is one, and the rest. A question has the subject between the two."""
        verb, *particle = self.verb.split()
        is_third = not is_plural and subject not in ("I", "we", "you", "they")
        be = (
            ("was" if is_third or subject == "I" else "were") if self.is_past else "is" if is_third else "are"
        )
        be = "am" if subject == "I" and not self.is_past else be
        auxiliary, *rest = {
            IMPERATIVE: ["", verb],
            "simple": [be] if verb == "be" else ["", verb],
            "perfect": ["has" if is_third else "have", _past(verb)[1]],
            "progressive": [be, _stem(verb).removesuffix("e" * (verb != "see")) + "ing"],
            "unable": [be, "able", "to", verb],
            "will be able to": ["will", "be", "able", "to", verb],
            "can": ["could" if self.is_past else "can", verb],
            "will": ["will", verb],
            "will have to": ["will", "have", "to", verb],
            "should": ["should", verb],
            "want to": ["", "want", "to", verb],
            OBLIGATION: ["", "want" if self.is_negative else "need", "to", verb],
        }[self.tense]
        is_third = is_third and self.tense != IMPERATIVE
        if not auxiliary and (self.is_negative or is_question):
            auxiliary = "did" if self.is_past else "does" if is_third else "do"
        elif not auxiliary and self.is_past:
            rest[0] = _past(rest[0])[0]
        elif not auxiliary and is_third:
            rest[0] = (
                "has"
                if rest[0] == "have"
                else regex.sub(r"(?<=[sc]h|[osx])$", "e", _stem(rest[0], "s")) + "s"
            )
        return auxiliary, " ".join(["not"] * self.is_negative + rest + particle)


def _stem(verb: str, ending: str = "ing") -> str:
    if ending != "ing" and regex.search("[^aeiou]y$", verb):
        return verb[:-1] + "ie"
    return verb + verb[-1] if ending != "s" and _DOUBLES_ITS_END.fullmatch(verb) else verb


def _past(verb: str) -> tuple[str, str]:
    """The past tense and the participle."""
    regular = _stem(verb, "ed").removesuffix("e") + "ed"
    return _IRREGULAR.get(verb, (regular, regular))


def passive(verb: str) -> str:
    first, *particle = verb.split()
    return " ".join(["get", _past(first)[1], *particle])


def is_verb(word: str) -> bool:
    return word in _FORMS or word in grammar.COPULAS or word == "चाहिए"


def read_verb_group(words: list[str]) -> VerbGroup | None:
    """`words` are the keys of a clause. None unless its every verb and helper is understood."""
    start = len(words)
    while start > max(len(words) - _MOST_WORDS, 0) and (
        is_verb(words[start - 1]) or words[start - 1] in grammar.NEGATIONS
    ):
        start -= 1
    verbs = [word for word in words[start:] if word not in grammar.NEGATIONS]
    negations = len(words) - start - len(verbs)
    if not verbs or negations > 1 or words[-1] in grammar.NEGATIONS:  # a last ना only softens a request
        return None
    is_first_person = _FIRST_PERSON.search(verbs[-1]) is not None
    copula = verbs.pop() if verbs[-1] in grammar.COPULAS else ""
    group = VerbGroup(
        start, "be", COPULA, "simple", copula in _PAST_COPULAS, bool(negations), is_first_person
    )
    if not verbs:
        if words[max(start - 2, 0) : start] in (["की", "need"], ["की", key("ज़रूरत")]):
            return group._replace(start=start - 2, verb="need", role=NEED)
        if words[max(start - 1, 0) : start] == [key("पसंद")]:
            return group._replace(start=start - 1, verb="like", role=NEED)
        return group
    if verbs == ["चाहिए"]:
        return group._replace(verb="need", role=NEED)
    if (found := _tense(verbs, group, bool(copula))) is None:
        return None
    stem, group, is_passive = found
    before = words[start - 1] if start else ""
    if stem in _HINDI_VERBS:
        verb, role = _HINDI_VERBS[stem]
    elif stem == "हो" and before in _HAPPENS:
        verb, role, start = before, EVENT, start - 1
    elif stem in ("कर", "हो") and before in _VERBS and (stem == "कर" or before not in ("work", "correct")):
        verb, role, start = _VERBS[before], ACTION, start - 1
        is_passive = is_passive or stem == "हो"
    elif (
        stem == "हो" and (len(verbs) > 1 or group.tense != "will") and not is_passive
    ):  # होगा may as well be a guess
        verb, role = "get", CHANGE
    else:
        return None
    if is_passive:
        return group._replace(start=start, verb=passive(verb), role=EVENT) if role == ACTION else None
    return group._replace(start=start, verb=verb, role=role)


def _tense(verbs: Sequence[str], group: VerbGroup, has_copula: bool) -> tuple[str, VerbGroup, bool] | None:
    """The main verb's stem, the group with its tense, and whether it is passive."""
    forms = [_FORMS.get(verb, (verb, "")) for verb in verbs]
    stem, ending = forms.pop()
    tense = {"habitual": "simple", "future": "will", "past": "simple", "infinitive": OBLIGATION}.get(ending)
    is_past = group.is_past or ending == "past"
    if ending == "past" and has_copula and not group.is_past:
        tense, is_past = "perfect", False
    elif ending == "request" and not has_copula:
        tense = "should" if group.is_first_person else IMPERATIVE
    if forms and (stem, ending, forms[-1][1]) == ("रह", "past", "stem"):
        tense, is_past, (stem, ending) = "progressive", group.is_past, forms.pop()
    if forms and forms[-1][1] == "infinitive":
        helped = {"चाह": "want to" if tense in ("simple", "progressive", "will") else None, "चाहिए": "should"}
        helped |= dict.fromkeys(["हो", "पड़"], "will have to" if tense == "will" else None)
        tense, (stem, ending) = None if stem == "चाहिए" and is_past else helped.get(stem), forms.pop()
    elif forms and forms[-1][1] == "stem" and stem in ("सक", "पा", "चुक"):
        able = {"simple": "can", "perfect": "can", "progressive": "unable", "will": "will be able to"}
        tense, is_past = ("perfect", False) if stem == "चुक" else (able.get(tense or ""), is_past)
        stem, ending = forms.pop()
    is_passive = bool(forms) and stem == "जा" and forms[-1][1] == "past"
    if is_passive:
        stem, ending = forms.pop()
    if (
        forms and forms[-1][1] == "stem" and stem in ("दे", "ले", "जा")
    ):  # these only say that it is done in full
        if (stem, forms[-1][0]) == ("जा", "ले"):
            return None
        stem, ending = forms.pop()
    if forms or tense is None:
        return None
    return stem, group._replace(tense=tense, is_past=is_past), is_passive
