"""What the page shows of an answer, and its HTML. The template escapes every text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import jinja2

from evaluate_metrics.tagging import TaggedText
from paradox_hit.demo.spans import spans_of, without_markup
from paradox_hit.languages.language_check import language_warning
from paradox_hit.languages.names import language_name

_LARGEST_MISS = 0.15  # of a share or a CMI, beyond which the page says that a request was not met
CMI_MEANING = (
    "CMI, the code-mixing index, is the share of a text's words outside its main language: "
    "0 for one language, 0.5 for half and half."
)
_USUAL_LANGUAGES = ("hi", "en")  # they keep their colours
_COLOURS = 4
_TEMPLATE = jinja2.Environment(
    loader=jinja2.PackageLoader("paradox_hit.demo", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
).get_template("result.html")


class Card(NamedTuple):
    text: TaggedText
    caption: str


class Finding(NamedTuple):
    """`words` are pieces of the text, each with what it was found to be."""

    title: str
    answer: str = ""
    words: Sequence[tuple[str, str]] = ()
    note: str = ""


@dataclass(frozen=True)
class Result:
    """`preview` has the first rows of the file that is offered as the `download`."""

    heading: str = ""
    error: str = ""
    notices: Sequence[str] = ()
    cards: Sequence[Card] = ()
    findings: Sequence[Finding] = ()
    preview: Sequence[Mapping[str, object]] = ()
    notes: Sequence[str] = ()
    download: Path | None = None

    def to_html(self) -> str:
        found = {language for card in self.cards for language in card.text.tags}
        order = [*_USUAL_LANGUAGES, *sorted(found - {*_USUAL_LANGUAGES})]
        colours = {language: place % _COLOURS for place, language in enumerate(order) if language in found}
        return _TEMPLATE.render(result=self, colours=colours, language_name=language_name, pieces=_pieces)


def _pieces(text: TaggedText) -> list[tuple[str, str | None]]:
    """Neighbours without a language are one piece, so that no emoji is cut, whatever the tagger."""
    runs = groupby(spans_of(text.text, text.spans()), lambda span: span[1])
    return [("".join(piece for piece, _ in run), language) for language, run in runs]


def shares(text: TaggedText) -> str:
    """As in "60% Hindi, 40% English"."""
    languages = sorted(set(text.tags), key=lambda language: (-text.tags.count(language), language))
    parts = [f"{text.tags.count(code) / len(text.tags):.0%} {language_name(code)}" for code in languages]
    return ", ".join(parts) or "No word has a language"


def foreign_notices(texts: Sequence[str]) -> list[str]:
    """A notice, if much of the visitor's input is neither Hindi nor English."""
    return [warning] if (warning := language_warning(map(without_markup, texts))) else []


def missed(asked: float, reached: Sequence[float], form: str) -> list[str]:
    """A notice, if a text is far from what was `asked`. `form` puts a number into words."""
    far = [value for value in reached if abs(value - asked) > _LARGEST_MISS]
    if not far:
        return []
    ends = " to ".join(dict.fromkeys(map(form.format, (min(far), max(far)))))
    which = f"{len(far):,} of the {len(reached):,} texts" if len(reached) > 1 else "The text"
    return [f"You asked for {form.format(asked)}. {which} missed that, and reached {ends}."]
