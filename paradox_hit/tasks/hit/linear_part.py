"""Fit the linear model whose scores a classifier blends with its network's.

Trained together, the two overfit a small set. Fitted apart, their errors differ and the blend gains.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_matrix, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from torch import Tensor
from tqdm.auto import tqdm

_LOG_ODDS_PER_MARGIN = 4.0
_SHARES = (0.5, 0.65, 0.35, 0.8, 0.2)  # a tie goes to the earlier


class SvmSettings(NamedTuple):
    strength: float  # scikit-learn's C
    balance: float  # 1 weighs every label alike, and 0 every example


def feature_matrix(batches: Iterable[tuple[Tensor, Tensor]], width: int) -> csr_matrix:
    """Each batch has the columns and the values of its rows, [rows, features]. Padding has value 0."""
    parts = []
    for columns, values in batches:
        rows, places = values.nonzero(as_tuple=True)
        cells = rows.int().numpy(), columns[rows, places].int().numpy()
        parts.append(csr_matrix((values[rows, places].double().numpy(), cells), shape=(len(values), width)))
    return vstack(parts, format="csr")


def fit_svm(features: csr_matrix, labels: Sequence[int], count: int, settings: SvmSettings) -> Tensor:
    """The weights, [features, `count` labels], of one SVM for each label, on the scale of logits."""
    ids = np.asarray(labels)
    importance = np.bincount(ids)[ids] ** -float(settings.balance)
    svm = LinearSVC(
        C=settings.strength, dual=True, tol=0.1, max_iter=100, fit_intercept=False, random_state=0
    )
    weights = np.zeros((features.shape[1], count), dtype=np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for label in tqdm(range(count), desc="linear part", leave=False, delay=3, disable=None):
            weights[:, label] = svm.fit(features, ids == label, importance / importance.mean()).coef_[0]
    return torch.from_numpy(weights) * _LOG_ODDS_PER_MARGIN


def choose_share(validate: Callable[[Any], dict[str, float]], metric: str, model: Any) -> dict[str, float]:
    """Give `model` the `linear_share` that scores best, and return those scores."""
    scores = {}
    for share in _SHARES:
        model.config.linear_share = share
        scores[share] = validate(model)
    model.config.linear_share = max(scores, key=lambda share: scores[share][metric])
    return scores[model.config.linear_share]
