"""Draw the reports' plots on a matplotlib figure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress, cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paradox_hit.languages.names import language_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Unlike the colours of the languages, so that the two are not confused.
_REAL_COLOUR = "#b8c0cc"
_SYSTEM_COLOURS = ["#5b3cc4", "#d1495b"]
_MOST_BINS = 40
_LONGEST_LABEL = 24
LENGTH_NOTE = (
    "A taller bar means more texts. On the left, texts at 0 keep to one language, and those at 0.5 are half "
    "and half. On the right, the last bar also holds the longest 1% of texts."
)


def draw_distributions(texts: Mapping[str, pd.DataFrame], figure: "Figure") -> None:
    """The CMI and the length of texts. The first table holds the real ones."""
    left, right = figure.subplots(1, 2)
    indices, lengths = ({name: table[column] for name, table in texts.items()} for column in ("cmi", "words"))
    highest = max(0.5, *(values.max() for values in indices.values()))
    # Edges between the multiples of 0.05, since many texts lie exactly on those.
    _histograms(left, indices, np.arange(-0.025, highest + 0.05, 0.05))
    left.set(xlabel="code-mixing index (CMI)", ylabel="share of texts")
    longest = int(max(values.quantile(0.99, interpolation="higher") for values in lengths.values()))
    step = longest // _MOST_BINS + 1
    clipped = {name: values.clip(upper=longest) for name, values in lengths.items()}
    _histograms(right, clipped, np.arange(0, longest + step + 1, step) - 0.5)
    right.set(xlabel="length, in words that have a language", ylabel="share of texts")
    right.locator_params(axis="x", integer=True)
    if len(texts) > 1:
        right.legend()


def _histograms(axes: "Axes", series: Mapping[str, pd.Series], edges: np.ndarray) -> None:
    colours = [_REAL_COLOUR, *_SYSTEM_COLOURS]
    for (name, values), colour in zip(series.items(), colours, strict=False):
        heights = np.histogram(values, edges)[0] / len(values)
        axes.stairs(heights, edges, label=name, color=colour, fill=colour == _REAL_COLOUR, linewidth=1.6)


def draw_real_against_generated(
    authors: Mapping[str, pd.DataFrame], language: str, figure: "Figure", named: int = 0
) -> None:
    """A point for each author, in a panel for each condition and measure. The first `named` get names."""
    measures = {"cmi": "CMI", "share": f"{language_name(language)} share"}
    panels = iter(figure.subplots(1, len(authors) * len(measures)))
    for (condition, table), colour in zip(authors.items(), cycle(_SYSTEM_COLOURS)):
        for measure, label in measures.items():
            axes, real, generated = next(panels), table[f"real_{measure}"], table[measure]
            top = max(0.5, real.max(), generated.max())
            axes.plot([0, top], [0, top], color=_REAL_COLOUR, linewidth=1)
            _points(axes, real, generated, colour)
            axes.set(title=f"{label}, {condition}", xlabel="real", ylabel="generated", aspect="equal")
            _name_points(axes, real.iloc[:named], generated.iloc[:named])


def draw_author_habits(authors: pd.DataFrame, language: str, figure: "Figure", named: int = 0) -> None:
    """The first `named` authors get their names, which are the table's index."""
    left, right = figure.subplots(1, 2)
    _points(left, authors["share"], authors["cmi"], _SYSTEM_COLOURS[0])
    left.set(xlabel=f"{language_name(language)} share of the words", ylabel="mean CMI")
    _points(right, authors["texts"], authors["cmi"], _SYSTEM_COLOURS[0])
    right.set(
        xlabel="number of texts",
        ylabel="mean CMI",
        xscale="log",
        xlim=(0.8, max(12, 1.2 * authors["texts"].max())),
    )
    # The default labels of a logarithmic axis are mathematical text, which the page switches off.
    right.xaxis.set_major_formatter("{x:,.0f}")
    right.xaxis.set_minor_formatter("")
    for axes, column in ((left, "share"), (right, "texts")):
        _name_points(axes, authors[column].iloc[:named], authors["cmi"].iloc[:named])


def _name_points(axes: "Axes", x: pd.Series, y: pd.Series) -> None:
    """Each name gets a line of the plot to itself, near its point, so that none covers another."""
    if x.empty:
        return
    axes.autoscale_view()
    points = np.column_stack([x, y])
    places = (axes.transScale + axes.transLimits).transform(points)  # from 0 to 1
    order, gap = places[:, 1].argsort(kind="stable"), min(0.08, 0.95 / len(x))
    steps = gap * np.arange(len(x))
    heights = np.minimum(np.maximum.accumulate(places[order, 1] - steps), 0.98 - steps[-1]) + steps
    for row, height in zip(order, heights, strict=True):
        side = 1 if places[row, 0] < 0.6 else -1
        name = " ".join(str(x.index[row]).split()) or "no author"
        axes.annotate(
            name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…",
            points[row],
            (places[row, 0] + 0.05 * side, height),
            textcoords="axes fraction",
            ha="left" if side > 0 else "right",
            va="center",
            size=8,
            arrowprops={"arrowstyle": "-", "color": _REAL_COLOUR, "relpos": (side < 0, 0.5), "shrinkA": 0},
        )


def _points(axes: "Axes", x: pd.Series, y: pd.Series, colour: str) -> None:
    is_crowded = len(x) > 200
    size, opacity = (7, 0.3) if is_crowded else (22, 0.7)
    axes.scatter(x, y, s=size, alpha=opacity, color=colour, linewidths=0, rasterized=is_crowded)


def draw_correlations(matrices: Mapping[str, pd.DataFrame], labels: Sequence[str], figure: "Figure") -> None:
    """A measure that does not vary has no correlations, and is left out."""
    panels = figure.subplots(1, len(matrices), squeeze=False)[0]
    for axes, (condition, matrix) in zip(panels, matrices.items(), strict=True):
        varies = matrix.notna().any().to_numpy()
        values, shown = matrix.loc[varies, varies].to_numpy(), list(compress(labels, varies))
        axes.imshow(values, cmap="PuOr", vmin=-1.4, vmax=1.4, aspect=0.55, interpolation="none")
        for (row, column), value in np.ndenumerate(values):
            colour = "w" if abs(value) > 0.7 else "k"
            axes.text(column, row, f"{value:z.2f}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(shown)), [label.replace(" ", "\n") for label in shown])
        axes.set_yticks(range(len(shown)), shown)
        axes.set_title(condition)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)


_MOST_COLOURS = 9


def draw_confusion(labels: Sequence[str], shares: np.ndarray, figure: "Figure") -> None:
    axes, names = figure.subplots(), [label[:_LONGEST_LABEL] for label in labels]
    axes.imshow(shares, cmap="Purples", vmin=0, vmax=1, aspect=0.6, interpolation="none")
    for (row, column), share in np.ndenumerate(shares):
        if share >= 0.005:
            axes.text(
                column, row, f"{share:.2f}", ha="center", va="center", size=8, c="w" if share > 0.6 else "k"
            )
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="predicted", ylabel="true")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def draw_vectors(points: np.ndarray, labels: Sequence[str], figure: "Figure") -> None:
    axes, coloured = figure.subplots(), [label for label, _ in Counter(labels).most_common(_MOST_COLOURS)]
    colours = [f"C{number}" for number in range(10) if number != 7]  # C7 is grey
    groups = [
        (label, np.isin(labels, [label]), colour) for label, colour in zip(coloured, colours, strict=False)
    ]
    if (rest := ~np.isin(labels, coloured)).any():
        groups.append(("the rarer labels", rest, "#b8c0cc"))
    series = [
        axes.scatter(points[own, 0], points[own, 1], s=9, alpha=0.6, c=colour, lw=0, rasterized=True)
        for _, own, colour in groups
    ]
    axes.legend(series, [label[:_LONGEST_LABEL] for label, *_ in groups], loc=(1.02, 0.1), markerscale=2)
    axes.set(xticks=[], yticks=[], box_aspect=0.7)
