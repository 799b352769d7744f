"""Train, score and analyse HIT's heads."""

from paradox_hit.tasks.hit.analysis import analyze_hit, explain_hit
from paradox_hit.tasks.hit.evaluation import evaluate_hit
from paradox_hit.tasks.hit.hit_arguments import HitArguments, parse_arguments
from paradox_hit.tasks.hit.training import hit_task, train_hit

__all__ = [
    "HitArguments",
    "analyze_hit",
    "evaluate_hit",
    "explain_hit",
    "hit_task",
    "parse_arguments",
    "train_hit",
]
