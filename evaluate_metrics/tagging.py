"""The one place that turns text into language tags."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from evaluate_metrics.adapters import load_labeler
from evaluate_metrics.inputs import as_texts
from evaluate_metrics.labels import LabelScheme, Tags

_MOST_LIKELY_LANGUAGES = 30


class TaggedText(NamedTuple):
    text: str
    offsets: Sequence[int]  # start, end, start, end, ...
    languages: tuple[str | None, ...]  # one per word
    tags: Tags

    def spans(self) -> Iterator[tuple[int, int, str | None]]:
        return zip(self.offsets[::2], self.offsets[1::2], self.languages, strict=True)

    def words(self) -> list[tuple[str, str]]:
        """Each word that has a language, with that language."""
        return [(self.text[start:end], language) for start, end, language in self.spans() if language]


class LanguageTagger:
    """Gives the languages of each text's words: `LanguageTagger()(["kya hua"]) == [("hi", "hi")]`.

    Args:
        tagger: None for the shipped Hindi-English tagger; the name, folder or Hub id of a token classifier;
            such a model, `(model, tokenizer)` or a pipeline; or a function from a text to its labels.
        languages: The labels that are languages. By default, all but the usual names for "no language".
        label_map: New names for labels, applied before `languages`.
        no_language: "drop" leaves out a word of no language; "inherit" gives it its predecessor's.
    """

    def __init__(
        self,
        tagger: Any = None,
        *,
        languages: Sequence[str] | None = None,
        label_map: Mapping[str, str] | None = None,
        no_language: str = "drop",
    ) -> None:
        self._scheme = LabelScheme(languages, label_map, no_language)
        self._labeler = load_labeler(tagger)

    @classmethod
    def of(cls, tagger: Any, **label_options: Any) -> "LanguageTagger":
        """`tagger` itself if it is a LanguageTagger already."""
        if not isinstance(tagger, cls):
            return cls(tagger, **label_options)
        if label_options:
            raise ValueError(f"Give {', '.join(label_options)} to the LanguageTagger, not beside it.")
        return tagger

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that were asked for; empty if none were."""
        return self._scheme.languages

    @property
    def settings(self) -> dict[str, str]:
        return {**self._scheme.settings, "tagger": self._labeler.signature}

    def __call__(self, texts: str | Sequence[str]) -> list[Tags]:
        return [text.tags for text in self.annotate(texts)]

    def annotate(self, texts: str | Sequence[str]) -> list[TaggedText]:
        """The tags together with the words that they belong to."""
        scheme = self._scheme
        annotated = [
            TaggedText(text, offsets, tuple(map(scheme.__getitem__, labels)), scheme.tags(labels))
            for text, offsets, labels in self._labeler(as_texts(texts, "texts"))
        ]
        scheme.check_languages_occur()
        return annotated


class ReadyTags:
    """Stands in for a LanguageTagger where each text is its space-separated tags."""

    def __init__(self, **label_options: Any) -> None:
        self._scheme = LabelScheme(**label_options)
        self.languages = self._scheme.languages
        self.settings = {**self._scheme.settings, "tagger": "none"}

    def __call__(self, texts: Sequence[str]) -> list[Tags]:
        tags = [self._scheme.tags(text.split()) for text in texts]
        self._scheme.check_languages_occur()
        if (count := len(set(self._scheme.values()) - {None})) > _MOST_LIKELY_LANGUAGES:
            warnings.warn(f"tagged=True found {count} languages. Is the input raw text?", stacklevel=2)
        return tags


TagReader = LanguageTagger | ReadyTags


def tag_pairs(
    reader: TagReader, predictions: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[list[Tags], list[list[Tags]]]:
    """The tags of both sides, from one call of the tagger."""
    tags = iter(reader([*predictions, *chain.from_iterable(references)]))
    return list(islice(tags, len(predictions))), [list(islice(tags, len(group))) for group in references]
