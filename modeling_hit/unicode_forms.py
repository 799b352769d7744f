"""One spelling for the Unicode forms of a word. An ONNX folder takes this along, so it needs no `regex`."""

import re
import unicodedata
from contextvars import ContextVar
from functools import cache

# True only while a training run that release 0.1 left unfinished goes on: it must see the examples that it
# began with. That release kept styled letters, and knew a link only by `http` or `www`.
OLD_RULES = ContextVar("OLD_RULES", default=False)

# Unicode counts Ⓐ and 🅰 as symbols. They are letters here, unless U+FE0F asks for the emoji.
ENCLOSED_LETTER = "[\u249c-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189](?!\ufe0f)"
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\ufeff"))  # zero-width spaces and joiners
# Small capitals, superscripts, ligatures, full-width and mathematical letters, and strike-through marks.
_STYLED = re.compile(
    rf"{ENCLOSED_LETTER}|[\u0250-\u02b8\u02e1-\u02e3\u0332-\u0338\u1d00-\u1dbf\u2071\u207f\u2102-\u2134"
    r"\ua730\ua731\ua7af\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff]"
)
_IRREGULAR = re.compile(f"{_STYLED.pattern}|[{''.join(map(chr, _INVISIBLE))}’]")
_LETTER_IN_NAME = re.compile(
    r"(?:LETTER SMALL CAPITAL|(?:CIRCLED|SQUARED|PARENTHESIZED) LATIN \w+ LETTER) (\w)$"
)


def normalize_word(word: str) -> str:
    """One spelling for the Unicode forms of a word, or of a whole text.

    The result is in NFC and has no joiners or curly apostrophes. Styled letters (𝐤𝐲𝐚, ｋｙａ) become plain.
    NFKC would also do that, but it turns symbols such as ™ and ½ into letters and digits.
    """
    if word.isascii() or (not _IRREGULAR.search(word) and unicodedata.is_normalized("NFC", word)):
        return word
    if OLD_RULES.get():
        return composed(word)
    return composed(_STYLED.sub(lambda styled: _unstyled(styled[0]), composed(word)))


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).replace("’", "'")


@cache
def _unstyled(character: str) -> str:
    name = unicodedata.name(character, "")
    if letter := _LETTER_IN_NAME.search(name):
        return letter[1].lower() if "SMALL" in name else letter[1]
    if unicodedata.combining(character):
        return ""
    is_plain_in_nfkc = character.isalpha() or name.startswith(("FULLWIDTH", "MATHEMATICAL"))
    return unicodedata.normalize("NFKC", character) if is_plain_in_nfkc else character
