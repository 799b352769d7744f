"""Misspell words the way chat does. Every function draws from `random`, which the training loop seeds."""

import random
import re

_HINDI_VARIANTS = [
    *[("aa", "a"), ("a", "aa"), ("ee", "i"), ("i", "ee"), ("oo", "u"), ("u", "oo"), ("o", "u"), ("u", "o")],
    *[("w", "v"), ("v", "w"), ("z", "j"), ("j", "z"), ("ph", "f"), ("k", "q"), ("sh", "s"), ("ch", "chh")],
    *[("ai", "e"), ("e", "ay"), ("e", "ey"), ("e$", "y"), ("i$", "y"), ("ah", "eh"), ("ah", "oh")],
    *[("(?<=[bdgjkt])h", ""), ("(?<=[aeiou])n$", ""), ("(?<=[eio])$", "n"), ("(?<=[ae])$", "h")],
    *[("iy", "i"), ("(?<=.)a(?=.)", ""), ("(?<=.)a(?=.)", "e"), (r"(.)\1", r"\1")],
]
_ENGLISH_VARIANTS = [
    *[("ing$", "in"), ("ing$", "ng"), ("'", ""), ("^th", "d"), ("s$", "z"), ("ight", "ite"), ("oo", "u")],
    *[("ph", "f"), ("ck", "k"), ("ie", "ei"), ("ea", "ee"), ("tion", "sn"), ("y$", "i"), ("e$", "")],
    *[("ou", "u"), ("er$", "r"), ("ed$", "d"), ("c(?=[aou])", "k"), (r"(.)\1", r"\1")],
]
_VARIANTS = [
    [(re.compile(pattern), replacement) for pattern, replacement in variants]
    for variants in (_HINDI_VARIANTS, _ENGLISH_VARIANTS)
]
_INNER_VOWELS = re.compile("(?<=.)[aeiou]+(?=.)")
_SHORT_A = re.compile("(?<=[^aeiou])a(?=[^aeiou])")


def misspell(word: str, is_english: bool) -> str:
    chance = random.random()
    if chance < 0.15:
        return _stretch(word)
    if len(word) < 4:  # one letter more or less makes another word
        return word
    if chance < 0.3:
        return _INNER_VOWELS.sub("", word, count=random.randrange(3))
    if chance < 0.4:
        return _slip(word)
    fitting = [variant for variant in _VARIANTS[is_english] if variant[0].search(word)]
    if not fitting:
        return word
    pattern, replacement = random.choice(fitting)
    return pattern.sub(replacement, word, count=1)


def drop_schwas(word: str) -> str:
    """Leave out most short a's between consonants, as in "kr", "rha" and "smjh"."""
    return _SHORT_A.sub(lambda vowel: "" if random.random() < 0.75 else vowel[0], word)


def _stretch(word: str) -> str:
    place = random.choice([len(word) - 1, *(at for at, letter in enumerate(word) if letter in "aeiou")])
    return word[:place] + word[place] * random.randint(1 if len(word) > 3 else 2, 3) + word[place:]


def _slip(word: str) -> str:
    """Drop an inner letter, or swap it with the next."""
    place = random.randrange(1, len(word) - 1)
    return word[:place] + word[place + 1] + random.choice(["", word[place]]) + word[place + 2 :]
