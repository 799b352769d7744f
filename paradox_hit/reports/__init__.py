"""Reports on a corpus or on a system's outputs, as text, JSON or one HTML page."""

from paradox_hit.reports.comparison import cm_scores
from paradox_hit.reports.corpus import corpus_report
from paradox_hit.reports.generation import generation_report
from paradox_hit.reports.report import Report, emit

__all__ = ["Report", "cm_scores", "corpus_report", "emit", "generation_report"]
