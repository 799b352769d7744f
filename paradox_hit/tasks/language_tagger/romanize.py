"""Spell Devanagari words as people type Hindi on a Latin keyboard, to widen the tagger's Hindi."""

import random
import re
import unicodedata

# Each letter's spellings; one that is listed twice is twice as likely.
_CONSONANTS = dict(
    zip(
        "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह",
        "k kh g gh n ch ch|chh j jh n t th d dh n t th d dh n p ph|f b bh m y r l l v|w sh sh s h".split(),  # noqa: SIM905
        strict=True,
    )
)
_WITH_NUKTA = {"क": "q|k", "ज": "z", "फ": "f", "ड": "d|d|r", "ढ": "dh"}
_VOWEL_SPELLINGS = ["a|a|aa", "i", "i|i|ee", "u", "u|oo", "ri", "e", "ai", "o", "au", "o"]
_VOWELS = {"अ": "a", **dict(zip("आइईउऊऋएऐओऔऑ", _VOWEL_SPELLINGS, strict=True))}
_VOWEL_SIGNS = dict(zip("ािीुूृेैोौॉ", _VOWEL_SPELLINGS, strict=True))
_NUKTA, _VIRAMA, _NASALS = "़", "्", "ंँ"
_SCHWA = "ə"
_SYLLABLE = re.compile(f"([क-ह])({_NUKTA}?)([{''.join(_VOWEL_SIGNS)}{_VIRAMA}]?)|(.)")
# Hindi drops the inherent vowel at a word's end, and between two syllables that keep theirs.
_FINAL_SCHWA = re.compile(f"(?<=...){_SCHWA}$")
_INNER_SCHWA_BACKWARDS = re.compile(
    f"([aeiou{_SCHWA}]h?[^aeiou{_SCHWA}]){_SCHWA}(?=h?[^aeiou{_SCHWA}][aeiou{_SCHWA}])"
)


def is_devanagari(word: str) -> bool:
    return "\u0900" <= word[0] < "\u0964"


def romanize(word: str, rng: random.Random) -> str:
    """One of the usual Latin spellings of a Devanagari word."""
    spellings = []
    for consonant, nukta, sign, other in _SYLLABLE.findall(unicodedata.normalize("NFD", word)):
        if consonant:
            spellings.append((nukta and _WITH_NUKTA.get(consonant)) or _CONSONANTS[consonant])
            spellings.append(_VOWEL_SIGNS.get(sign, "") if sign else _SCHWA)
        else:
            spellings.append("n" if other in _NASALS else _VOWELS.get(other, ""))
    spoken = _FINAL_SCHWA.sub("", "".join(rng.choice(spelling.split("|")) for spelling in spellings))
    return _INNER_SCHWA_BACKWARDS.sub(r"\1", spoken[::-1])[::-1].replace(_SCHWA, "a")
