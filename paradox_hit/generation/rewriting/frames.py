"""Make pairs from sentence frames, so that every verb and noun is met in many tenses and persons.

In `model_written_frames.txt`, a line such as `:verb` opens a list. An entry is a word that both languages
use, or `english=hinglish`. An irregular verb is `base/past/-ing form/participle`. In a frame:

    {N}, {V.ed}    an entry of the list that `_LISTS` gives for the letter, and a verb's form
    (a|b)          either wording
    [mera|meri]    the masculine or feminine form, as {N} requires; <mera|meri> agrees with {M}
"""

from collections.abc import Iterator
from importlib.resources import files
from random import Random

import regex

_LISTS = {
    **{"P": "plural", "V": "verb", "U": "verb", "E": "event", "A": "adjective", "Q": "quality"},
    **{"T": "past", "F": "future", "I": "since", "S": "span", "C": "count", "W": "weekday", "D": "date"},
    **{"H": "hour", "R": "amount", "Y": "name", "L": "place"},
}
_SLOT = regex.compile(r"\{([A-Z])(?:\.(\w+))?\}")
_CHOICE = regex.compile(r"\((.*?)\)")
_AGREEMENT = {"N": regex.compile(r"\[(\w*)\|(\w*)\]"), "M": regex.compile(r"<(\w*)\|(\w*)>")}


def framed_pairs(count: int, random: Random) -> Iterator[tuple[str, str]]:
    """English and Hinglish sentences. They are grammatical, though many make little sense."""
    text = (files(__package__) / "model_written_frames.txt").read_text(encoding="utf-8")
    sections = dict(section.split("\n", 1) for section in text.split("\n:")[1:])
    frames = [line.split("\t") for line in sections.pop("frames").splitlines()]
    lists = {name: regex.split(r",\s", entries.strip()) for name, entries in sections.items()}
    for _ in range(count):
        english, hinglish = random.choice(frames)
        english = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), english)
        is_feminine = {noun: random.random() < 0.35 for noun in _AGREEMENT}
        names = {**_LISTS, **{noun: "feminine" if own else "masculine" for noun, own in is_feminine.items()}}
        entries = {letter: random.choice(lists[name]).split("=") for letter, name in names.items()}
        english = regex.sub(r"\ba (?=[aeio])", "an ", _fill(english, entries, side=0))
        hinglish = _fill(hinglish, entries, side=-1)
        for noun, pattern in _AGREEMENT.items():
            hinglish = pattern.sub(r"\2" if is_feminine[noun] else r"\1", hinglish)
        yield english[0].upper() + english[1:], hinglish


def _fill(frame: str, entries: dict[str, list[str]], side: int) -> str:
    while _SLOT.search(frame):  # an entry may hold slots too
        frame = _SLOT.sub(lambda slot: _inflect(entries[slot[1]][side], slot[2]), frame)
    return frame


def _inflect(entry: str, form: str | None) -> str:
    base, *irregular = entry.split("/")
    stem = regex.sub("(?<=[^aeiou])y$", "i", base.removesuffix("e"))
    past, continuous, *participle = irregular or [f"{stem}ed", f"{base.removesuffix('e')}ing"]
    present = f"{stem}es" if regex.search("(?:[sx]|[cs]h|[^aeiou]y)$", base) else f"{base}s"
    return {None: base, "s": present, "ed": past, "ing": continuous, "en": [*participle, past][0]}[form]
