"""The `evaluate` module cm_rouge."""

from evaluate_metrics.base import CodeMixingMetric, Examples, Options
from evaluate_metrics.formulas import rouge_1, rouge_l
from evaluate_metrics.tagging import TagReader, tag_pairs


class CmRouge(CodeMixingMetric):
    """CM Rouge: the mean Rouge-1 and Rouge-L F1 between the language sequences of two sets of texts."""

    def _score(self, examples: Examples, reader: TagReader, options: Options) -> tuple[dict, dict]:
        """
        Args:
            predictions: The generated texts.
            references: A text, or a list of texts, for each prediction. The best of a list counts.
            use_aggregator: False gives a score for each prediction.
        Returns:
            cm_rouge1 and cm_rougeL, from 0 to 1, and signature.
        """
        predictions, references = tag_pairs(reader, examples.predictions, examples.references)
        return {
            "cm_rouge1": options.aggregate(map(rouge_1, predictions, references)),
            "cm_rougeL": options.aggregate(map(rouge_l, predictions, references)),
        }, {}
