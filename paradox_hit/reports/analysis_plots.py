"""Draw a classifier's confusion matrix and its vectors."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_COLOURS = 9
_LONGEST_LABEL = 24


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
    marks = [
        axes.scatter(points[own, 0], points[own, 1], s=9, alpha=0.6, c=colour, lw=0, rasterized=True)
        for _, own, colour in groups
    ]
    axes.legend(marks, [label[:_LONGEST_LABEL] for label, *_ in groups], loc=(1.02, 0.1), markerscale=2)
    axes.set(xticks=[], yticks=[], box_aspect=0.7)
