"""The `evaluate` module cmi."""

from evaluate_metrics.base import CodeMixingMetric, Examples, Options
from evaluate_metrics.formulas import author_means, cmi
from evaluate_metrics.tagging import TagReader


class Cmi(CodeMixingMetric):
    """The code-mixing index: the share of a text's words outside its most frequent language."""

    needs_references = False

    def _score(self, examples: Examples, reader: TagReader, options: Options) -> tuple[dict, dict]:
        """
        Args:
            predictions: The texts.
            authors: The author of each text, to get each one's mean.
            use_aggregator: False gives an index for each text.
        Returns:
            cmi, from 0 (one language) to below 1; cmi_by_author if there are authors; and signature.
        """
        indices = [cmi(tags) for tags in reader(examples.predictions)]
        by_author = {"cmi_by_author": author_means(indices, examples.authors)} if examples.authors else {}
        return {"cmi": options.aggregate(indices), **by_author}, {}
