"""Show a text anew each time: with other names, in the other script, respelt and recased.

It draws from `random`, which the training loop seeds.
"""

import random
import string
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from modeling_hit.words import can_have_language
from paradox_hit.languages.spelling import misspell
from paradox_hit.languages.variants import respell
from paradox_hit.tasks.pretraining.corpus import ADDRESS, HANDLE
from paradox_hit.tasks.word_taggers.examples import Example
from paradox_hit.tasks.word_taggers.forms import in_devanagari
from paradox_hit.tasks.word_taggers.tag_sets import NER, name_spans, name_tags, one_hot

# The share of texts that get each treatment.
_IN_OTHER_SCRIPT, _RESPELT, _ONLY_WORDS = 0.3, 0.2, 0.15
_CASINGS: dict[Callable[[str], str], float] = {
    str: 0.6,
    str.lower: 0.35,
    str.upper: 0.02,
    str.capitalize: 0.03,
}
_SURE = 0.7  # a name is swapped only if each of its words' tags is this likely
_FULL_NAME, _FAMILY_NAME = 0.4, 0.12  # shares of people; the others go by a given name
_RESPELT_NAME = 0.15

Name = tuple[list[str], list[str]]  # in Roman letters, and in Devanagari


class Augmenter:
    def __init__(self, names: Mapping[str, Sequence[list[str]]]) -> None:
        """`names` are those of `load_names`."""
        self._names = {
            kind: list(zip(own, in_devanagari(own, english=True), strict=True)) for kind, own in names.items()
        }

    def name_words(self) -> Iterable[list[str]]:
        return (words for own in self._names.values() for name in own for words in name)

    def __call__(self, example: Example) -> tuple[list[str], np.ndarray]:
        words = list(random.choice(example.copies) if random.random() < _IN_OTHER_SCRIPT else example.words)
        rows = list(example.probabilities)
        for kind, start, end in reversed(name_spans(NER.likeliest(example.probabilities))):
            is_sure = example.probabilities[start:end, NER.columns].max(1).min() > _SURE
            if is_sure and random.random() < example.swapped:
                name = self._draw(kind, in_roman=words[start].isascii())
                words[start:end] = name
                rows[start:end] = one_hot(name_tags(kind, len(name))) + one_hot(["PROPN"])
        if random.random() < _ONLY_WORDS and (
            kept := [at for at, word in enumerate(words) if _is_typed(word)]
        ):
            words, rows = [words[at] for at in kept], [rows[at] for at in kept]
        if random.random() < _RESPELT:
            words = respell(words)
        if not all(map(str.isascii, words)) and random.random() < 0.5:
            words = ["।" if word == "." else word for word in words]
        (casing,) = random.choices(list(_CASINGS), list(_CASINGS.values()))
        return [casing(self._unmasked(word)) for word in words], np.stack(rows)

    def _draw(self, kind: str, in_roman: bool) -> list[str]:
        chance = random.random()
        person = (
            ["given", "family"]
            if chance < _FULL_NAME
            else ["given" if chance < 1 - _FAMILY_NAME else "family"]
        )
        parts = person if kind == "PERSON" else [kind.lower()]
        words = [word for part in parts for word in random.choice(self._names[part])[not in_roman]]
        return [_respelt_name(word) if in_roman else word for word in words]

    def _unmasked(self, word: str) -> str:
        """A made-up handle or link for a masked one, so that the student learns their form."""
        if word not in (HANDLE, ADDRESS):
            return word
        letters = "".join(random.choices(string.ascii_letters + string.digits, k=10))
        if word == ADDRESS:
            return (
                random.choice(["http://t.co/", "https://t.co/", "https://", "www.", "pic.twitter.com/"])
                + letters
            )
        name = self._draw(random.choice(["PERSON", "PERSON", "ORGANISATION"]), in_roman=True)
        return "@" + random.choice(["", "_"]).join(name) + letters[: random.choice([0, 0, 2, 4])]


def _is_typed(word: str) -> bool:
    """Whether it would stand in a bare message, without punctuation, handles and hashtags."""
    return can_have_language(word) or word[0].isdigit()


def _respelt_name(word: str) -> str:
    """It makes names that no list has, which the student must know by their sound and their place."""
    if word.istitle() and word.isalpha() and random.random() < _RESPELT_NAME:
        return misspell(word.lower(), is_english=False).capitalize()
    return word
