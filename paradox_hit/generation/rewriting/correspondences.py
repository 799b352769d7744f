"""Which English and Hindi words translate each other, as the check needs to know it."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from paradox_hit.languages.switch_points import ENGLISH, HINDI

TABLE = Path(__file__).with_name("correspondences.tsv")
FUTURE = "+ga"  # the ending of a Hindi future counts as a word, since English has "will" for it

_ENGLISH_ENDING = regex.compile(r"(?<=...)(?:ie[sd]|ing|ed|es|(?<!s)s|e|y)$")
_HINDI_FUTURE = regex.compile(r"(?<=..)(?:y?e|y?en|un|oon|o)g[aie]$|(?<=^(?:ho|de|le|d|l))(?:n|un)?g[aie]$")
_HINDI_ENDING = regex.compile(r"(?<=...)(?:[tn][aie]|iye(?:ga)?|y?(?:ein|en|on|a|e|i|o)|un|oon|kar)$")
_DOUBLED = regex.compile(r"(\p{L})\1")
_CONTRACTIONS = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "let's": "let",
    "cant": "can not",
}
_IRREGULAR = dict(
    pair.split("=")
    for pair in "paid=pay sent=send got=get took=take taken=take gave=give given=give made=make came=come "  # noqa: SIM905
    "bought=buy told=tell said=say broke=break broken=break kept=keep used=use using=use tried=try".split()
)
_CLITICS = {"n't": "not", "'ll": "will", "'ve": "have", "'m": "am", "'re": "are", "'d": "would", "'s": "is"}
_CLITIC = regex.compile(r"(?:n't|'(?:ll|ve|m|re|d|s))$|(?<=^(?:do|did|does|is|was|has|have|are|could))nt$")

USUALLY_ALONE = 0.12  # how often a word that was never seen has no counterpart


def uncontracted(word: str) -> list[str]:
    """In lower case: "Didn't" is "did" and "not"."""
    word = word.lower().replace("’", "'")
    return (
        _CONTRACTIONS.get(word) or _CLITIC.sub(lambda own: " " + _CLITICS.get(own[0], "not"), word)
    ).split()


@lru_cache(maxsize=100_000)
def english_stems(word: str) -> tuple[str, ...]:
    words = [_IRREGULAR.get(own, own) for own in uncontracted(word)]
    return tuple(_DOUBLED.sub(r"\1", _ENGLISH_ENDING.sub("", own)) if len(own) > 3 else own for own in words)


@lru_cache(maxsize=100_000)
def hindi_stems(word: str) -> tuple[str, ...]:
    word = word.lower()
    stem, is_future = _HINDI_FUTURE.subn("", word)
    return (stem, FUTURE) if is_future else (_HINDI_ENDING.sub("", word),)


class Stem(NamedTuple):
    language: str
    text: str


class Alignment(NamedTuple):
    """`links` has the place of each Hinglish word's English. `alone` has the stems with no counterpart."""

    links: list[int | None]
    stems: list[Stem]
    alone: list[Stem]


class Correspondences:
    """`hindi` has the Hindi stems for an English one, the likeliest first.

    `alone` says how often a stem has no counterpart in a good translation: "just" often, "refund" seldom.
    """

    def __init__(self, hindi: dict[str, list[str]], alone: dict[Stem, float]) -> None:
        self.hindi, self.alone = hindi, alone

    def surprise(self, stem: Stem) -> float:
        return -math.log(self.alone.get(stem, USUALLY_ALONE))

    def align(self, english: Sequence[str], hinglish: Sequence[str]) -> Alignment:
        left = [(place, stem) for place, word in spoken(english) for stem in english_stems(word)]
        links: list[int | None] = [None] * len(hinglish)
        covered: set[int] = set()
        taken: set[tuple[int, str]] = set()  # so that a word that is written twice has one counterpart
        right, alone = [], []
        for place, word in enumerate(hinglish):
            copies = [at for at, (_, stem) in enumerate(left) if stem in english_stems(word)]
            if not any(map(str.isalnum, word)):
                marks = (at for at, own in enumerate(english) if own == word and at not in links)
                links[place] = next(marks, None)
                continue
            for stem in hindi_stems(word)[: 1 if copies else 2]:
                ranks = {
                    at: own.index(stem)
                    for at, (_, en) in enumerate(left)
                    if stem in (own := self.hindi.get(en, []))
                }
                partners = copies or sorted(ranks, key=ranks.__getitem__)
                free = [at for at in partners if (at, stem) not in taken]
                covered.update(free[:1] if copies else partners)
                right.append(Stem(HINDI, stem))
                if not free:
                    alone.append(right[-1])
                    continue
                taken.add((free[0], stem))
                if stem != FUTURE:
                    links[place] = left[free[0]][0]
        stems = [Stem(ENGLISH, stem) for _, stem in left]
        return Alignment(
            links, stems + right, [one for at, one in enumerate(stems) if at not in covered] + alone
        )

    def save(self, path: Path) -> None:
        stems = sorted({*self.alone, *(Stem(ENGLISH, stem) for stem in self.hindi)})
        rows = [
            (
                *stem,
                f"{self.alone.get(stem, USUALLY_ALONE):.2g}",
                " ".join(self.hindi.get(stem.text, ())) * (stem.language == ENGLISH),
            )
            for stem in stems
        ]
        lines = ("\t".join(row).rstrip() + "\n" for row in [("language", "stem", "alone", "hindi"), *rows])
        path.write_text("".join(lines), encoding="utf-8")


def spoken(words: Sequence[str]) -> list[tuple[int, str]]:
    return [(place, word) for place, word in enumerate(words) if any(map(str.isalnum, word))]


@cache
def shipped_correspondences() -> Correspondences:
    rows = [line.split("\t") for line in TABLE.read_text(encoding="utf-8").splitlines()[1:]]
    return Correspondences(
        {row[1]: row[3].split() for row in rows if row[3:]}, {Stem(*row[:2]): float(row[2]) for row in rows}
    )
