"""What a system of the HIT tables is given, and what it gives back."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from paradox_hit.corpora.splits import Record


class Experiment(NamedTuple):
    """The data that a system may learn from, which has no test rows, and where it may write."""

    task: str
    train: list[Record]
    validation: list[Record]
    score: Callable[[list[Any]], float]  # of predictions for the validation rows
    seed: int
    folder: Path

    @property
    def is_finished(self) -> bool:
        """A model that was trained and never scored is trained again."""
        return (self.folder / "config.json").exists()


class Trained(NamedTuple):
    predict: Callable[[list[Record]], list[Any]]  # a label, a list of tags or a list of words for each row
    parameters: int | None = None
    linear_share: float | None = None  # of HIT's scores
