"""The four CM metrics of one set of outputs."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from evaluate_metrics import LanguageTagger
from evaluate_metrics.bleu import bleu_scores
from evaluate_metrics.inputs import as_authors, as_pairs
from evaluate_metrics.labels import Tags
from evaluate_metrics.mixing import cmi_distance
from evaluate_metrics.rouge import rouge_1, rouge_l
from evaluate_metrics.signature import reference_count, sign
from evaluate_metrics.tagging import tag_pairs
from paradox_hit.errors import InputError

PAIR_METRICS = ("cm_bleu", "cm_rouge1", "cm_rougeL")


def pair_scores(generated: Sequence[Tags], real: Sequence[Sequence[Tags]]) -> dict[str, list[float]]:
    """Each of PAIR_METRICS for each generated text."""
    rouges = (list(map(rouge, generated, real)) for rouge in (rouge_1, rouge_l))
    return dict(zip(PAIR_METRICS, (bleu_scores(generated, real), *rouges), strict=True))


def cm_scores(predictions: Any, references: Any, authors: Any = None, tagger: Any = None) -> dict[str, Any]:
    """cm_bleu, cm_rouge1, cm_rougeL and cm_ks, as the `evaluate` modules give them, and a signature."""
    predictions, references = as_pairs(predictions, references)
    if not predictions:
        raise InputError("There is nothing to score: the list of predictions is empty.")
    authors = None if authors is None else as_authors(authors, predictions)
    tagger = LanguageTagger.of(tagger)
    generated, real = tag_pairs(tagger, predictions, references)
    unit = "text" if authors is None else "author"
    return {
        **{name: fmean(scores) for name, scores in pair_scores(generated, real).items()},
        "cm_ks": cmi_distance(generated, real, authors),
        "signature": sign("cm_scores", unit=unit, references=reference_count(references), **tagger.settings),
    }
