"""Cut a text into labelled pieces that add up to the text as it was typed."""

from collections.abc import Iterable, Sequence

import regex

from evaluate_metrics import LanguageTagger
from evaluate_metrics.tagging import TaggedText
from modeling_hit.unicode_forms import normalize_word

Spans = list[tuple[str, str | None]]  # the pieces of a text, each with its label if it has one

# A tag's attributes must hold a value, so that the words of "x <y aur y> z" stay words.
_MARKUP = regex.compile(
    r"</?[A-Za-z][\w:-]*+(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>|<!(?:--.*?--|(?i:doctype)[^<>]*+)>|&#?\w{2,8};",
    regex.DOTALL,
)
_GRAPHEME = regex.compile(r"\X[\p{M}\u200b-\u200d\ufeff]*")  # with whatever invisible follows it


def without_markup(text: str) -> str:
    """What the models read. Spaces take the place of HTML, so that offsets hold for the text too."""
    return _MARKUP.sub(lambda found: " " * len(found[0]), text)


def tag_languages(tagger: LanguageTagger, texts: Sequence[str]) -> list[TaggedText]:
    """With each text as it was typed. The tagger's own copy has lost its joiners and styled letters."""
    plain = [without_markup(text) for text in texts]
    return [
        found._replace(text=text, offsets=_typed_offsets(read, found.offsets))
        for text, read, found in zip(texts, plain, tagger.annotate(plain), strict=True)
    ]


def _typed_offsets(text: str, offsets: Iterable[int]) -> list[int]:
    """Where the `offsets` in the normalised form of `text` lie in `text` itself."""
    places = [found.start() for found in _GRAPHEME.finditer(text) for _ in normalize_word(found[0])]
    return [places[offset] if offset < len(places) else len(text) for offset in offsets]


def share_of(language: str, text: TaggedText) -> float:
    return text.tags.count(language) / max(len(text.tags), 1)


def spans_of(text: str, words: Iterable[tuple[int, int, str | None]]) -> Spans:
    spans: Spans = []
    done = 0
    for start, end, label in words:
        spans += [(text[done:start], None), (text[start:end], label)]
        done = end
    return [span for span in [*spans, (text[done:], None)] if span[0]]
