"""The one training loop. Tasks differ by their collator and their metric."""

from paradox_hit.training.arguments import TrainingArguments
from paradox_hit.training.loop import train
from paradox_hit.training.task import Task, TrainingResult

__all__ = ["Task", "TrainingArguments", "TrainingResult", "train"]
