"""What counts as a word, for HIT's tokenizer and for everything that tags languages.

The patterns keep to the syntax that `regex` and the `tokenizers` library share, so that both split alike.
Their repeats are bounded wherever a failed match would otherwise take quadratic time.
"""

import regex

from modeling_hit.unicode_forms import ENCLOSED_LETTER, OLD_RULES, composed, normalize_word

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
_LETTER = f"(?:{_PLAIN_LETTER}|{ENCLOSED_LETTER})"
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


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each word, link, hashtag, emoji and punctuation mark of `text`."""
    return [match.span() for match in (_OLD_WORD if OLD_RULES.get() else _WORD).finditer(text)]


def split_words(text: str) -> list[str]:
    """The pieces of `text` that `word_spans` locates."""
    return (_OLD_WORD if OLD_RULES.get() else _WORD).findall(text)


def can_have_language(word: str) -> bool:
    """False for mentions, hashtags, links, emoticons and whatever holds no letter."""
    if OLD_RULES.get():
        return _OLD_NO_LANGUAGE.match(word) is None
    return word.isalpha() or _NO_LANGUAGE.match(normalize_word(word)) is None


def plain_words(text: str) -> tuple[str, ...]:
    """What texts are compared by, so that case, punctuation, numbers and hashtags hide no copy.

    Checkpoints store hashes of these words, so they are found by the rules of release 0.1.
    """
    pieces = _OLD_WORD.findall(composed(text).lower())
    return tuple(piece for piece in pieces if piece.isalpha() or not _OLD_NO_LANGUAGE.match(piece))
