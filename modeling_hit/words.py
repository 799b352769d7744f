"""What counts as a word, for HIT's tokenizer and for everything that tags languages."""

import unicodedata

import regex

# Written in the syntax that `regex` and the `tokenizers` library share, so that both split alike.
_LETTER = "[\\p{L}\\p{M}\\p{N}\u200c\u200d]"
_PICTURE = "[\u2190-\u2bff\U0001f000-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
WORD_PATTERN = "|".join(
    [
        r"(?:[hH][tT][tT][pP][sS]?://|[wW]{3}\.)\S+",
        f"[@#](?:{_LETTER}|_)+",
        f"{_LETTER}+(?:(?:['’]|(?<=\\p{{N}})[.,:](?=\\p{{N}})){_LETTER}+)*",  # don't, 10:30, 1,000
        "[\U0001f1e6-\U0001f1ff]{2}",  # a flag
        f"{_PICTURE}(?:\u200d{_PICTURE})*",
        f"[:;]-?[)(DdPp]+(?!{_LETTER})",
        r"[.!?]+",
        r"\S",
    ]
)
_WORD = regex.compile(WORD_PATTERN)
_NO_LANGUAGE = regex.compile(r"[@#]|https?://|www\.|[:;]-?[)(DP]+$|\P{L}*$", regex.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\ufeff"))


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each word, URL, hashtag, emoji and punctuation mark of `text`."""
    return [match.span() for match in _WORD.finditer(text)]


def split_words(text: str) -> list[str]:
    """The pieces of `text` that `word_spans` locates."""
    return _WORD.findall(text)


def normalize_word(word: str) -> str:
    """One spelling for the Unicode forms of a word: NFC, without joiners, with a plain apostrophe."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", word.translate(_INVISIBLE)).replace("’", "'")


def can_have_language(word: str) -> bool:
    """False for mentions, hashtags, URLs, emoticons and whatever holds no letter."""
    return _NO_LANGUAGE.match(word) is None


def plain_words(text: str) -> tuple[str, ...]:
    """What texts are compared by, so that case, punctuation, numbers and hashtags hide no copy."""
    pieces = split_words(normalize_word(text).lower())
    return tuple(piece for piece in pieces if piece.isalpha() or can_have_language(piece))
