"""The `evaluate` module cm_bleu."""

from evaluate_metrics.base import CodeMixingMetric, Examples, Options
from evaluate_metrics.formulas import bleu_scores
from evaluate_metrics.tagging import TagReader, tag_pairs


class CmBleu(CodeMixingMetric):
    """CM BLEU: the mean sentence BLEU between the language sequences of predictions and references."""

    def _score(self, examples: Examples, reader: TagReader, options: Options) -> tuple[dict, dict]:
        """
        Args:
            predictions: The generated texts.
            references: A text, or a list of texts, for each prediction.
            max_order: The longest n-gram, 4 by default.
            smoothing: "none", "floor", "add-one" or "exp".
            use_aggregator: False gives a score for each prediction.
        Returns:
            cm_bleu, from 0 to 1, and signature.
        """
        predictions, references = tag_pairs(reader, examples.predictions, examples.references)
        scores = bleu_scores(predictions, references, options.max_order, options.smoothing)
        settings = {"max_order": options.max_order, "smoothing": options.smoothing}
        return {"cm_bleu": options.aggregate(scores)}, settings
