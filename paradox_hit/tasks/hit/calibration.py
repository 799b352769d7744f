"""Temperature scaling (Guo et al., 2017): of the texts that score 0.8, eight in ten should be right."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn.functional import cross_entropy

from modeling_hit import HitForSequenceClassification

_LOG_BOUNDS = (-3.0, 4.0)
_BINS = 10


def fit_temperature(logits: Tensor, labels: Tensor) -> float:
    """The divisor of `logits`, [texts, labels], under which the ids in `labels` are likeliest.

    A few rows that are all right would drive it to 0. So the targets are smoothed by the rule of succession,
    and its logarithm has a standard normal prior.
    """
    logits, labels = logits.detach().double().cpu(), labels.cpu()
    smoothing = 1 / (len(labels) + 2)

    def loss(log_temperature: float) -> float:
        scaled = logits / math.exp(log_temperature)
        fit = cross_entropy(scaled, labels, reduction="sum", label_smoothing=smoothing)
        return float(fit) + log_temperature**2 / 2

    return math.exp(minimize_scalar(loss, bounds=_LOG_BOUNDS, method="bounded").x)


@torch.no_grad()
def calibrate(model: HitForSequenceClassification, logits: Tensor, labels: Tensor) -> float:
    """Fit the temperature to the model's `logits` for validation texts, fold it in, and return it.

    It goes into the last layers' weights, so every runtime gives the same scores. No prediction changes.
    """
    temperature = fit_temperature(logits, labels)
    for layer in (model.classifier, *([model.tfidf_classifier] if model.config.tfidf_size else [])):
        for weight in layer.parameters():
            weight.div_(temperature)
    return temperature


def expected_calibration_error(scores: Sequence[float], is_right: Sequence[bool]) -> float:
    """The mean gap between the predictions' scores and their accuracy, in ten bins of equal width."""
    confidence = np.asarray(scores, dtype=float)
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    gaps = np.bincount(bins, weights=confidence - np.asarray(is_right))
    return float(np.abs(gaps).sum() / len(confidence))
