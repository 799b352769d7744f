"""Score a system and the trivial ones against the same references."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from evaluate_metrics import LanguageTagger
from evaluate_metrics.tagging import TaggedText
from paradox_hit.reports.intervals import SCORES, Resampled, resample_scores
from paradox_hit.reports.scores import PAIR_METRICS, pair_scores
from paradox_hit.reports.texts import frequent_words, languages_by_frequency, mixing_table
from paradox_hit.reports.variety import Variety

_CORRELATIONS = ("cmi_correlation", "share_correlation")


@dataclass(frozen=True)
class ScoredOutputs:
    texts: list[TaggedText]
    by_text: pd.DataFrame
    by_unit: pd.DataFrame
    scores: dict[str, Resampled]
    variety: dict[str, float | None]

    def to_dict(self) -> dict[str, Any]:
        scores = {name: score.to_dict() for name, score in self.scores.items()}
        return {**scores, **_mean_mixing(self.by_text), **self.variety}

    def metric_correlations(self) -> pd.DataFrame:
        """CM KS belongs to the whole set, so each author's gap in CMI stands for it."""
        table = self.by_unit
        gaps = {f"{name}_gap": (table[name] - table[f"real_{name}"]).abs() for name in ("cmi", "words")}
        return table[list(PAIR_METRICS)].assign(**gaps).round(10).corr(min_periods=3)


class Comparison:
    """Holds what every system is measured against."""

    def __init__(
        self,
        references: list[str],
        authors: list[str],
        training_texts: list[str],
        tagger: LanguageTagger,
        seed: int,
    ) -> None:
        self.references, self.authors = references, authors
        self.real = tagger.annotate(references)
        self.languages = languages_by_frequency(self.real, "the references")
        self.real_by_text = mixing_table([text.tags for text in self.real], self.languages[0])
        # One author's mean is no distribution, and resampling one author tells nothing.
        self.unit = "author" if len(set(authors)) > 1 else "text"
        self._variety = cache(partial(Variety, training_texts))
        self._tagger, self._seed = tagger, seed

    def score(self, outputs: Sequence[str], seeded: bool) -> ScoredOutputs:
        texts = self._tagger.annotate(outputs)
        generated, real = [text.tags for text in texts], [[text.tags] for text in self.real]
        by_text = mixing_table(generated, self.languages[0]).join(self.real_by_text.add_prefix("real_"))
        by_text = by_text.assign(**pair_scores(generated, real))
        groups = by_text.groupby(np.array(self.authors, object) if self.unit == "author" else by_text.index)
        # KS counts ties, so means that differ only by rounding errors must come out equal.
        by_unit = groups.mean().round(12).assign(texts=groups.size())
        scores = resample_scores(by_unit, self._seed)
        if self.unit == "text":
            scores |= dict.fromkeys(_CORRELATIONS, Resampled(np.nan, np.empty(0)))
        return ScoredOutputs(texts, by_text, by_unit, scores, self._variety(seeded).measure(outputs))

    def condition_results(
        self, system: ScoredOutputs, trivial: Mapping[str, ScoredOutputs], seeded: bool
    ) -> dict[str, Any]:
        correlations = system.metric_correlations()
        return {
            "system": system.to_dict(),
            "trivial_systems": {name: outputs.to_dict() for name, outputs in trivial.items()},
            "margins": {score: _margin(system, trivial, score) for score in SCORES},
            "real": {**_mean_mixing(self.real_by_text), **self._variety(seeded).measure(self.references)},
            "metric_correlations": correlations.astype(object).where(correlations.notna(), None).to_dict(),
            "frequent_words": frequent_words(system.texts),
            "by_author": system.by_unit.to_dict("index") if self.unit == "author" else {},
        }


def _mean_mixing(by_text: pd.DataFrame) -> dict[str, float]:
    return {f"mean_{name}": float(by_text[name].mean()) for name in ("cmi", "share", "words")}


def _margin(system: ScoredOutputs, trivial: Mapping[str, ScoredOutputs], score: str) -> dict[str, Any] | None:
    """How far the system is ahead of the trivial system that does best on this score."""
    rivals = {name: outputs.scores[score] for name, outputs in trivial.items()}
    defined = [name for name, rival in rivals.items() if not np.isnan(rival.value)]
    own = system.scores[score]
    if not defined or np.isnan(own.value):
        return None
    lower_is_better = score == "cm_ks"
    best = (min if lower_is_better else max)(defined, key=lambda name: rivals[name].value)
    lead = (rivals[best] - own if lower_is_better else own - rivals[best]).to_dict()
    low, high = lead["interval"] or (0, 0)
    return {"over": best, **lead, "standing": "ahead" if low > 0 else "behind" if high < 0 else "unclear"}
