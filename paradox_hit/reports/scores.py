"""The four CM metrics of one set of outputs."""

from statistics import fmean
from typing import Any

from evaluate_metrics import LanguageTagger
from evaluate_metrics.inputs import as_authors, as_pairs
from evaluate_metrics.mixing import cmi_distance
from evaluate_metrics.overlap import bleu, rouge_1, rouge_l
from evaluate_metrics.signature import reference_count, sign
from evaluate_metrics.tagging import tag_pairs
from paradox_hit.errors import InputError

PAIR_METRICS = {"cm_bleu": bleu, "cm_rouge1": rouge_1, "cm_rougeL": rouge_l}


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
        **{name: fmean(map(metric, generated, real)) for name, metric in PAIR_METRICS.items()},
        "cm_ks": cmi_distance(generated, real, authors),
        "signature": sign("cm_scores", unit=unit, references=reference_count(references), **tagger.settings),
    }
