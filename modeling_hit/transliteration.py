"""Put Hinglish text into one script or one spelling."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from os import PathLike, fspath
from typing import NamedTuple, overload

from transformers import AutoModel, PreTrainedConfig

from modeling_hit.character_transducer import DEVANAGARI, ENGLISH, ROMAN_HINDI
from modeling_hit.errors import ModelInputError
from modeling_hit.released import SHIPPED_TRANSLITERATOR, released_checkpoint
from modeling_hit.speller import (
    DEVANAGARI_WORD,
    ROMAN_WORD,
    Speller,
    letter_names,
    plain_form,
    unstretched,
)
from modeling_hit.tagging import TaggedWord, WordTagger
from modeling_hit.word_model import BOUNDARY, LATIN, NUMBER, Weights
from modeling_hit.words import can_have_language, word_spans

MODEL_TYPE = "hit-transliteration"

_CHARACTERS_PER_CHUNK = 200_000
_LONGEST_ACRONYM = 4
# Chosen on the validation split of the UD tweets.
_MAY_BE_MEANT = 0.3
_SURE_ENOUGH = 0.5  # a word whose standard spelling is less likely than this stays as typed


class ConvertedWord(NamedTuple):
    """`word` is `text[start:end]`, and stands for `source[source_start:source_end]`."""

    word: str
    start: int
    end: int
    source_start: int
    source_end: int


class Conversion(NamedTuple):
    """`words` has an entry for every word, link, emoji and punctuation mark of `source`, changed or not."""

    text: str
    source: str
    words: list[ConvertedWord]


class Reading(NamedTuple):
    word: str
    score: float


def context_word(word: str) -> str:
    """What a word that is not Hindi is to its neighbours."""
    return LATIN if can_have_language(word) else NUMBER if word[0].isdigit() else BOUNDARY


class Transliterator:
    """One text gives one `Conversion`, and many texts give a list."""

    def __init__(self, speller: Speller, tagger: WordTagger) -> None:
        if not {"hi", "en"} <= set(labels := tagger.model.config.label2id):
            raise ModelInputError(f"The tagger must have the labels hi and en, but has: {', '.join(labels)}.")
        self.speller, self.tagger = speller, tagger

    @classmethod
    def from_pretrained(
        cls, path: str | PathLike[str] | None = None, device: str = "cpu", tagger: WordTagger | None = None
    ) -> "Transliterator":
        """`path` is a folder or a Hub id. None is the shipped model."""
        name = released_checkpoint(SHIPPED_TRANSLITERATOR if path is None else fspath(path))
        if (found := PreTrainedConfig.get_config_dict(name)[0].get("model_type")) != MODEL_TYPE:
            raise ModelInputError(f"{name} is not a transliteration model. Its model type is {found}.")
        return AutoModel.from_pretrained(name, trust_remote_code=False).to(device).transliterator(tagger)

    @overload
    def to_devanagari(self, texts: str, english: bool = False) -> Conversion: ...  # type: ignore[overload-overlap]
    @overload
    def to_devanagari(self, texts: Iterable[str], english: bool = False) -> list[Conversion]: ...
    def to_devanagari(
        self, texts: str | Iterable[str], english: bool = False
    ) -> Conversion | list[Conversion]:
        """Write the Hindi words in Devanagari. With `english`, also English words, names and acronyms."""
        return _convert(partial(self._to_devanagari, english=english), texts)

    @overload
    def to_roman(self, texts: str, rng: random.Random | None = None) -> Conversion: ...  # type: ignore[overload-overlap]
    @overload
    def to_roman(self, texts: Iterable[str], rng: random.Random | None = None) -> list[Conversion]: ...
    def to_roman(
        self, texts: str | Iterable[str], rng: random.Random | None = None
    ) -> Conversion | list[Conversion]:
        """Give Devanagari words their commonest Roman spelling, or with `rng` one drawn by its frequency.

        An English word gets its English spelling back.
        """
        return _convert(partial(self._to_roman, rng=rng), texts)

    @overload
    def normalize(self, texts: str) -> Conversion: ...  # type: ignore[overload-overlap]
    @overload
    def normalize(self, texts: Iterable[str]) -> list[Conversion]: ...
    def normalize(self, texts: str | Iterable[str]) -> Conversion | list[Conversion]:
        """Give each word one Roman spelling, and keep its case. A second pass changes nothing."""
        return _convert(self._normalize, texts)

    def readings(self, word: str, top_k: int = 5, english: bool = False) -> list[Reading]:
        """The likeliest forms of one word in the other script, with their probabilities out of context."""
        form = plain_form(word.strip())
        if top_k < 1:
            raise ModelInputError(f"top_k is {top_k}, but must be 1 or more.")
        if not (ROMAN_WORD.fullmatch(form) or DEVANAGARI_WORD.fullmatch(form)):
            raise ModelInputError(f"{word!r} is not one word in Roman or Devanagari letters.")
        kind = DEVANAGARI if not form.isascii() else ENGLISH if english else ROMAN_HINDI
        options = self.speller.weigh([form], kind, always_guess=True)[form]
        return [Reading(*option) for option in options.items()][:top_k]

    def read(self, texts: Sequence[Sequence[tuple[str, str]]]) -> list[list[Weights]]:
        """For (word, language) pairs, the probabilities of each Roman Hindi word's readings in its sentence.

        Any other word has no reading.
        """
        model = self.speller.word_model
        forms = [[plain_form(word) if language == "hi" else "" for word, language in own] for own in texts]
        options = self.speller.options(filter(ROMAN_WORD.fullmatch, set(chain(*forms))), ROMAN_HINDI)

        def alone(word: str, form: str) -> Weights:
            if form in options:
                return options[form]
            return {model.standard(form) if DEVANAGARI_WORD.fullmatch(form) else context_word(word): 1.0}

        results = []
        for words, own in zip(texts, forms, strict=True):
            given = [alone(word, form) for (word, _), form in zip(words, own, strict=True)]
            found = model.in_context(given)
            results.append(
                [readings if form in options else {} for form, readings in zip(own, found, strict=True)]
            )
        return results

    def _to_devanagari(self, texts: list[str], english: bool) -> list[Conversion]:
        tagged = self.tagger(texts)
        readings = self.read([[(word.word, word.label) for word in words] for words in tagged])
        others = self._read_others(chain(*tagged)) if english else {}
        return [
            _replace(
                text,
                [(word.start, word.end) for word in words],
                [
                    _likeliest(own) if own else others.get((word.word, word.label), word.word)
                    for word, own in zip(words, found, strict=True)
                ],
            )
            for text, words, found in zip(texts, tagged, readings, strict=True)
        ]

    def _read_others(self, words: Iterable[TaggedWord]) -> dict[tuple[str, str], str]:
        """Devanagari for the English words, names and acronyms, by word and label."""
        known = self.speller.word_model
        found: dict[tuple[str, str], str] = {}
        waiting: dict[str, dict[tuple[str, str], str]] = {ENGLISH: {}, ROMAN_HINDI: {}}
        for word, label in {(word.word, word.label) for word in words if word.label != "hi"}:
            form = plain_form(word)
            form = self.speller.standard_english(form).lower() if label == "en" else form
            if not ROMAN_WORD.fullmatch(form):
                continue
            is_short_capitals = label != "en" and word.isupper() and len(word) <= _LONGEST_ACRONYM
            if is_short_capitals or set(form).isdisjoint("aeiouy"):
                found[word, label] = letter_names(form)
            else:
                waiting[ENGLISH if label == "en" or form in known.english else ROMAN_HINDI][word, label] = (
                    form
                )
        for kind, forms in waiting.items():
            options = self.speller.options(forms.values(), kind)
            found.update((key, _likeliest(options[form])) for key, form in forms.items())
        return found

    def _to_roman(self, texts: list[str], rng: random.Random | None) -> list[Conversion]:
        spans = [word_spans(text) for text in texts]
        words = [[text[start:end] for start, end in own] for text, own in zip(texts, spans, strict=True)]
        forms = _devanagari_forms(chain(*words))
        options = self.speller.options(DEVANAGARI_WORD.findall(" ".join(forms.values())), DEVANAGARI)

        def spell(word: str) -> str:
            own = options[word]
            return rng.choices(list(own), list(own.values()))[0] if rng else next(iter(own))

        return [
            _replace(text, places, [_respell(forms[word], spell) if word in forms else word for word in own])
            for text, places, own in zip(texts, spans, words, strict=True)
        ]

    def _normalize(self, texts: list[str]) -> list[Conversion]:
        """A new spelling can change a neighbour's language or reading, so passes go on until a text recurs.

        If texts then take turns, the first in alphabetical order is kept: a second call finds the same one.
        """
        spans = [word_spans(text) for text in texts]
        results = [
            _replace(text, own, [text[start:end] for start, end in own])
            for text, own in zip(texts, spans, strict=True)
        ]
        passes = {row: {result.text: result} for row, result in enumerate(results)}
        while passes:
            rows = list(passes)
            for row, changes in zip(
                rows, self._standardize([results[row].text for row in rows]), strict=True
            ):
                words = [changes.get((word.start, word.end), word.word) for word in results[row].words]
                results[row] = result = _replace(texts[row], spans[row], words)
                if result.text in passes[row]:
                    earlier = list(passes[row])
                    results[row] = passes.pop(row)[min(earlier[earlier.index(result.text) :])]
                else:
                    passes[row][result.text] = result
        return results

    def _standardize(self, texts: list[str]) -> Iterator[dict[tuple[int, int], str]]:
        """One pass of `normalize`: for each text, the new spellings by their place."""
        speller, known = self.speller, self.speller.word_model
        tagged = self.tagger(texts)
        readings = self.read([[(word.word, word.label) for word in words] for words in tagged])
        devanagari = _devanagari_forms(word.word for word in chain(*tagged))
        likely = {
            reading
            for own in chain(*readings)
            for reading, probability in own.items()
            if probability > _MAY_BE_MEANT and (reading in known.frequencies or reading in known.spellings)
        }
        standard = speller.standard_spellings(
            [*likely, *DEVANAGARI_WORD.findall(" ".join(devanagari.values()))]
        )

        def respell(word: str, label: str, own: Weights) -> str:
            if word in devanagari:
                return _respell(devanagari[word], standard.__getitem__)
            form = plain_form(word)
            # The tagger misses some shorthand, and finds no language in "gr8". Capitals mark names.
            is_mistagged = len(form) > 2 and form not in known.hindi and (label == "hi" or word.islower())
            if form in speller.english_shorthand and (label == "en" or is_mistagged):
                return _cased_like(word, speller.english_shorthand[form])
            if not ROMAN_WORD.fullmatch(form) or label not in ("hi", "en"):
                return word
            if label == "en":
                return _cased_like(word, speller.standard_english(form))
            typed = unstretched(form, known.hindi)
            votes: Weights = {}
            for reading, probability in own.items():
                if probability > _MAY_BE_MEANT and reading in likely:
                    votes[standard[reading]] = votes.get(standard[reading], 0.0) + probability
            # A standard spelling that may well be meant stays, so that "kam" seldom turns into "kaam".
            if typed in votes or max(votes.values(), default=0) < _SURE_ENOUGH:
                return _cased_like(word, typed)
            return _cased_like(word, _likeliest(votes))

        for words, found in zip(tagged, readings, strict=True):
            yield {
                (word.start, word.end): respell(word.word, word.label, own)
                for word, own in zip(words, found, strict=True)
            }


def _convert(
    convert: Callable[[list[str]], list[Conversion]], texts: str | Iterable[str]
) -> Conversion | list[Conversion]:
    if isinstance(texts, str):
        return convert([texts])[0]
    results, chunk, size = [], [], 0
    for text in texts:
        if not isinstance(text, str):
            raise ModelInputError(f"Each text must be a string, not {text!r}.")
        chunk.append(text)
        if (size := size + len(text)) >= _CHARACTERS_PER_CHUNK:
            results += convert(chunk)
            chunk, size = [], 0
    return results + convert(chunk)


def _replace(source: str, spans: Sequence[tuple[int, int]], words: Sequence[str]) -> Conversion:
    """Put `words` in the place of `spans`, and keep whatever lies between."""
    pieces, converted, last, shift = [], [], 0, 0
    for (start, end), word in zip(spans, words, strict=True):
        pieces += [source[last:start], word]
        converted.append(ConvertedWord(word, start + shift, start + shift + len(word), start, end))
        last, shift = end, shift + len(word) - (end - start)
    return Conversion("".join(pieces) + source[last:], source, converted)


def _devanagari_forms(words: Iterable[str]) -> dict[str, str]:
    """The words that hold Devanagari letters, each with those letters in their plain form."""
    return {
        word: plain_form(word, keep_case=True)
        for word in set(words)
        if not word.isascii() and DEVANAGARI_WORD.search(plain_form(word)) and can_have_language(word)
    }


def _respell(word: str, spell: Callable[[str], str]) -> str:
    """Only the Devanagari of a word such as 10वीं changes."""
    return DEVANAGARI_WORD.sub(lambda letters: spell(letters[0]), word)


def _likeliest(weights: Weights) -> str:
    return max(weights, key=weights.__getitem__)


def _cased_like(typed: str, word: str) -> str:
    if typed.lower() == word.lower():
        return typed
    if typed.isupper() and len(typed) > 1:
        return word.upper()
    return word[0].upper() + word[1:] if typed[0].isupper() else word
