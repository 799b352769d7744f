"""A report, the sections that it is made of, and its three forms: JSON, text and one HTML page."""

import base64
import copy
import io
import json
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from evaluate_metrics.tagging import TaggedText
from paradox_hit.atomic import is_standard_output, output_text
from paradox_hit.errors import printable
from paradox_hit.languages.names import language_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Estimate:
    value: float | None
    interval: Sequence[float] | None = None
    signed: bool = False


Cell = str | int | float | Estimate | None


@dataclass(frozen=True)
class Table:
    """The one section that is printed too. The first column names the rows."""

    kind = "table"
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    emphasized_rows: int = 0
    finding: str = ""


@dataclass(frozen=True)
class Plot:
    kind = "plot"
    title: str
    note: str
    draw: Callable[["Figure"], None]
    height: float = 3.0  # in inches


@dataclass(frozen=True)
class FrequentWords:
    kind = "words"
    title = "Most frequent words"
    note = ""
    sources: dict[str, dict[str, list[dict]]]  # source -> language -> words with their counts


@dataclass(frozen=True)
class Samples:
    kind = "samples"
    title = "Samples"
    note = "Chosen at random. A word without a colour has no language."
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[TaggedText]]]  # an author, and a text for each column

    @property
    def has_authors(self) -> bool:
        return any(author for author, _ in self.rows)


@dataclass(frozen=True)
class AttendedText:
    words: Sequence[str]
    word: int | None  # the place of the word that was tagged; None if the whole text was labelled
    predicted: str
    gold: str | None
    weights: Sequence[float]  # one for each word
    characters: Sequence[Sequence[tuple[str, float]]]

    def shades(self) -> list[float]:
        """From 0 to 1. A tagged word is left out of the scale, since it attends most to itself."""
        others = [weight for place, weight in enumerate(self.weights) if place != self.word] or [0.0]
        spread = max(others) - min(others) or 1.0
        return [min(max((weight - min(others)) / spread, 0), 1) for weight in self.weights]


@dataclass(frozen=True)
class Attention:
    kind = "attention"
    title = "Attention"
    note = (
        "A darker word gets more of the network's attention. Below it, a darker character weighs more in the "
        "word's vector. A frame marks the word that is tagged. The linear part of a classifier is not shown."
    )
    samples: Sequence[AttendedText]


Section = Table | Plot | FrequentWords | Samples | Attention


def format_cell(cell: Cell) -> tuple[str, str]:
    """A cell's value and its interval, if it has one."""
    if isinstance(cell, Estimate) and cell.value is not None:
        style = "+z.3f" if cell.signed else "z.3f"
        bounds = ", ".join(format(bound, style) for bound in cell.interval or ())
        bounds = bounds.replace("0.", ".")  # so that a table fits 120 columns; no score reaches 10
        return format(cell.value, style), bounds and f"[{bounds}]"
    if isinstance(cell, float | int):
        return format(cell, "z,.3f" if isinstance(cell, float) else ","), ""
    return cell if isinstance(cell, str) else "n/a", ""


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    signature: str
    languages: Sequence[str]  # the most frequent first
    sections: Sequence[Section]
    results: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """Plain values that JSON can hold. What is undefined is None, never NaN."""
        return {**copy.deepcopy(self.results), "signature": self.signature}

    def to_text(self) -> str:
        return _as_text(self)

    def to_html(self) -> str:
        """One page that needs no other file, no script and no network."""
        return _as_page(self)


def emit(report: Report, as_json: bool = False, html: str | Path | None = None) -> None:
    """Print the report, and write its page if `html` is a path. With "-", the page is all that is printed."""
    # Printed first, so that a bad path does not cost the results.
    if html is None or not is_standard_output(html):
        print(
            json.dumps(report.to_dict(), indent=2, allow_nan=False) if as_json else report.to_text(),
            flush=True,
        )
    if html is not None:
        with output_text(html) as page:
            page.write(report.to_html())


_MOST_PRINTED_ROWS = 20
_NOTE_WIDTH = 100


def _as_text(report: Report) -> str:
    tables = [_table(section) for section in report.sections if isinstance(section, Table)]
    heading = f"{report.title}\n{textwrap.fill(report.summary, _NOTE_WIDTH)}"
    return printable("\n\n".join([heading, *tables, report.signature]))


def _on_one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _table(table: Table) -> str:
    rows = [[*map(_on_one_line, table.header)]]
    for row in table.rows[:_MOST_PRINTED_ROWS]:
        values, intervals = zip(*map(format_cell, row), strict=True)
        rows.append([*map(_on_one_line, values)])
        if any(intervals):
            rows.append(list(intervals))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    ]
    if (more := len(table.rows) - _MOST_PRINTED_ROWS) > 0:
        lines.append(f"... and {more:,} more, in the JSON")
    finding, note = (textwrap.wrap(text, _NOTE_WIDTH) for text in (table.finding, table.note))
    return "\n".join([table.title, *finding, *lines, *note])


# Okabe and Ito's colours, which stay apart for colour-blind readers.
_LANGUAGE_COLOURS = ["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#f0e442"]
_RARE_LANGUAGE_COLOUR = "#999999"
_LONGEST_SAMPLE = 400
_MOST_PAGE_ROWS = 1000  # browsers stall on much longer tables
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # one in a label would blank its plot
_PLOT_STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser sets the text, since it has fonts for names in any script
    "svg.hashsalt": "paradox-hit",  # the same report gives the same bytes
    "text.parse_math": False,  # a label may hold a dollar sign
}


def _as_page(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("paradox_hit.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    colours = dict(zip(report.languages, _LANGUAGE_COLOURS, strict=False))
    return environment.get_template("page.html").render(
        report=report,
        colour=lambda language: colours.get(language, _RARE_LANGUAGE_COLOUR),
        format_cell=format_cell,
        image=_image,
        language_name=language_name,
        most_rows=_MOST_PAGE_ROWS,
        pieces=_pieces,
    )


def _image(plot: Plot) -> str:
    from matplotlib import rc_context  # slow to import, and only a page needs it
    from matplotlib.figure import Figure

    picture = io.BytesIO()
    with rc_context(_PLOT_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(11, plot.height), layout="constrained")
        plot.draw(figure)
        figure.savefig(picture, format="svg", dpi=180, metadata={"Date": None})
    svg = _NOT_XML.sub("\ufffd", picture.getvalue().decode())
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _pieces(tagged: TaggedText) -> Iterator[tuple[str, str | None]]:
    """The text in order: each word that has a language, and whatever lies between."""
    text, written = tagged.text, 0
    for start, end, language in tagged.spans():
        if language and end <= _LONGEST_SAMPLE:
            yield text[written:start], None
            yield text[start:end], language
            written = end
    yield text[written:] if len(text) <= _LONGEST_SAMPLE else " …", None
