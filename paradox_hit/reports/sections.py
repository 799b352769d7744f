"""The parts that a report is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evaluate_metrics.tagging import TaggedText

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
