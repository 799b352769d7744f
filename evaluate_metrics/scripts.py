"""The scripts that words are written in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

from evaluate_metrics.mixing import shares

# Python has no script property, but a letter's Unicode name begins with its script.
_AFTER_SCRIPT_NAME = re.compile(r" (?:CAPITAL|CHARACTER|LETTER|LIGATURE|SIGN|SMALL|SYLLABLE|UNIFIED)\b.*")


def script_shares(words: Iterable[str]) -> dict[str, float]:
    return shares(Counter(filter(None, map(script_of, words))))


def script_of(word: str) -> str | None:
    """The script of a word's first letter, such as "Latin" or "Devanagari"."""
    return next(filter(None, map(_script_of_letter, word)), None)


@cache
def _script_of_letter(character: str) -> str | None:
    letter = unicodedata.normalize("NFKC", character)[0]  # bold and full-width letters are Latin too
    if not letter.isalpha():
        return None
    script = _AFTER_SCRIPT_NAME.sub("", unicodedata.name(letter, "UNKNOWN"))
    return {"CJK": "Han", "DEVANAGARI OM": "Devanagari", "MODIFIER": None}.get(script, script.title())
