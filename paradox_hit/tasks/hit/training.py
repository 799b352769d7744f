"""Train one of HIT's heads."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from datasets import DatasetDict
from transformers import set_seed

from paradox_hit.commands.options import parse_columns
from paradox_hit.corpora import load_task_data
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.arguments import HitArguments
from paradox_hit.tasks.hit.card import write_card
from paradox_hit.tasks.hit.head import Example, Head
from paradox_hit.tasks.hit.heads import HEADS
from paradox_hit.tasks.hit.held_out import HeldOut, held_out_texts
from paradox_hit.tasks.hit.starting_point import starting_point
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.checkpoints import refuse_to_overwrite

logger = logging.getLogger(__name__)


def train_hit(args: HitArguments, training: TrainingArguments) -> tuple[Any, Any, TrainingResult]:
    """The model and its tokenizer are returned, and saved to `training.output_dir`."""
    refuse_to_overwrite(training)
    columns = parse_columns(args.columns)
    data = load_task_data(str(args.data), str(args.task), columns=columns, validation=args.validation_data)
    task = hit_task(args, training, data)
    return task.model, task.tokenizer, train(task, training)


def hit_task(args: HitArguments, training: TrainingArguments, data: DatasetDict) -> Task:
    """`data` has train and validation rows, as `load_task_data` gives them."""
    kind = HEADS[str(args.task)]
    examples, validation = (list(map(kind.read, data[split].to_list())) for split in ("train", "validation"))
    if not validation:
        raise InputError(f"{args.data}: no row fell to validation. Add more rows, or give --validation_data.")
    examples = _without_held_out(examples, args.exclude, kind)
    set_seed(training.seed)
    model, head = starting_point(args, kind, examples)
    examples, validation = list(map(head.prepare, examples)), list(map(head.prepare, validation))
    head.check_labels(validation)
    metrics = head.metrics_for(validation)
    if (metric := args.metric or metrics[0]) not in metrics:
        raise InputError(f"{metric!r} cannot choose this task's weights. Choose from: {', '.join(metrics)}.")
    return Task(
        model,
        head.tokenizer,
        examples,
        lengths=[len(example.words) for example in examples],
        collate=head.collate,
        validate=partial(head.score, examples=validation),
        metric=metric,
        greater_is_better=metric != "perplexity",
        card=partial(write_card, model, args),
        label_counts=list(map(head.label_count, examples)),
    )


def _without_held_out(examples: list[Example], sources: Sequence[str], kind: type[Head]) -> list[Example]:
    if not sources:
        return examples
    held_out = HeldOut(words for source in sources for words in held_out_texts(source))
    kept = [
        example
        for example in examples
        if example.words not in held_out
        and not (kind.writes_words and example.target and example.target in held_out)
    ]
    if not kept:
        raise InputError(f"--exclude removed all {len(examples)} training rows. Exclude less, or add data.")
    logger.warning("--exclude removed %d of %d training rows.", len(examples) - len(kept), len(examples))
    return kept
