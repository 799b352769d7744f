"""Training texts that differ in nothing but their language.

The sources also differ in length, spelling, case, punctuation, English words and names. Here each of those is
drawn anew, from one distribution for all languages. What is random draws from `random`.
"""

import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate

from paradox_hit.languages.spelling import drop_schwas, misspell
from paradox_hit.tasks.text_language.corpus import SharedWords, Text
from paradox_hit.tasks.text_language.sources import FOREIGN, MODEL_WRITTEN, SOURCES

Words = list[str]

# Hindi's sources vary most. English words stand in all texts, and three languages have no real comments, so
# those would lose close calls.
_LANGUAGE_WEIGHTS = {"hi": 2.0, "en": 1.4, "gu": 1.2, "kn": 1.3, "pa": 1.3, FOREIGN: 0.7}
_MODEL_WRITTEN_WEIGHT = 3  # they are few, and the only comments in three languages
_LENGTHS = [1, 2, 3, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 12, 15, 20]
# The share of texts that get each treatment.
_SHORT_VOWELS, _MISSPELT, _WITHOUT_SCHWAS = 0.5, 0.5, 0.1
_IN_OWN_SCRIPT, _FOREIGN_IN_OWN_SCRIPT, _FOREIGN_WITHOUT_WORDS = 0.02, 0.15, 0.04
_WITH_ENGLISH_RUN, _WITH_ENGLISH_WORDS, _WITH_NAMES = 0.25, 0.4, 0.4
_WITH_STRAY_WORDS = 0.3
_WORDS_MISSPELT = 0.3
_CASINGS: dict[Callable[[str], str], float] = {str.lower: 0.45, str: 0.45, str.upper: 0.04, str.title: 0.06}
_SIGNS = [*".....,,,?!!'\"-:()&/…", *"😂😍🙏🔥👍❤", "2", "10", "100", "2019", "http://t.co/link"]
_LONG_SPELLINGS = re.compile("aa|ee|oo|ii|uu|chh|thth|chch")
_SHORT_SPELLINGS = {
    "aa": "a",
    "ee": "i",
    "oo": "u",
    "ii": "i",
    "uu": "u",
    "chh": "ch",
    "thth": "th",
    "chch": "ch",
}
_ACCENT = re.compile("[\u0300-\u036f]")
# The first code point of each script's block. Devanagari is learnt from real Hindi.
_SCRIPTS = {
    "bn": [0x980],
    "pa": [0xA00],
    "gu": [0xA80],
    "ta": [0xB80],
    "te": [0xC00],
    "kn": [0xC80],
    "ml": [0xD00],
    FOREIGN: [0x380, 0x400, 0x600, 0xB00, 0xE00, 0x4E00],
}


class Mixer:
    """Draws languages about evenly, and within one each source by the root of its size."""

    def __init__(self, texts: Sequence[Text], shared: SharedWords) -> None:
        self._shared = shared
        groups: dict[str, dict[str, list[Words]]] = defaultdict(lambda: defaultdict(list))
        for text in texts:
            groups[text.language][text.source].append(text.words)
        self._texts = {language: list(sources.values()) for language, sources in groups.items()}
        self._source_weights = {
            language: [
                len(own) ** 0.5 * (_MODEL_WRITTEN_WEIGHT if source == MODEL_WRITTEN else 1)
                for source, own in sources.items()
            ]
            for language, sources in groups.items()
        }
        counts = Counter(word.lower() for text in texts if text.language != FOREIGN for word in text.words)
        # Short English words are left to the runs: alone they look like other languages' grammar.
        self._english = _Pool({word: counts[word] for word in counts if word in shared.english and word[3:]})
        self._names = _Pool({word.title(): counts[word] for word in counts if word in shared.names})
        # Slang and misspelt names, which no list has, would otherwise speak for the languages with comments.
        social = (text.words for text in texts if text.language != FOREIGN and SOURCES[text.source].is_social)
        self._strays = _Pool(Counter(word for words in social for word in words if word[3:]))

    def draw(self) -> tuple[Words, str]:
        """A text and its language."""
        (language,) = random.choices(
            list(self._texts), [_LANGUAGE_WEIGHTS.get(own, 1) for own in self._texts]
        )
        if language == FOREIGN and random.random() < _FOREIGN_WITHOUT_WORDS:
            return random.choices(_SIGNS, k=random.randint(1, 4)), language
        in_own_script = _FOREIGN_IN_OWN_SCRIPT if language == FOREIGN else _IN_OWN_SCRIPT
        if language in _SCRIPTS and random.random() < in_own_script:
            words = _random_words(random.choice(_SCRIPTS[language]))
        else:
            words = _respelt(self._piece(language), language)
        if language not in ("en", FOREIGN) and random.random() < _WITH_STRAY_WORDS:
            for _ in range(len(words) // 5):
                words.insert(random.randint(0, len(words)), self._strays.draw())
        if language != FOREIGN:
            self._add_shared_words(words)
        return _typed(words), language

    def _piece(self, language: str) -> Words:
        """Some words in a row, or the whole text if they do not show its language."""
        (texts,) = random.choices(self._texts[language], self._source_weights[language])
        words, length = random.choice(texts), random.choice(_LENGTHS)
        start = random.randint(0, max(len(words) - length, 0))
        piece = words[start : start + length]
        is_telling = language == "en" or 3 * sum(map(self._shared.is_own, piece)) >= len(piece)
        return piece if is_telling else words[: _LENGTHS[-1]]

    def _add_shared_words(self, words: Words) -> None:
        most = len(words) // 2
        if most and random.random() < _WITH_ENGLISH_RUN:
            place = random.choice([0, len(words)])
            words[place:place] = self._piece("en")[: len(words) + most]
        for share, pool in [(_WITH_ENGLISH_WORDS, self._english), (_WITH_NAMES, self._names)]:
            for _ in range(random.randint(1, min(most, 3)) if most and random.random() < share else 0):
                mark = random.choices(["", "@", "#"], [10, 1, 1])[0]
                words.insert(random.randint(0, len(words)), mark + pool.draw())


class _Pool:
    def __init__(self, counts: dict[str, int]) -> None:
        self._words, self._weights = list(counts), list(accumulate(count**0.7 for count in counts.values()))

    def draw(self) -> str:
        return random.choices(self._words, cum_weights=self._weights)[0]


def _respelt(words: Words, language: str) -> Words:
    """Wikipedia's transcribers marked long vowels and retroflexes. Comments seldom do."""
    if language != FOREIGN:
        words = [_ACCENT.sub("", unicodedata.normalize("NFD", word)) or word for word in words]
    if language not in ("en", FOREIGN):
        if random.random() < _SHORT_VOWELS:
            words = [_LONG_SPELLINGS.sub(lambda long: _SHORT_SPELLINGS[long[0]], word) for word in words]
        if random.random() < _WITHOUT_SCHWAS:
            words = list(map(drop_schwas, words))
    share = _WORDS_MISSPELT if random.random() < _MISSPELT else 0
    return [misspell(word, language == "en") if random.random() < share else word for word in words]


def _random_words(block: int) -> Words:
    """A script tells its language by itself, so any of its letters will do."""
    letters = [
        letter for letter in map(chr, range(block, block + 0x50)) if unicodedata.category(letter)[0] in "LM"
    ]
    return ["".join(random.choices(letters, k=random.randint(2, 8))) for _ in range(random.choice(_LENGTHS))]


def _typed(words: Words) -> Words:
    (casing,) = random.choices(list(_CASINGS), list(_CASINGS.values()))
    words = list(map(casing, words))
    for _ in range(random.choice([0, 0, 0, 1, 1, 2, 4])):
        place = random.choice([len(words), random.randint(0, len(words))])
        words[place:place] = [random.choice(_SIGNS)] * random.choice([1, 1, 1, 3])
    return words
