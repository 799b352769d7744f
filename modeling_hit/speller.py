"""Weigh the ways to write one word in the other script, from the word model and the character model."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING, TypeVar

from modeling_hit.letters import DEVANAGARI, DEVANAGARI_LETTERS, ENGLISH, NUKTA, Lattice, search
from modeling_hit.word_model import Table, Weights, WordModel, normalized
from modeling_hit.words import normalize_word

if TYPE_CHECKING:
    from modeling_hit.character_transducer import CharacterTransducer

Value = TypeVar("Value")

ROMAN_WORD = re.compile("[a-z]+(?:'[a-z]+)*")
DEVANAGARI_WORD = re.compile(f"[{DEVANAGARI_LETTERS}]+")
LONGEST_WORD = 32  # a longer one is spelt in pieces

_RARE_LETTERS = str.maketrans(
    {
        "ॐ": "ओम",
        "ऽ": "",
        **dict(zip("ऀऄऎऒॆॊॠॄॲ", "ंअएओेोऋृऍ", strict=True)),
        **{
            letter: unicodedata.normalize("NFD", letter) for letter in "\u0929\u0931\u0934"
        },  # NFC joins their nukta
    }
)
WELL_FORMED_WORD = re.compile(f"(?:(?:[क-ह]{NUKTA}?[ा-्]?|[अ-औ])[ँंः]?)+")
_STRETCH = re.compile(r"(.)\1{2,}")
_REPEAT = re.compile(r"(.)\1+")
_LATER_VOWELS = re.compile("(?<=.)[aeiou]")
_LETTER_NAMES = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyz",
        "ए बी सी डी ई एफ जी एच आई जे के एल एम एन ओ पी क्यू आर एस टी यू वी डब्ल्यू एक्स वाई ज़ेड".split(),  # noqa: SIM905
        strict=True,
    )
)

_BEAMS = 12
_MOST_OPTIONS = 8
_RESCORED, _WORTH_RESCORING = 5, 0.004  # how many readings get a second look, and the least likely that does
_CACHED_WORDS = 100_000
# Chosen on the validation splits of Dakshina's words and of the UD tweets.
_FORWARD_WEIGHT, _BACKWARD_WEIGHT, _LETTER_MODEL_WEIGHT, _FREQUENCY_WEIGHT = 0.42, 0.44, 0.3, 0.55
_UNRESCORED_WEIGHT = 0.9  # of the frequency, beside the forward model alone
_UNKNOWN_FREQUENCY = 5e-7
_HIGHEST_FREQUENCY = 1e-3  # or the few commonest words would claim every short spelling
_ANY_SPELLING = 2e-6  # the backward model learned from careful spellings, and chat has others
_COMMON_ENGLISH = 10  # occurrences in the training chat
_GUESS_COUNT = 1.0  # the character model's weight, in occurrences of a word
_ENOUGH_READINGS, _ENOUGH_SPELLINGS = 3, 30  # occurrences, past which the character model is not asked


def plain_form(word: str, keep_case: bool = False) -> str:
    """A word as the models know it: in lowercase, unstyled, and with each nukta as a character of its own."""
    plain = word if word.isascii() else normalize_word(word).translate(_RARE_LETTERS)
    return plain if keep_case else plain.lower()


def letter_names(acronym: str) -> str:
    return "".join(_LETTER_NAMES.get(letter, "") for letter in acronym)


class Speller:
    """Words come in their `plain_form`. Each is worked out once, and a call's new words share batches."""

    def __init__(
        self, transducer: "CharacterTransducer", word_model: WordModel, english_shorthand: Mapping[str, str]
    ) -> None:
        self.transducer, self.word_model, self.english_shorthand = transducer, word_model, english_shorthand
        self._options: defaultdict[str, Table] = defaultdict(dict)
        self._standard_spellings: dict[str, str] = {}

    def options(self, words: Iterable[str], kind: str) -> Table:
        """For each word, its likeliest forms in the other script with their probabilities, the best first."""
        return _cached(self._options[kind], words, partial(self.weigh, kind=kind))

    def weigh(self, words: Iterable[str], kind: str, always_guess: bool = False) -> Table:
        model, table = self.word_model, self._counts(kind)
        forms = {
            word: model.standard(_STRETCH.sub(r"\1", word))
            if kind == DEVANAGARI
            else unstretched(word, table)
            for word in words
        }
        guesses = self.guess(
            (form for form in forms.values() if always_guess or self._is_rare(form, kind)), kind
        )
        return {
            word: self._mix(word, table.get(form, {}), guesses.get(form, {}), kind)
            for word, form in forms.items()
        }

    def _counts(self, kind: str) -> Table:
        model = self.word_model
        return model.spellings if kind == DEVANAGARI else model.english if kind == ENGLISH else model.hindi

    def _is_rare(self, word: str, kind: str) -> bool:
        return _total(self._counts(kind), word) < (
            _ENOUGH_SPELLINGS if kind == DEVANAGARI else _ENOUGH_READINGS
        )

    def _mix(self, word: str, seen: Weights, guessed: Weights, kind: str) -> Weights:
        counts = dict(seen)
        for option, probability in (
            guessed if kind == DEVANAGARI else self.preferring_common(guessed)
        ).items():
            counts[option] = counts.get(option, 0.0) + _GUESS_COUNT * probability
        if f"ज{NUKTA}" in word:  # whoever writes ज़ means "z", though most people leave the dot out
            loans = self.word_model.loans
            counts = {
                option: count for option, count in counts.items() if "z" in option or option in loans
            } or counts
        return _best(counts) or {word: 1.0}

    def guess(self, words: Iterable[str], kind: str) -> Table:
        """What the letters of each word suggest, whatever the frequency of the result."""
        pieces = {word: _pieces(word.replace("'", "")) for word in words}
        distinct = sorted(
            {piece for own in pieces.values() for piece in own}, key=lambda piece: (len(piece), piece)
        )
        lattices = zip(distinct, self.transducer.lattices(distinct, kind), strict=True)
        if kind == DEVANAGARI:
            found = {piece: _best(search(lattice, _BEAMS)) for piece, lattice in lattices}
        else:
            found = self._rescore({piece: self._candidates(lattice) for piece, lattice in lattices})
        return {
            word: found[own[0]]
            if len(own) == 1
            else {"".join(next(iter(found[piece]), "") for piece in own): 1.0}
            for word, own in pieces.items()
        }

    def _candidates(self, lattice: Lattice) -> Weights:
        model = self.word_model
        by_letters: defaultdict[str, float] = defaultdict(float)
        for word, probability in search(lattice, _BEAMS).items():
            by_letters[model.standard(word)] += probability * (
                1 if WELL_FORMED_WORD.fullmatch(word) else 1e-4
            )
        # A common word whose letters fit badly, as in "smjh", would fall out of an open search.
        for word, probability in search(lattice, _BEAMS, model.prefixes).items():
            if word in model.frequencies:
                by_letters[word] = max(by_letters[word], probability)
        best = list(self.preferring_common(by_letters, _UNRESCORED_WEIGHT).items())[:_RESCORED]
        return {word: by_letters[word] for word, share in best if share > _WORTH_RESCORING}

    def _rescore(self, candidates: Table) -> Table:
        """The network writes each letter apart from the others, so ask whether the whole looks like a word,
        and whether it would be typed that way."""
        pairs = [(word, roman) for roman, own in candidates.items() for word in own if len(own) > 1]
        pairs.sort(key=lambda pair: len(pair[0]))
        words, spellings = [word for word, _ in pairs], [roman for _, roman in pairs]
        scores = {roman: dict(own) for roman, own in candidates.items()}
        for word, roman, back in zip(
            words, spellings, self.transducer.log_probabilities(words, DEVANAGARI, spellings), strict=True
        ):
            scores[roman][word] = (
                candidates[roman][word] ** _FORWARD_WEIGHT
                * (math.exp(back) + _ANY_SPELLING) ** _BACKWARD_WEIGHT
                * math.exp(_LETTER_MODEL_WEIGHT * self.word_model.letters.log_probability(word))
            )
        return {roman: normalized(own) for roman, own in scores.items()}

    def preferring_common(self, readings: Weights, weight: float = _FREQUENCY_WEIGHT) -> Weights:
        frequencies = self.word_model.frequencies
        return _best(
            {
                word: probability
                * min(frequencies.get(word, 0.0) + _UNKNOWN_FREQUENCY, _HIGHEST_FREQUENCY) ** weight
                for word, probability in readings.items()
            }
        )

    def standard_spellings(self, words: Iterable[str]) -> dict[str, str]:
        """One Roman spelling for each Devanagari word: a common one, in full, that few other words share."""
        return _cached(self._standard_spellings, words, self._choose_spellings)

    def _choose_spellings(self, words: list[str]) -> dict[str, str]:
        model = self.word_model
        forms = {word: model.standard(_STRETCH.sub(r"\1", word)) for word in words}
        careful = self.guess(forms.values(), DEVANAGARI)
        typed = {
            form: self._mix(
                form,
                model.spellings.get(form, {}),
                guessed if self._is_rare(form, DEVANAGARI) else {},
                DEVANAGARI,
            )
            for form, guessed in careful.items()
        }

        def merit(word: str, spelling: str) -> float:
            own = model.spellings.get(word, {}).get(spelling, 0.0)
            if word in model.loans.get(spelling, ()):
                return typed[word][spelling]
            in_full = careful[word].get(spelling, 0.0) + 0.02
            own_share = min((own + 1) / (_total(model.hindi, spelling) + 1), 1)
            is_english = _total(model.english, spelling) > _COMMON_ENGLISH
            return typed[word][spelling] * (in_full * own_share) ** 0.5 * (0.5 if is_english else 1)

        return {word: max(typed[form], key=partial(merit, form)) for word, form in forms.items()}

    def standard_english(self, word: str) -> str:
        """Spell out shorthand, a stretched word, or a word typed without its vowels. Any other stays."""
        english, shorthand = self.word_model.english, self.english_shorthand
        if word in english and word not in shorthand and not _STRETCH.search(word):
            return word
        forms = _shorter_forms(word)
        known = [shorthand.get(form, form) for form in forms if form in shorthand or form in english]
        if known:
            return max(known, key=lambda form: _total(english, form.lower()))
        return self._by_consonants.get(word) or forms[0]

    @cached_property
    def _by_consonants(self) -> dict[str, str]:
        """Such as "prblm" for "problem", where one common word far outweighs the others that fit."""
        groups: defaultdict[str, Weights] = defaultdict(dict)
        for word in self.word_model.english:
            if (
                len(consonants := _REPEAT.sub(r"\1", _LATER_VOWELS.sub("", word))) > 3
                and consonants[0] not in "aeiou"
            ):
                groups[consonants][word] = _total(self.word_model.english, word)
        return {
            consonants: word
            for consonants, counts in groups.items()
            for word, count in counts.items()
            if count > max(2.0, 0.8 * sum(counts.values()))
        }


def unstretched(word: str, table: Table) -> str:
    """Cut each run of three letters or more to one or two, whichever gives the commoner word of `table`."""
    if not _STRETCH.search(word):
        return word
    return max(_shorter_forms(word), key=partial(_total, table))


def _shorter_forms(word: str) -> list[str]:
    """The first keeps two of a stretched a, e or o inside the word, and one of any other letter."""
    parts = _STRETCH.split(word)  # the stretched letters are at the odd places
    choices = [[part] for part in parts]
    for place in range(1, min(len(parts), 8), 2):
        is_long_vowel = parts[place] in "aeo" and bool(parts[place + 1])
        choices[place] = [parts[place] * times for times in ((2, 1) if is_long_vowel else (1, 2))]
    return ["".join(form) for form in product(*choices)]


def _pieces(word: str) -> list[str]:
    return [word[start : start + LONGEST_WORD] for start in range(0, len(word), LONGEST_WORD)]


def _total(table: Table, word: str) -> float:
    return sum(table[word].values()) if word in table else 0.0


def _best(weights: Weights) -> Weights:
    best = sorted(filter(None, weights), key=weights.__getitem__, reverse=True)[:_MOST_OPTIONS]
    return normalized({word: weights[word] for word in best})


def _cached(
    cache: dict[str, Value], words: Iterable[str], work_out: Callable[[list[str]], dict[str, Value]]
) -> dict[str, Value]:
    known = {word: cache.get(word) for word in words}
    new = work_out([word for word, value in known.items() if value is None])
    if len(cache) > _CACHED_WORDS:
        cache.clear()
    cache.update(new)
    return {word: new[word] if value is None else value for word, value in known.items()}
