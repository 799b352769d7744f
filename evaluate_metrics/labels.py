"""Which of a tagger's labels are languages, and what becomes of the other words."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence

Tags = tuple[str, ...]
"""The languages of a text's words, in order."""

OTHER = "other"
# What LinCE, ICON and UD call words that belong to no single language.
_NO_LANGUAGE = frozenset({OTHER, "o", "acro", "ambiguous", "fw", "mixed", "ne", "undef", "univ", "unk"})
_SPAN_PREFIX = re.compile(r"^[BIESLU]-")
_UNNAMED = re.compile(r"label_\d+")


def _plain(label: str) -> str:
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
            raise ValueError(f"no_language must be 'drop' or 'inherit', not {no_language!r}.")
        if languages is not None and (isinstance(languages, str) or len(languages) == 0):
            raise ValueError(f"languages must be a list such as ['es', 'en'], not {languages!r}.")
        self.languages = tuple(dict.fromkeys(map(_plain, languages or ())))
        self.label_map = {_plain(label): _plain(name) for label, name in (label_map or {}).items()}
        self.no_language = no_language

    def __missing__(self, label: str) -> str | None:
        name = self.label_map.get(_plain(label), _plain(label))
        if not self.languages and _UNNAMED.fullmatch(name):
            raise ValueError(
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
            raise ValueError(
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
