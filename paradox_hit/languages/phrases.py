"""Cut a mixed clause into phrases, and say in English those whose words allow it.

Each word or fixed expression gets a letter for its class, and the phrases are patterns over those letters:

    n  an English noun, or a name   h  any other Hindi word   f  an infinitive, as in करने के लिए
    a  an adjective                 i  "very"                 q  a number
    d  a determiner                 o  इस, उस or हर           c  "and" or "or"
    p  a postposition               g  का, की or के           k  को
    t  a time                       u  a unit of time         v  an adverb
    s  a subject pronoun            m  a pronoun with को      b  a pronoun with पास
    w  a question word              y  "which", "how many"    e  ने
    x  what is not understood
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import regex

from paradox_hit.languages import grammar
from paradox_hit.languages.grammar import key
from paradox_hit.languages.lexicon import shipped_lexicon
from paradox_hit.languages.switch_points import ENGLISH, HINDI, OTHER, Word
from paradox_hit.languages.verb_groups import is_verb

NOUN, ADJECTIVE, ADJUNCT, KO, AGENT = "noun", "adjective", "adjunct", "ko", "agent"
SUBJECT, DATIVE, OWNER, QUESTION, UNKNOWN = "subject", "dative", "owner", "question", "unknown"
OWN = "own"  # अपना, whose English depends on the subject

# `a/b=c`: a and b are c in English. With nothing after the `=` they stay Hindi. With no `=` they are English.
_CLASSES = {
    "s": "मैं/मैंने=I, हम/हमने=we, आप/आपने/तुम/तुमने=you, वे/उन्होंने=they",
    "m": "मुझे/मुझको=me, हमें/हमको=us, आपको/तुम्हें/तुमको=you, इसे/इसको=it, उन्हें/इन्हें=them",
    "b": "मेरे पास=I, हमारे पास=we, आपके पास/तुम्हारे पास=you",
    "d": "मेरा/मेरी/मेरे=my, हमारा/हमारी/हमारे=our, आपका/आपकी/आपके/तुम्हारा/तुम्हारी/तुम्हारे=your, "
    f"अपना/अपनी/अपने={OWN}, इसका/इसकी/इसके/उसका/उसकी/उसके/उनका/उनकी/उनके=, यह/ये=this, वह/वो=, कोई/किसी=any, "
    "सभी/सारे/सारा/सारी=all, कुछ=some, दोनों=both, my, your, this, another",
    "o": "इस=this, उस=that, हर/every=every",
    "q": "एक=one, दो=two, तीन=three, चार=four, पांच=five, छह=six, सात=seven, आठ=eight, नौ=nine, दस=ten, "
    "कई=many",
    "i": "बहुत/very=very, काफ़ी=quite, totally, extremely, completely, इतना/इतनी/इतने=so",
    "a": "बंद/खराब/चालू/ठीक/तेज़/कम/ज़्यादा/फटा/फटी/टूटा/टूटी=, close=closed, too much, located",
    "c": "और/and=and, or, या=",
    "g": "का/की/के=of",
    "k": "को=to",
    "e": "ने=by",
    "p": "में=in, पर/पे=on, से=from, तक=, के लिए=for, के साथ=with, के बाद=after, के बारे में=about, "
    "के बिना=without, से पहले=before, के अंदर/के भीतर=within, के through=through, के regarding=regarding, "
    "के according=according to, के पास=, की वजह से/के कारण=because of, की जगह/के बजाय=instead of",
    "t": "आज/today=today, कल/परसों=, tonight, tomorrow, सुबह/morning=morning, शाम/evening=evening, "
    "दोपहर/afternoon=afternoon, रात/night=night, सोमवार/मंगलवार/बुधवार/गुरुवार/शुक्रवार/शनिवार/रविवार=",
    "u": "बजे=o'clock, दिन/दिनों=day, हफ़्ता/हफ़्ते=week, महीना/महीने=month, साल=year, घंटा/घंटे=hour, "
    "बार=time, day, days, week, weeks, month, months, year, years, hour, hours, minute, minutes",
    "v": "अभी तक/अब तक/till now=yet, अभी भी/अब भी/still=still, अभी=right now, अब=now, जल्दी=soon, वापस=back, "
    "यहां=here, वहां=there, मेरे लिए=for me, आपके लिए=for you, हमारे लिए=for us, इसके लिए=for this, "
    "इसके बारे में/इस बारे में=about this, मुझसे/हमसे/आपसे/मेरे साथ/इसमें=, again and again, again, please, "
    "as soon as possible, soon, right now, by mistake, on time, online, already, always, sometimes, "
    "for now, every time, next time, last time, first time, many times",
    "w": "कब=when, कब तक=by when, कहां/किधर=where, क्यों/क्यूं=why, कैसे=how, क्या=what, "
    "कितने बजे=at what time, कितना/कितनी=how much",
    "y": "किस/कौन सा/कौन सी/कौन से/कौनसा/कौनसी/कौनसे=which, कितने=how many",
}
_LONGEST = 4  # words of an expression
_ENGLISH_GRAMMAR = frozenset(
    "a all also am an any are at be but by can do else for from has have i if in is it just me more no "  # noqa: SIM905
    "not of on once only so someone that the till to too was we what will with without you".split()
)
_DATE = regex.compile(r"(?i)\d|day$")
PLACES = frozenset(["home", "office", "school", "station", "airport", "hotel", "hospital", "shop", "branch"])
_ORIGINS = frozenset(["account", "wallet", "card", "bank", "cart", "list", "shop", "store", "website", "atm"])
# Hindi words that are no nouns, besides the function words.
_NOT_NOUNS = grammar.keys("सब कुछ बिना पास लिए साथ बाद पहले कम ज़्यादा बिल्कुल बस सिर्फ़ कभी थोड़ा थोड़ी ठीक सा से")

_SIMPLE = r"(?:[do]q?|q)?(?:i?a)*(?:n+(?:q(?![nhau]))?|h+(?=[gpke]))|[do](?:i?a)*h(?![hn])"
_TIME = r"(?:o?[qa]*u|[oaq]?t)+"
_NOUNS = rf"(?:(?:{_TIME}|q|{_SIMPLE})g)*(?:{_SIMPLE})(?:c(?:{_SIMPLE}))?"
_PHRASE = regex.compile(
    rf"(?P<{ADJUNCT}>[^smbwyfxke]{{0,12}}fp|(?:{_TIME})(?!g)[pk]?|(?:{_NOUNS})p|v)(?![pgke])"
    rf"|(?P<{KO}>(?:{_NOUNS})k)|(?P<{AGENT}>(?:{_NOUNS})e)"
    rf"|(?P<{NOUN}>[^smbwyfxke]{{0,12}}fgn+|{_NOUNS}|d(?![anh]))(?![pgkenf])"
    rf"|(?P<{ADJECTIVE}>i?a(?:ci?a)?)(?![pgke])|(?P<{SUBJECT}>s)|(?P<{DATIVE}>m)|(?P<{OWNER}>b)"
    rf"|(?P<{QUESTION}>w|ya*[nu]p?)(?![pgkenhu])|(?P<{UNKNOWN}>.)"
)


class Token(NamedTuple):
    """The words from `start` to `end`. `english` is None if they have to stay Hindi."""

    letter: str
    start: int
    end: int
    english: list[Word] | None


class Phrase(NamedTuple):
    role: str
    tokens: Sequence[Token]

    @property
    def letters(self) -> str:
        return "".join(token.letter for token in self.tokens)

    @property
    def span(self) -> tuple[int, int]:
        return self.tokens[0].start, self.tokens[-1].end

    @property
    def opening(self) -> str:
        """The English of its first token."""
        return _text(self.tokens[0])

    @property
    def is_plural(self) -> bool:
        head = self.tokens[self.letters.rfind("g") + 1 :]
        return _is_plural(head) or "c" in self.letters

    def english(self, owner: str = "", article: bool = True) -> list[Word] | None:
        """`owner` is the possessive that stands for अपना."""
        stays = any(token.english is None or (_text(token) == OWN and not owner) for token in self.tokens)
        if stays or self.role == UNKNOWN:
            return None
        tokens = [
            token._replace(english=said(owner)) if _text(token) == OWN else token for token in self.tokens
        ]
        if self.letters in ("yu", "yup"):  # कितने दिन में
            return _time([tokens[0]._replace(letter="q"), *tokens[1:]])
        if not {"t", "u"}.isdisjoint(self.letters):
            return _time(tokens) if self.role == ADJUNCT and "n" not in self.letters else None
        if self.letters[-1] not in "pke":
            return _noun_phrase(tokens, article and self.role == NOUN)
        *nouns, last = tokens
        is_date = any(word.exact and _DATE.search(word.text) for word in _words(nouns))
        if (_text(last) == "to" and is_date) or (_text(last) == "from" and _text(nouns[-1]) not in _ORIGINS):
            return None  # से is also "with", "by" and "than", and को is also "on"
        if _text(last) == "on" and _text(nouns[-1]) in PLACES:
            return said("at") + _noun_phrase(nouns, _text(nouns[0]) != "home")
        return [*(_words([last]) if last.letter == "p" else ()), *_noun_phrase(nouns, True)]


def said(text: str, source: tuple[int, int] | None = None) -> list[Word]:
    return [Word(word, ENGLISH, word, " ", source) for word in text.split()]


def _words(tokens: Sequence[Token]) -> list[Word]:
    return [word for token in tokens for word in token.english or ()]


def _text(token: Token) -> str:
    return " ".join(word.reading for word in token.english or ()).lower()


def _is_plural(tokens: Sequence[Token]) -> bool:
    nouns = [word for word in _words([token for token in tokens if token.letter == "n"]) if not word.exact]
    return bool(nouns) and regex.search("[^su]s$", nouns[-1].reading) is not None


def _noun_phrase(tokens: Sequence[Token], article: bool) -> list[Word]:
    """`room की cleaning` is "the room cleaning", and `मेरे order का status` is "the status of my order"."""
    letters = "".join(token.letter for token in tokens)
    if (place := letters.rfind("g")) > 0:
        owner, head = tokens[:place], tokens[place + 1 :]
        if (
            letters.replace("g", "", 1) != "nn"
            or _words(owner)[0].language == OTHER
            or _words(owner)[0].exact
        ):
            return [*_noun_phrase(head, article), *_words([tokens[place]]), *_noun_phrase(owner, True)]
        tokens = [*owner, *head]
    words = _words(tokens)
    if _text(tokens[0]) == "this" and _is_plural(tokens):
        words[0] = said("these", words[0].source)[0]
    is_common = (
        letters[0] in "nai" and words[0].language == ENGLISH and not words[0].held and "q" not in letters
    )
    return said("the") * (article and is_common) + words


def _time(tokens: Sequence[Token]) -> list[Word] | None:
    """Only the plainest: से after a time is "since", "for" or "from", and तक is "by" or "until"."""
    letters, words = "".join(token.letter for token in tokens), _words(tokens)
    last = _text(tokens[-1])
    if letters in ("qu", "qup") and _text(tokens[1]) == "o'clock":
        return said("at") + words if letters == "qu" else None
    if letters in ("qu", "qup") or (letters in ("qt", "qtp") and _text(tokens[1]) == "night"):
        unit = words[len(words) - len(letters) + 1]
        is_one = _text(tokens[0]) in ("1", "one")
        words = [*_words(tokens[:1]), *said(unit.reading.removesuffix("s") + "s" * (not is_one), unit.source)]
        return words if letters[-1] != "p" else said("for" if last == "from" else last) + words
    if letters in ("t", "tk") and _text(tokens[0]) in ("morning", "evening", "afternoon"):
        return said("in the") + _words(tokens[:1])
    return words if letters in ("ou", "au") or (letters == "t" and last != "night") else None


@cache
def _expressions() -> dict[tuple[str, ...], tuple[str, str]]:
    """The class and the English of each, by its keys."""
    found = {}
    for letter, entries in _CLASSES.items():
        for forms, is_given, english in (entry.partition("=") for entry in entries.split(", ")):
            for form in forms.split("/"):
                found[tuple(map(key, form.split()))] = letter, english if is_given else form
    return found


@cache
def _adjectives() -> frozenset[str]:
    lexicon = shipped_lexicon()
    entries = [pattern.entry for patterns in lexicon.patterns.values() for pattern in patterns]
    return frozenset(word for entry in entries if entry.kind == "adjective" for word in entry.english) | {
        *("late", "broken", "torn", "stuck", "best", "worst", "poor", "faulty", "fine", "fast", "off")
    } - {"cancel", "cash", "government", "agree", "fail", "light", "emergency", "advance", "cotton", "AC"}


def _tokens(words: Sequence[Word], start: int, end: int) -> Iterator[Token]:
    while start < end:
        for stop in range(min(start + _LONGEST, end), start, -1):
            own = words[start:stop]
            found = _expressions().get(tuple(key(word.reading) for word in own))
            if found and not any(word.held for word in own):
                yield Token(found[0], start, stop, said(found[1], own[0].source) or None)
                break
        else:  # what is held together, or typed without a space, is one token
            stop = next((at for at in range(start + 1, end) if not _is_joined(words, at)), end)
            letter, own = (
                _letter(words[start:stop]),
                [words[start]._replace(space=" "), *words[start + 1 : stop]],
            )
            if (
                own[0].language == OTHER
                and letter == "n"
                and stop < end
                and _letter(words[stop : stop + 1]) == "h"
            ):
                letter = "h"  # a name may go on in Hindi, as Prakash nagar does
            yield Token(letter, start, stop, None if letter in "hfx" else own)
        start = stop


def _is_joined(words: Sequence[Word], place: int) -> bool:
    """Whether the word belongs to the one before it."""
    before, word = words[place - 1 : place + 1]
    return (before.held and word.held) or not (word.space or word.text in ",;")


def _letter(words: Sequence[Word]) -> str:
    first, own = words[0], key(words[0].reading)
    if len(words) == 1 and own[:1].isdigit() and not any(map(str.isalpha, own)):
        return "q"
    if first.held and own[:1].isdigit() and len(words) == 2:  # a date such as 15 मार्च
        return "n"
    if any(word.language == HINDI and not (word.exact and word.text.istitle()) for word in words):
        if (
            len(words) > 1
            or first.held
            or own in grammar.FUNCTION_WORDS - grammar.DO - grammar.BE | _NOT_NOUNS
        ):
            return "x"
        return "f" if own.endswith("ने") else "x" if is_verb(own) or own.endswith(("कर", "के")) else "h"
    if first.held or len(words) > 1 or (first.language == OTHER and first.text.isalpha()):
        return "n" if any(character.isalnum() for word in words for character in word.text) else "x"
    if own in _ENGLISH_GRAMMAR or not own.isalpha():
        return "x"
    return "a" if own in _adjectives() else "v" if regex.search("(?<!pp|ep|mi|u)ly$", own) else "n"


def find_phrases(words: Sequence[Word], start: int, end: int) -> list[Phrase]:
    """They cover `words[start:end]`. A word that fits no pattern is a phrase with the role `UNKNOWN`."""
    tokens = list(_tokens(words, start, end))
    matches = _PHRASE.finditer("".join(token.letter for token in tokens))
    return [Phrase(match.lastgroup or UNKNOWN, tokens[slice(*match.span())]) for match in matches]
