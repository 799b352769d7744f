"""The one place that turns text into language tags, and decides which labels are languages."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain, islice
from typing import Any, NamedTuple

from evaluate_metrics.adapters import OTHER, Device, Tagger, load_tagger
from evaluate_metrics.formulas import Tags
from evaluate_metrics.input_checks import as_texts
from modeling_hit.errors import ModelInputError

# What LinCE, ICON and UD call words that belong to no single language.
_NO_LANGUAGE = frozenset({OTHER, "o", "acro", "ambiguous", "fw", "mixed", "ne", "undef", "univ", "unk"})
_SPAN_PREFIX = re.compile(r"^[BIESLU]-", re.IGNORECASE)
_UNNAMED = re.compile(r"label_\d+")


def _plain(label: str) -> str:
    """`B-HI`, `HI` and `hi` are one label."""
    return _SPAN_PREFIX.sub("", label.strip()).lower()


class LabelScheme(dict[str, str | None]):
    """Maps each label to its language, or to None. It fills as labels are looked up."""

    def __init__(
        self,
        languages: Sequence[str] | None = None,
        label_map: Mapping[str, str] | None = None,
        no_language: str = "drop",
    ) -> None:
        if no_language not in ("drop", "inherit"):
            raise ModelInputError(f"no_language must be 'drop' or 'inherit', not {no_language!r}.")
        if languages is not None and (isinstance(languages, str) or len(languages) == 0):
            raise ModelInputError(f"languages must be a list such as ['es', 'en'], not {languages!r}.")
        self.languages = tuple(dict.fromkeys(map(_plain, languages or ())))
        self.label_map = {_plain(label): _plain(name) for label, name in (label_map or {}).items()}
        self.no_language = no_language

    def __missing__(self, label: str) -> str | None:
        name = self.label_map.get(_plain(label), _plain(label))
        if not self.languages and _UNNAMED.fullmatch(name):
            raise ModelInputError(
                f"The label {label!r} does not say whether it is a language. "
                f"List those that are in languages, or name them with label_map, as in {{{label!r}: 'en'}}."
            )
        if not self.languages and name == "ne":
            warnings.warn(
                "The label 'ne' is read as a named entity. For Nepali, pass languages.", stacklevel=2
            )
        is_language = name in self.languages if self.languages else name not in _NO_LANGUAGE
        self[label] = name if is_language else None
        return self[label]

    def tags(self, labels: Iterable[str]) -> Tags:
        """The sequence that is scored. Words before the first language have none to inherit."""
        if self.no_language == "drop":
            return tuple(filter(None, map(self.__getitem__, labels)))
        tags: list[str] = []
        for label in labels:
            if language := self[label] or (tags[-1] if tags else None):
                tags.append(language)
        return tuple(tags)

    def check_languages_occur(self) -> None:
        """Refuse a `languages` list that removed every word, which would score 0 without a sign."""
        removed = sorted(label for label in self if _plain(label) not in _NO_LANGUAGE)
        if self.languages and removed and not any(self.values()):
            raise ModelInputError(
                f"languages={list(self.languages)} leaves no word: the labels are {removed[:10]}. "
                "List those, or rename them with label_map."
            )

    @property
    def settings(self) -> dict[str, str]:
        renamed = ",".join(f"{label}={name}" for label, name in sorted(self.label_map.items()))
        return {
            "languages": ",".join(sorted(self.languages)) or "auto",
            **({"label_map": renamed} if renamed else {}),
            "no_language": self.no_language,
        }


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
        device: Where a tagger that is given by name runs. By default HIT takes the CPU, and others a GPU.
    """

    def __init__(
        self,
        tagger: Tagger = None,
        *,
        languages: Sequence[str] | None = None,
        label_map: Mapping[str, str] | None = None,
        no_language: str = "drop",
        device: Device = None,
    ) -> None:
        self._scheme = LabelScheme(languages, label_map, no_language)
        self._tagger = load_tagger(tagger, device)

    @classmethod
    def of(cls, tagger: Tagger, **label_options: Any) -> "LanguageTagger":
        """`tagger` itself if it is a LanguageTagger already."""
        if not isinstance(tagger, cls):
            return cls(tagger, **label_options)
        if label_options:
            raise ModelInputError(f"Give {', '.join(label_options)} to the LanguageTagger, not beside it.")
        return tagger

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that were asked for; empty if none were."""
        return self._scheme.languages

    @property
    def known_languages(self) -> frozenset[str] | None:
        """The languages that this tagger can give. None for a function, whose labels are unknown."""
        scheme = copy(self._scheme)  # looking labels up would make them count as having occurred
        return (
            frozenset(filter(None, map(scheme.__getitem__, self._tagger.labels)))
            if self._tagger.labels
            else None
        )

    @property
    def settings(self) -> dict[str, str]:
        return {**self._scheme.settings, "tagger": self._tagger.signature}

    def __call__(self, texts: str | Sequence[str]) -> list[Tags]:
        return [text.tags for text in self.annotate(texts)]

    def annotate(self, texts: str | Sequence[str]) -> list[TaggedText]:
        """The tags together with the words that they belong to."""
        scheme = self._scheme
        annotated = [
            TaggedText(text, offsets, tuple(map(scheme.__getitem__, labels)), scheme.tags(labels))
            for text, offsets, labels in self._tagger(as_texts(texts, "texts"))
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
