"""The `evaluate` module cm_ks."""

from evaluate_metrics.base import CodeMixingMetric, Examples, Options
from evaluate_metrics.formulas import cmi_distance
from evaluate_metrics.tagging import TagReader, tag_pairs


class CmKs(CodeMixingMetric):
    """CM KS: the Kolmogorov-Smirnov distance between the CMI of generated and of real texts."""

    def _score(self, examples: Examples, reader: TagReader, options: Options) -> tuple[dict, dict]:
        """
        Args:
            predictions: The generated texts.
            references: A text, or a list of texts, for each prediction.
            authors: The author of each pair. With them, the distance is between the authors' mean CMI.
        Returns:
            cm_ks, from 0 (alike) to 1, and signature.
        """
        distance = cmi_distance(
            *tag_pairs(reader, examples.predictions, examples.references), examples.authors
        )
        return {"cm_ks": distance}, {"unit": "text" if examples.authors is None else "author"}
