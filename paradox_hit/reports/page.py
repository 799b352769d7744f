"""A report as one self-contained HTML page."""

import base64
import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

import jinja2
from matplotlib import rc_context
from matplotlib.figure import Figure

from evaluate_metrics.tagging import TaggedText
from paradox_hit.reports.sections import Plot, format_cell

if TYPE_CHECKING:
    from paradox_hit.reports.report import Report

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_LANGUAGE_COLOURS = ["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#f0e442"]
_RARE_LANGUAGE_COLOUR = "#999999"
_LONGEST_SAMPLE = 400
_MOST_ROWS = 1000  # browsers stall on much longer tables
_PLOT_STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "svg.hashsalt": "paradox-hit",  # the same report gives the same bytes
    "text.parse_math": False,  # a label may hold a dollar sign
}


def render_page(report: "Report") -> str:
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
        most_rows=_MOST_ROWS,
        pieces=_pieces,
    )


def _image(plot: Plot) -> str:
    picture = io.BytesIO()
    with rc_context(_PLOT_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(11, plot.height), layout="constrained")
        plot.draw(figure)
        figure.savefig(picture, format="svg", dpi=180, metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def _pieces(tagged: TaggedText) -> Iterator[tuple[str, str | None]]:
    """The text in order: each word that has a language, and whatever lies between."""
    text, written = tagged.text, 0
    for start, end, language in tagged.spans():
        if language and end <= _LONGEST_SAMPLE:
            yield text[written:start], None
            yield text[start:end], language
            written = end
    yield text[written:] if len(text) <= _LONGEST_SAMPLE else " …", None
