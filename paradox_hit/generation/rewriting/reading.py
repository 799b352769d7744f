"""Turn a text into words with their languages and readings, and such words into a text in one script."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise

import regex

from modeling_hit.speller import DEVANAGARI, plain_form
from modeling_hit.word_model import Weights
from modeling_hit.words import word_spans
from paradox_hit.generation.rewriting.facts import Span
from paradox_hit.languages import grammar
from paradox_hit.languages.grammar import key
from paradox_hit.languages.lexicon import shipped_lexicon
from paradox_hit.languages.scripts import is_devanagari, romanize, shipped_transliterator, standard_spellings
from paradox_hit.languages.switch_points import ENGLISH, HINDI, OTHER, Word

_DEVANAGARI_LETTER = regex.compile(r"(?=\p{Devanagari})\p{L}")
# Hindi words that the tagger often takes for English.
LOOKS_ENGLISH = frozenset(["use", "the", "do", "to", "main", "hi", "is", "us", "in", "band", "mat", "door"])
_LIGHT_VERB = regex.compile("ka?r|kiya|ho|hua")
_POSTPOSITIONS = frozenset(["ka", "ki", "ke", "ko", "se", "me", "mein", "par", "pe", "pr"])
_TITLES = grammar.keys("श्री श्रीमती सुश्री")
_NAME_ENDINGS = grammar.keys(
    "कुमार कुमारी सिंह शर्मा वर्मा गुप्ता यादव मिश्रा खान पटेल जैन देवी मेहता जोशी अग्रवाल नगर विहार चौक गंज"
)
_GIVEN_NAMES = grammar.keys(
    "अनुभव विश्वास प्रतीक्षा संकेत संदेश नीति सीमा ऊर्जा संस्कृति प्रयास सम्मान ज्ञान कौशल धैर्य संगीत गीत लक्ष्य "
    "आदेश समीक्षा दिशा छवि उपहार विजेता सरल सुंदर विशेष प्रसन्न खुश आभारी अवसर विकल्प उत्कृष्ट"
)
_ADDRESSED = grammar.keys("ने को से जी भाई")
_KNOWN_ODDS = 3  # in favour of a reading that the lexicon or the grammar has
_DANDAS = {"।": ".", "॥": "."}


def split(text: str, exact: Sequence[Span] = (), held: Sequence[Span] = ()) -> list[Word]:
    """The words of `text`, still without languages. Both kinds of span are sorted, and do not overlap."""
    words, last = [], 0
    for first, end in pairwise(sorted({0, len(text), *chain(*exact, *held)})):
        is_exact = span_around(first, exact) is not None
        is_held = is_exact or span_around(first, held) is not None
        for start, stop in word_spans(text[first:end]):
            start, stop = first + start, first + stop
            word = text[start:stop]
            words.append(Word(word, "", word, text[last:start], (start, stop), is_held, is_exact))
            last = stop
    return words


def span_around(place: int, spans: Sequence[Span]) -> Span | None:
    index = bisect_right(spans, place, key=lambda span: span[0]) - 1
    return spans[index] if index >= 0 and place < spans[index][1] else None


def analyse(texts: Sequence[Sequence[Word]]) -> list[list[Word]]:
    """Give each word its reading, and its language unless it has one.

    The tagger sees Devanagari in Roman letters, so that it finds the names and the English words in it.
    """
    model, lexicon = shipped_transliterator(), shipped_lexicon()
    known = model.speller.word_model
    roman = roman_spellings(word.text for word in chain(*texts))
    tags = model.tagger.label_words([[roman.get(word.text, word.text) for word in own] for own in texts])

    def tagged(word: Word, tag: str) -> Word:
        if word.text not in roman:
            return word._replace(language=word.language or tag)
        form, spelling = known.standard(plain_form(word.text)), roman[word.text]
        if key(form) in lexicon.loans or (tag == ENGLISH and form in known.loans.get(spelling, ())):
            return word._replace(language=ENGLISH, reading=spelling)
        if tag == OTHER and not _is_native(form) and form in known.loans.get(spelling, ()):
            return word._replace(language=OTHER, reading=spelling.title())
        return word._replace(language=HINDI, reading=form)

    texts = [list(_as_neighbours_say(list(map(tagged, *own)))) for own in zip(texts, tags, strict=True)]
    readings = model.read([[(word.text, word.language) for word in words] for words in texts])
    texts = [list(map(_with_reading, *own)) for own in zip(texts, readings, strict=True)]
    return [_with_names([*words[:1], *map(_with_genitive, words, words[1:])]) for words in texts]


def _with_genitive(before: Word, word: Word) -> Word:
    """`ki` is "that" only after a Hindi verb. After an English noun or a name it is "of"."""
    is_of = word.reading == "कि" != word.text and before.language != HINDI and before.text not in ",:"
    return word._replace(reading="की") if is_of else word


def _as_neighbours_say(words: Sequence[Word]) -> Iterator[Word]:
    """The tagger takes the `use` of "use bol do" for English, and the `is` of "is number par"."""
    for place, word in enumerate(words):
        own, later = word.text.lower(), words[place + 1 : place + 4]
        if word.language == ENGLISH and own in LOOKS_ENGLISH:
            around = [other.language for other in words[max(place - 1, 0) : place + 2]]
            is_verb = own == "use" and any(_LIGHT_VERB.match(other.text.lower()) for other in later[:2])
            is_alone = around.count(ENGLISH) == 1 and HINDI in around and not is_verb
            opens_phrase = own in ("is", "us", "in") and (not place or around[0] != ENGLISH)
            closes = (other.text in _POSTPOSITIONS and other.language == HINDI for other in later[1:])
            if is_alone or (opens_phrase and any(closes)):
                word = word._replace(language=HINDI)
        yield word


def _with_names(words: list[Word]) -> list[Word]:
    """Many names are common words too. अनुभव is "experience", but not before ने, or in अनुभव शर्मा."""
    forms = ["", *(key(word.text if is_devanagari(word.text) else word.reading) for word in words), ""]
    is_name = [False, *(word.language == OTHER and word.text[0].isalpha() for word in words), False]
    for place, word in enumerate(words):
        before, own, after = forms[place : place + 3]
        if word.language != HINDI or own in grammar.FUNCTION_WORDS or word.held:
            continue
        may_be_given = own in _GIVEN_NAMES and before not in grammar.DETERMINERS
        if (
            (may_be_given and (after in _ADDRESSED or is_name[place + 2]))
            or (own in _NAME_ENDINGS and is_name[place])
            or after in _NAME_ENDINGS
            or before in _TITLES
        ):
            spelling = roman_spellings([word.text]).get(word.text)
            words[place] = word._replace(language=OTHER, reading=spelling.title() if spelling else word.text)
            is_name[place + 1] = True
    return words


def _with_reading(word: Word, readings: Weights) -> Word:
    if not readings:
        return word
    # The transliterator learned from tweets, so it doubts the formal words that the lexicon is full of.
    weights = {form: chance * (_KNOWN_ODDS if _is_native(form) else 1) for form, chance in readings.items()}
    best = max(weights, key=weights.__getitem__)
    # Few people type the nasal that tells करें from करे, and no switch depends on it.
    alike = [weight for form, weight in weights.items() if key(form).rstrip("ं") == key(best).rstrip("ं")]
    return word._replace(reading=best, certainty=sum(alike) / sum(weights.values()))


def _is_native(word: str) -> bool:
    lexicon = shipped_lexicon()
    return any(key(word) in known for known in (lexicon.names, lexicon.spellings, grammar.FUNCTION_WORDS))


def roman_spellings(words: Iterable[str]) -> dict[str, str]:
    """For the `words` with Devanagari letters. A Hindi one never becomes a like-sounding English one."""
    words = sorted({word for word in words if _DEVANAGARI_LETTER.search(word)})
    lexicon, speller = shipped_lexicon(), shipped_transliterator().speller
    spellings = standard_spellings(words)
    odd = [word for word in words if word not in spellings]  # they hold other letters too
    mistaken = {
        word: plain_form(word)
        for word, spelling in spellings.items()
        if spelling in speller.word_model.loans and (_is_native(word) or _has_soft_stop(word, spelling))
    }
    by_letters = speller.guess(mistaken.values(), DEVANAGARI)
    spellings |= {word: next(iter(by_letters[form]), spellings[word]) for word, form in mistaken.items()}
    spellings |= zip(odd, romanize(odd) if odd else (), strict=True)
    return {
        word: lexicon.spellings.get(key(word)) or lexicon.loans.get(key(word)) or spellings[word]
        for word in words
    }


def _has_soft_stop(word: str, spelling: str) -> bool:
    """Hindi writes an English t or d as ट or ड, so a word with त or द is no loan, unless of a "th"."""
    return "th" not in spelling and not {"त", "द"}.isdisjoint(word)


def spell(words: Sequence[Word], devanagari: bool, habits: Mapping[str, str]) -> list[str]:
    """Each word as it is written. `habits` are a `Persona`'s spellings."""
    standard = {} if devanagari else roman_spellings(word.reading for word in words if word.language == HINDI)

    def spelt(word: Word) -> str:
        came_in_devanagari = _DEVANAGARI_LETTER.search(word.text) is not None
        if word.exact or (devanagari and came_in_devanagari and (word.held or word.language != ENGLISH)):
            return word.text
        if word.language == HINDI and not devanagari:
            usual = standard.get(word.reading, word.text)
            text = usual if came_in_devanagari else word.text
        else:
            usual = text = word.reading if devanagari else _DANDAS.get(word.text, word.reading)
        if not word.held and (habit := habits.get(usual.lower()) or habits.get(text.lower())):
            text = habit.capitalize() if text.istitle() else habit
        return text[:1].upper() + text[1:] if word.capital else text

    return list(map(spelt, words))
