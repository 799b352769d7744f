"""A system's scores, with intervals from resampling its authors."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from paradox_hit.reports.scores import PAIR_METRICS

RESAMPLES = 1000
SCORES = (*PAIR_METRICS, "cm_ks", "cmi_correlation", "share_correlation")
_PERCENTILES = (2.5, 97.5)
_VALUES_PER_BATCH = 500_000


@dataclass(frozen=True)
class Resampled:
    """A score, and what it came to on each resample. NaN stands for undefined."""

    value: float
    resamples: np.ndarray

    def __sub__(self, other: "Resampled") -> "Resampled":
        return Resampled(self.value - other.value, self.resamples - other.resamples)

    def to_dict(self) -> dict:
        if np.isnan(self.value):
            return {"value": None, "interval": None}
        defined = self.resamples[~np.isnan(self.resamples)]
        interval = np.percentile(defined, _PERCENTILES).tolist() if len(defined) else None
        return {"value": self.value, "interval": interval}


def resample_scores(authors: pd.DataFrame, seed: int) -> dict[str, Resampled]:
    """`authors` holds each author's means and number of texts.

    Systems that share a seed share their resamples, so that their differences have intervals too.
    """
    statistic = partial(_scores, {name: column.to_numpy() for name, column in authors.items()})
    everyone = np.arange(len(authors))
    with warnings.catch_warnings():
        # Constant outputs have no correlation, and KS's p-value is not used.
        warnings.simplefilter("ignore", RuntimeWarning)
        values = statistic(everyone)
        resamples = np.empty((len(SCORES), 0))
        if len(authors) > 1:
            resamples = stats.bootstrap(
                (everyone,),
                statistic,
                n_resamples=RESAMPLES,
                batch=_VALUES_PER_BATCH // len(authors) + 1,
                method="percentile",
                random_state=np.random.default_rng(seed),
            ).bootstrap_distribution
            # Resampling adds noise, and noise inflates a distance: near 0, every resample would exceed it.
            row = SCORES.index("cm_ks")
            resamples[row] = np.clip(resamples[row] - np.median(resamples[row]) + values[row], 0, 1)
    return {name: Resampled(float(values[row]), resamples[row]) for row, name in enumerate(SCORES)}


def _scores(columns: Mapping[str, np.ndarray], chosen: np.ndarray, axis: int = -1) -> np.ndarray:
    drawn = {name: column[chosen] for name, column in columns.items()}  # each (resamples, authors)
    means = [np.average(drawn[name], axis, weights=drawn["texts"]) for name in PAIR_METRICS]
    distance = stats.ks_2samp(drawn["cmi"], drawn["real_cmi"], method="asymp", axis=axis).statistic
    correlations = [
        stats.pearsonr(drawn[name], drawn[f"real_{name}"], axis=axis).statistic
        if chosen.shape[axis] > 2  # a line fits any two points
        else np.full_like(distance, np.nan)
        for name in ("cmi", "share")
    ]
    return np.stack([*means, distance, *correlations])
