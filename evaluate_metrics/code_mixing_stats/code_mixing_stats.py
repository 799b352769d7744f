"""The `evaluate` module code_mixing_stats."""

from evaluate_metrics.base import CodeMixingMetric, Examples, Options
from evaluate_metrics.formulas import mixing_statistics, script_shares
from evaluate_metrics.tagging import LanguageTagger, TagReader


class CodeMixingStats(CodeMixingMetric):
    """How a corpus mixes its languages: in what shares, how often it switches, and in what rhythm."""

    needs_references = False

    def _score(self, examples: Examples, reader: TagReader, options: Options) -> tuple[dict, dict]:
        """
        Args:
            predictions: The texts.
        Returns:
            m_index, switch_point_fraction, burstiness, span_entropy, language_shares, script_shares (empty
            for ready tags) and signature.
        """
        texts = reader.annotate(examples.predictions) if isinstance(reader, LanguageTagger) else []
        tags = [text.tags for text in texts] or reader(examples.predictions)
        scripts = script_shares(word for text in texts for word, _ in text.words())
        return {**mixing_statistics(tags, len(reader.languages)), "script_shares": scripts}, {}
