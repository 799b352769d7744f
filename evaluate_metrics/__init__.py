"""Code-mixing metrics for `evaluate`. Importing this package lets `evaluate.load` find them by name."""

from evaluate_metrics.bare_names import register_bare_names
from evaluate_metrics.tagging import LanguageTagger

__all__ = ["LanguageTagger"]

register_bare_names()
