"""What counts as a word, for HIT's tokenizer and for everything that tags languages.

The patterns keep to the syntax that `regex` and the `tokenizers` library share, so that both split alike.
Their repeats are bounded wherever a failed match would otherwise take quadratic time.
"""

import unicodedata
from contextvars import ContextVar
from functools import cache

import regex

# True only while a training run that release 0.1 left unfinished goes on: it must see the examples that it
# began with. That release kept styled letters, and knew a link only by `http` or `www`.
OLD_RULES = ContextVar("OLD_RULES", default=False)

_LABEL = "[A-Za-z0-9][A-Za-z0-9-]{0,62}"  # a part of a domain name, between dots
# People leave out the space after a full stop, so `hai.kal` is no domain and `hai.www.x.org` holds one.
_SUBDOMAINS = rf"(?:{_LABEL}\.(?!www\.|pic\.twitter\.)){{0,5}}"
_SURE_ENDING = r"(?i:(?:ac|co|com|edu|gov|net|nic|org)\.(?:au|bd|in|lk|np|pk|uk)|com|edu|gov|org)"
# These can be words too, so they need a name of five letters or more: `amazon.in`, but not `hai.in`.
_WORDLIKE_ENDING = "(?i:ai|app|biz|co|dev|in|info|io|net|pk|tv|xyz)"
_ENDING_BEFORE_A_PATH = f"{_SURE_ENDING}|{_WORDLIKE_ENDING}|[a-z]{{2}}|gle|link|online|site"
_ADDRESS = "|".join(
    [
        r"[A-Za-z]{2,6}://\S+",
        r"[wW]{3}\.\S+",
        rf"(?:mailto:)?[A-Za-z0-9_](?:\.?[A-Za-z0-9_%+-]){{0,63}}@(?:{_LABEL}\.){{1,5}}[A-Za-z]{{2,24}}",
        rf"{_SUBDOMAINS}{_LABEL}\.(?:{_ENDING_BEFORE_A_PATH})(?::[0-9]+)?/\S*",
        rf"{_SUBDOMAINS}(?:{_LABEL}\.{_SURE_ENDING}|(?=[A-Za-z0-9-]{{5}}){_LABEL}\.{_WORDLIKE_ENDING})"
        r"(?![A-Za-z0-9])(?:\?[A-Za-z_]+=\S*)?",
    ]
)
# A URL, a bare domain or an e-mail address. The look-ahead lets ordinary words fail at once.
LINK_PATTERN = (
    r"(?:[hH][tT][tT][pP][sS]?://|pic\.twitter\.com/)\S+|"
    rf"(?<![A-Za-z0-9@#])(?=(?>[A-Za-z0-9_%+-]{{1,64}})[.:@]\S)(?:{_ADDRESS})"
)
LINK = regex.compile(LINK_PATTERN)

_PLAIN_LETTER = "[\\p{L}\\p{M}\\p{N}\u200c\u200d]"
# Unicode counts Ⓐ and 🅰 as symbols. They are letters here, unless U+FE0F asks for the emoji.
_ENCLOSED_LETTER = "[\u249c-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189](?!\ufe0f)"
_LETTER = f"(?:{_PLAIN_LETTER}|{_ENCLOSED_LETTER})"
_PICTURE = "[\u2190-\u2bff\U0001f000-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"


def _words_and_signs(letter: str) -> str:
    return "|".join(
        [
            f"[@#](?:{letter}|_)+",
            f"{letter}+(?:(?:['’]|(?<=\\p{{N}})[.,:](?=\\p{{N}})){letter}+)*",  # don't, 10:30, 1,000
            "[\U0001f1e6-\U0001f1ff]{2}",  # a flag
            f"{_PICTURE}(?:\u200d{_PICTURE})*",  # an emoji
            f"[:;]-?[)(DdPp]+(?!{letter})",  # an emoticon
            r"[.!?]+",
            r"\S",
        ]
    )


WORD_PATTERN = "|".join(
    [
        r"(?>[A-Za-z]+)(?= )",  # a short cut for most words
        r"[@#]?[A-Za-z0-9]{1,40}?(?=https?://|pic\.twitter\.com/)",  # scrapers glue a link to the word before
        LINK_PATTERN,
        f"[＠＃](?:{_LETTER}|_)+",
        _words_and_signs(_LETTER),
    ]
)
_WORD = regex.compile(WORD_PATTERN)
_NO_LANGUAGE = regex.compile(rf"[@#]|(?i:[:;]-?[)(DP]+)$|\P{{L}}*$|{LINK_PATTERN}")
# The patterns of release 0.1, for `OLD_RULES` and `plain_words`. They never change.
_OLD_WORD = regex.compile(rf"(?:[hH][tT][tT][pP][sS]?://|[wW]{{3}}\.)\S+|{_words_and_signs(_PLAIN_LETTER)}")
_OLD_NO_LANGUAGE = regex.compile(r"[@#]|https?://|www\.|[:;]-?[)(DP]+$|\P{L}*$", regex.IGNORECASE)

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\ufeff"))  # zero-width spaces and joiners
# Small capitals, superscripts, ligatures, full-width and mathematical letters, and strike-through marks.
_STYLED = regex.compile(
    rf"{_ENCLOSED_LETTER}|[\u0250-\u02b8\u02e1-\u02e3\u0332-\u0338\u1d00-\u1dbf\u2071\u207f\u2102-\u2134"
    r"\ua730\ua731\ua7af\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff]"
)
_LETTER_IN_NAME = regex.compile(
    r"(?:LETTER SMALL CAPITAL|(?:CIRCLED|SQUARED|PARENTHESIZED) LATIN \w+ LETTER) (\w)$"
)


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each word, link, hashtag, emoji and punctuation mark of `text`."""
    return [match.span() for match in (_OLD_WORD if OLD_RULES.get() else _WORD).finditer(text)]


def split_words(text: str) -> list[str]:
    """The pieces of `text` that `word_spans` locates."""
    return (_OLD_WORD if OLD_RULES.get() else _WORD).findall(text)


def normalize_word(word: str) -> str:
    """One spelling for the Unicode forms of a word, or of a whole text.

    The result is in NFC and has no joiners or curly apostrophes. Styled letters (𝐤𝐲𝐚, ｋｙａ) become plain.
    NFKC would also do that, but it turns symbols such as ™ and ½ into letters and digits.
    """
    if word.isascii():
        return word
    if OLD_RULES.get():
        return _composed(word)
    return _composed(_STYLED.sub(lambda styled: _unstyled(styled[0]), _composed(word)))


def _composed(text: str) -> str:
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


def can_have_language(word: str) -> bool:
    """False for mentions, hashtags, links, emoticons and whatever holds no letter."""
    if OLD_RULES.get():
        return _OLD_NO_LANGUAGE.match(word) is None
    return word.isalpha() or _NO_LANGUAGE.match(normalize_word(word)) is None


def plain_words(text: str) -> tuple[str, ...]:
    """What texts are compared by, so that case, punctuation, numbers and hashtags hide no copy.

    Checkpoints store hashes of these words, so they are found by the rules of release 0.1.
    """
    pieces = _OLD_WORD.findall(_composed(text).lower())
    return tuple(piece for piece in pieces if piece.isalpha() or not _OLD_NO_LANGUAGE.match(piece))
