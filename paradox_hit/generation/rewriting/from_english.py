"""Find the English sentences of a text, and the checked Hinglish that can take their place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from typing import NamedTuple

import regex

from paradox_hit.generation.rewriting.check import Verdict, check_translation, weakest
from paradox_hit.generation.rewriting.correspondences import english_stems
from paradox_hit.generation.rewriting.facts import MOST_PLACEHOLDERS, PLACEHOLDER, Span, placeholder_kind
from paradox_hit.generation.rewriting.reading import LOOKS_ENGLISH, span_around
from paradox_hit.generation.rewriting.translator import Translator, masked_words
from paradox_hit.languages import grammar
from paradox_hit.languages.lexicon import shipped_lexicon
from paradox_hit.languages.scripts import is_devanagari, shipped_transliterator
from paradox_hit.languages.switch_points import ENGLISH, HINDI, OTHER, Word

CANDIDATES = 6
_MOST_WORDS = 26  # that the translator takes at once
_MOST_CLAUSES = 4  # of a sentence, whose languages are tried in every combination
_SENTENCE_END = regex.compile(r"[.!?।॥]+")
_NO_APOSTROPHE = regex.compile(r"(?i)(?<=^(?:was|are|has|have|could)n)(?=t$)")
_ABBREVIATIONS = frozenset(["mr", "mrs", "ms", "dr", "rs", "no", "st", "e", "g", "i", "vs"])
_LINKS = frozenset(["and", "but", "so", "because", "or", "otherwise", "yet"])
_OPENERS = frozenset(
    "i i'm i've i'll i'd we we're we've we'll you you're you've he she it it's they they're there please now "  # noqa: SIM905
    "can could will would what when where why how is are do does did nobody my your the this that "
    "don't let".split()
)

Unit = list[Word]  # a word, or all the words of a fact or a slot


class Option(NamedTuple):
    """One way to write a sentence. `share` is an estimate of its Hindi."""

    words: list[Word]
    verdict: Verdict
    share: float


def sentences(words: Sequence[Word], spans: Sequence[Span]) -> Iterator[list[Unit]]:
    """No sentence ends inside one of the `spans`."""
    groups = groupby(words, lambda word: word.source and (span_around(word.source[0], spans) or word.source))
    units = [list(group) for _, group in groups]
    start = 0
    for place in range(1, len(units)):
        last, first = units[place - 1][-1], units[place][0]
        is_abbreviation = last.text == "." and place > 1 and _text(units[place - 2]) in _ABBREVIATIONS
        if "\n" in first.space or (
            _SENTENCE_END.fullmatch(last.text)
            and not last.exact
            and not (is_abbreviation and not first.text.istitle())
        ):
            yield units[start:place]
            start = place
    if units:
        yield units[start:]


def is_english(sentence: Sequence[Unit]) -> bool:
    """English may name a Hindi thing, as in "two plates of biryani", but has no Hindi grammar."""
    words = [unit[0] for unit in sentence if not unit[0].held and unit[0].language != OTHER]
    hindi = [grammar.key(word.reading) for word in words if word.language == HINDI]
    if any(is_devanagari(word.text) for word in words) or 2 * len(hindi) >= len(words):
        return False
    verbs = shipped_lexicon().verbs
    has_grammar = any(word in grammar.FUNCTION_WORDS or word in verbs for word in hindi)
    # The tagger takes an English "do", "hi" or "u" for Hindi now and then.
    doubtful = (
        LOOKS_ENGLISH | {"me"} | shipped_transliterator().speller.english_shorthand.keys() - {"hu", "der"}
    )
    is_slip = all(word.text.lower() in doubtful for word in words if word.language == HINDI)
    has_english_grammar = any(word.text.lower() in _OPENERS - {"please", "is", "do", "the"} for word in words)
    return not has_grammar or (is_slip and (words[-1].language == ENGLISH or has_english_grammar))


def translate(
    translator: Translator, english: Sequence[Sequence[Unit]], count: int, by_clause: bool
) -> list[list[Option]]:
    """The options for each sentence, among which is the sentence itself.

    One that fails the check is tried by clauses, as all are with `by_clause`. A clause may stay English.
    """
    count = max(count, CANDIDATES)
    options = _translate_each(
        translator, [_Masked(own if _fits(own) else [], True) for own in english], count
    )
    retried = {
        row: clauses
        for row, own in enumerate(english)
        if by_clause or not any(option.verdict.passed for option in options[row])
        if len(clauses := _clauses(own)) > 1
    }
    masked = [_Masked(own, not place) for clauses in retried.values() for place, own in enumerate(clauses)]
    found = iter(_translate_each(translator, masked, count))
    for row, clauses in retried.items():
        choices = [[*next(found)[:1], _as_it_is(clause)] for clause in clauses]
        safest = [next(option for option in own if option.verdict.passed) for own in choices]
        ways = product(*choices) if len(clauses) <= _MOST_CLAUSES else [safest, [own[0] for own in choices]]
        options[row] += filter(lambda option: option.share, map(_joined, ways))
    return [[*own, _as_it_is(sentence)] for own, sentence in zip(options, english, strict=True)]


def _text(unit: Unit) -> str:
    return unit[0].text.lower().replace("’", "'")


def _fits(units: Sequence[Unit]) -> bool:
    return len(units) <= _MOST_WORDS and sum(unit[0].held for unit in units) <= MOST_PLACEHOLDERS


def _clauses(units: Sequence[Unit]) -> list[Sequence[Unit]]:
    """Cut where a subject or a request follows a comma or a conjunction, and where a clause is too long."""
    cuts = {0, len(units)}
    for place in range(1, len(units) - 1):
        before, own = _text(units[place - 1]), _text(units[place])
        if own in _LINKS and (own in ("but", "because") or _text(units[place + 1]) in _OPENERS):
            cuts |= {place, place + 1}
        elif before == ";" or (before in (",", ":", "-", "—") and own in _OPENERS and units[place][0].space):
            cuts.add(place)
    clauses = []
    for start, end in pairwise(sorted(cuts)):
        while start < end:
            stop = next(
                at for at in range(min(end, start + _MOST_WORDS), start, -1) if _fits(units[start:at])
            )
            clauses.append(units[start:stop])
            start = stop
    return clauses


def _as_it_is(units: Sequence[Unit]) -> Option:
    words = (word for unit in units for word in unit)
    return Option([*map(_in_english_text, words)], Verdict(1.0), 0.0)


def _in_english_text(word: Word) -> Word:
    is_slip = word.language == HINDI and word.text.lower() in LOOKS_ENGLISH
    return word._replace(language=ENGLISH, reading=word.text) if is_slip else word


def _joined(options: Sequence[Option]) -> Option:
    words = [word for option in options for word in option.words]
    share = sum(option.share * len(option.words) for option in options) / len(words)
    return Option(words, weakest(option.verdict for option in options), share)


def _translate_each(translator: Translator, masked: Sequence["_Masked"], count: int) -> list[list[Option]]:
    """The best first. A translation that has not each fact exactly once is no option."""
    found = translator.candidates([piece.text for piece in masked], count)
    options = (
        [piece.option(text, score) for text, score in own if piece.has_the_facts(text)]
        for piece, own in zip(masked, found, strict=True)
    )
    return [sorted(own, key=lambda option: (not option.share, -option.verdict.score)) for own in options]


class _Masked:
    """A sentence as the translator sees it. The marks and emoji at its ends stay where they are."""

    def __init__(self, units: Sequence[Unit], opens_sentence: bool) -> None:
        spoken = [at for at, unit in enumerate(units) if any(map(str.isalnum, "".join(w.text for w in unit)))]
        start, end = (spoken[0], spoken[-1] + 1) if spoken else (0, 0)
        self.head, self.units, self.tail = units[:start], units[start:end], units[end:]
        self.has_capital = opens_sentence and bool(self.units) and self.units[0][0].text[0].isupper()
        self.tokens: list[str] = []
        for unit in self.units:
            kind = placeholder_kind("".join(word.space + word.text for word in unit).strip())
            number = sum(token.startswith(f"<{kind}") for token in self.tokens)
            self.tokens.append(f"<{kind}{number}>" if unit[0].held else _in_full(unit[0].text))
        self.mark = next((unit[0].text[0] for unit in self.tail if unit[0].text[0] in ".?!"), "")
        has_words = any(not unit[0].held and _text(unit) not in _LINKS for unit in self.units)
        self.text = " ".join([*self.tokens, self.mark]) if has_words else ""

    def has_the_facts(self, translation: str) -> bool:
        return sorted(PLACEHOLDER.findall(translation)) == sorted(filter(PLACEHOLDER.fullmatch, self.tokens))

    def option(self, translation: str, log_probability: float) -> Option:
        tokens = masked_words(translation.rstrip(" .?!"))
        once = Counter(stem for token in self.tokens for stem in english_stems(token))
        # The translator can stutter on a word that it copies. A Hindi word may well be doubled.
        tokens = [
            token
            for before, token in pairwise(["", *tokens])
            if token != before or once[english_stems(token)[0]] != 1
        ]
        verdict, links = check_translation(self.tokens, tokens, self.mark, log_probability)
        facts = {token: unit for token, unit in zip(self.tokens, self.units, strict=True) if unit[0].held}
        words: list[Word] = []
        translated, space = 0, self.units[0][0].space
        for token, link in zip(tokens, links, strict=True):
            unit = facts.get(token) or [self._word(token, link)]
            translated += token.isalpha() and not self._is_copy(token, link)
            # A mark has the spaces that it had in the source, as in t-shirt and (this).
            is_mark = not (unit[0].held or any(map(str.isalnum, token)))
            if is_mark and words:
                space = "" if link is None else unit[0].space
            words += [unit[0]._replace(space=space), *unit[1:]]
            following = self.units[link + 1 : link + 2] if is_mark and link is not None else []
            space = following[0][0].space if following else " "
        if words and self.has_capital:
            words[0] = words[0]._replace(capital=True)
        share = translated / max(sum(token.isalpha() for token in tokens), 1)
        return Option([*_as_it_is(self.head).words, *words, *_as_it_is(self.tail).words], verdict, share)

    def _is_copy(self, token: str, link: int | None) -> bool:
        if link is None or (token in LOOKS_ENGLISH and (token, link) != ("hi", 0)):  # but for the greeting
            return False
        source = self.tokens[link].lower()
        return source[:4] == token.lower()[:4] or english_stems(source) == english_stems(token)

    def _word(self, token: str, link: int | None) -> Word:
        """A copy has the language of its source. The tagger will find that of most other words."""
        if link is None or (linked := self.units[link][0]).held:
            return Word(token, HINDI if token in LOOKS_ENGLISH else "", token)
        language = (
            _in_english_text(linked).language
            if self._is_copy(token, link)
            else HINDI
            if token in LOOKS_ENGLISH
            else ""
        )
        if token.lower() == linked.text.lower() and token not in LOOKS_ENGLISH:
            token = linked.text if link or linked.language == OTHER else token.lower()
        return Word(token, language, token, linked.space, linked.source)


def _in_full(word: str) -> str:
    """The translator learned from careful English, so it gets "please" for "pls", and "don't" for "dont"."""
    shorthand = shipped_transliterator().speller.english_shorthand
    return shorthand.get(word.lower()) or _NO_APOSTROPHE.sub("'", word)
