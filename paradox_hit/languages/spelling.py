"""How chat spells words. What is random here draws from `random`, which the training loop seeds."""

import random
import re
from collections import Counter
from collections.abc import Iterable

# The spelling of the model-written texts, and then the other ways in which people type that word.
_SPELLING_GROUPS = {
    "hi": """
    hai/h/he/hy hain/hai/h/hein nahi/nhi/nahin/nai/ni kya/kia mein/me/mai/mei toh/to/tho bhi/b/v
    bahut/bohot/bahot/bhut/bht/boht kar/kr karo/kro karna/krna karte/krte karta/krta karne/krne karke/krke
    raha/rha rahe/rhe rahi/rhi yaar/yar/yr aur/or kuch/kuchh/kch accha/acha/achha acchi/achi/achhi
    acche/ache/achhe kyun/kyu/kyon/q yeh/ye woh/wo/vo ke/k hoon/hu/hun aap/ap aapko/apko aapka/apka
    aapki/apki aapke/apke aaj/aj mujhe/muje/mjhe sab/sb ab/abb gaya/gya gaye/gye gayi/gyi phir/fir
    pehle/pahle/phle zyada/jyada/jada baat/bat liye/lie chahiye/chahie/chaiye tak/tk jab/jb kab/kb bas/bs
    par/pr theek/thik wala/vala
    """,
    "en": "you/u your/ur please/plz/pls because/coz/bcoz are/r",
}
_GROUPS = [(code, group.split("/")) for code, groups in _SPELLING_GROUPS.items() for group in groups.split()]
COMMON_SPELLINGS = {forms[0]: forms for _, forms in _GROUPS}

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


def usual_spellings(words: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The common words that an author mostly types in another way. `words` come with their languages."""
    counts, spellings = Counter(words), {}
    for language, (standard, *variants) in _GROUPS:
        forms = [standard, *(variant for variant in variants if variant not in COMMON_SPELLINGS)]
        used = [counts[form, language] for form in forms]
        if max(used) > used[0]:
            spellings[standard] = forms[used.index(max(used))]
    return spellings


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
