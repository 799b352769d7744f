"""Train and score HIT's heads."""

from paradox_hit.moved import names_from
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
__getattr__ = names_from("reports.analysis", "analyze_hit", "explain_hit")
