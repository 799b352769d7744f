"""When two texts count as the same.

Texts are the same when they have the same words: `copy_key`. Splits go by the stricter `text_key`, whose
hash decides where a row falls. Neither may change, since checkpoints store hashes of the first, and the
published splits of the named sets follow from the second.
"""

from collections.abc import Iterable, Iterator, Sequence

from modeling_hit.words import plain_words

_SHARED_WORDS = 6  # so many words in a row show a copy that was cut, or cleaned in another way


def copy_key(text: str) -> str:
    """The words of `text`, so that case, punctuation, numbers and hashtags hide no copy."""
    return " ".join(plain_words(text))


def text_key(text: str) -> str:
    """The lowercase form of `text`, with single spaces."""
    return " ".join(text.lower().split())


class HeldOut:
    """Texts, as lists of words, that must not be trained on. `words in held_out` finds partial copies too."""

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self._keys = {key for words in texts for key in _overlap_keys(words)}

    def __contains__(self, words: Sequence[str]) -> bool:
        return not self._keys.isdisjoint(_overlap_keys(words))


def _overlap_keys(words: Sequence[str]) -> Iterator[str]:
    plain = copy_key(" ".join(words)).split()
    yield "".join(filter(str.isalpha, "".join(plain)))  # sets differ in where they split words
    for start in range(len(plain) - _SHARED_WORDS + 1):
        yield " ".join(plain[start : start + _SHARED_WORDS])
