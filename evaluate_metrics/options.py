"""The options of the `evaluate` modules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral
from statistics import fmean
from typing import Any

from evaluate_metrics.bleu import SMOOTHINGS
from evaluate_metrics.tagging import LanguageTagger, ReadyTags, TagReader


@dataclass(frozen=True)
class Options:
    """`evaluate.combine` sends every keyword to every module, so each module accepts them all."""

    tagger: Any = None
    tagged: bool = False
    languages: Sequence[str] | None = None
    label_map: Mapping[str, str] | None = None
    no_language: str | None = None
    max_order: int = 4
    smoothing: str = "none"
    use_aggregator: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.max_order, Integral) or self.max_order < 1:
            raise ValueError(f"max_order must be a whole number of 1 or more, not {self.max_order!r}.")
        if self.smoothing not in SMOOTHINGS:
            raise ValueError(f"smoothing must be one of {SMOOTHINGS}, not {self.smoothing!r}.")
        if self.tagged and self.tagger is not None:
            raise ValueError("tagged=True says that the input is tags already; leave out it or tagger.")

    def updated(self, changes: Mapping[str, Any]) -> "Options":
        names = [field.name for field in fields(self)]
        if unknown := [name for name in changes if name not in names]:
            raise ValueError(f"Unknown option {unknown[0]!r}. The options are {', '.join(names)}.")
        return replace(self, **changes)

    def reader(self) -> TagReader:
        names = ("languages", "label_map", "no_language")
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        return ReadyTags(**given) if self.tagged else LanguageTagger.of(self.tagger, **given)

    def aggregate(self, scores: Iterable[float]) -> float | list[float]:
        return fmean(scores) if self.use_aggregator else list(scores)
