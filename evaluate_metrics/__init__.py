"""Code-mixing metrics for `evaluate`. Importing this package lets `evaluate.load` find them by name."""

from evaluate_metrics.bare_names import register_bare_names
from evaluate_metrics.tagging import LanguageTagger
from modeling_hit.moved import keep_old_modules

__all__ = ["LanguageTagger"]

register_bare_names()
keep_old_modules(
    __name__,
    adapters="labeler",
    base="options",
    formulas="bleu mixing rouge scripts signature",
    input_checks="inputs",
    tagging="labels",
)
