"""Train one of HIT's heads."""

import logging
from functools import partial
from typing import Any

from datasets import Dataset, DatasetDict, concatenate_datasets
from transformers import set_seed

from paradox_hit.commands.options import parse_columns
from paradox_hit.corpora import load_task_data
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.arguments import HitArguments
from paradox_hit.tasks.hit.card import write_card
from paradox_hit.tasks.hit.head import Example, Head
from paradox_hit.tasks.hit.heads import HEADS
from paradox_hit.tasks.hit.held_out import HeldOut, held_out_texts, held_out_words
from paradox_hit.tasks.hit.linear_part import choose_share
from paradox_hit.tasks.hit.starting_point import starting_point
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.checkpoints import refuse_to_overwrite, unfinished_settings

logger = logging.getLogger(__name__)


def train_hit(args: HitArguments, training: TrainingArguments) -> tuple[Any, Any, TrainingResult]:
    """The model and its tokenizer are returned, and saved to `training.output_dir`."""
    refuse_to_overwrite(training)
    columns = parse_columns(args.columns)
    data = load_task_data(str(args.data), str(args.task), columns=columns, validation=args.validation_data)
    if args.more_data:
        sets = [data, *(load_task_data(source, str(args.task)) for source in args.more_data)]
        data = DatasetDict({split: _joined([one[split] for one in sets]) for split in data})
    task = hit_task(args, training, data)
    return task.model, task.tokenizer, train(task, training)


def hit_task(args: HitArguments, training: TrainingArguments, data: DatasetDict) -> Task:
    """`data` has train and validation rows, as `load_task_data` gives them."""
    kind = HEADS[str(args.task)]
    examples, validation = (list(map(kind.read, data[split].to_list())) for split in ("train", "validation"))
    if not validation:
        raise InputError(f"{args.data}: no row fell to validation. Add more rows, or give --validation_data.")
    held_out = [words for source in args.exclude for words in held_out_texts(source)]
    if args.more_data:  # one set may train on what another holds out
        held_out += held_out_words(data)
    if held_out:
        examples = _without_held_out(examples, HeldOut(held_out), kind)
    set_seed(training.seed)
    model, head = starting_point(args, kind, examples, unfinished_settings(training))
    examples, validation = list(map(head.prepare, examples)), list(map(head.prepare, validation))
    head.check_labels(validation)
    metrics = head.metrics_for(validation)
    if (metric := args.metric or metrics[0]) not in metrics:
        raise InputError(f"{metric!r} cannot choose this task's weights. Choose from: {', '.join(metrics)}.")
    if head.fits_apart:
        head.fit_linear_part(model, examples, validation)
    validate = partial(head.score, examples=validation)
    is_share_free = head.fits_apart and not any(
        one.startswith("linear_share=") for one in args.config_overrides
    )
    return Task(
        model,
        head.tokenizer,
        examples,
        lengths=[len(example.words) for example in examples],
        collate=head.collate,
        validate=validate,
        metric=metric,
        greater_is_better=metric != "perplexity",
        card=partial(write_card, model, args),
        label_counts=list(map(head.label_count, examples)),
        adjust=partial(choose_share, validate, metric) if is_share_free else None,
    )


def _joined(parts: list[Dataset]) -> Dataset:
    shared = [name for name in parts[0].column_names if all(name in part.column_names for part in parts)]
    return concatenate_datasets([part.select_columns(shared) for part in parts if len(part)] or parts[:1])


def _without_held_out(examples: list[Example], held_out: HeldOut, kind: type[Head]) -> list[Example]:
    kept = [
        example
        for example in examples
        if example.words not in held_out
        and not (kind.writes_words and example.target and example.target in held_out)
    ]
    if not kept:
        raise InputError(
            f"All {len(examples)} training rows are held out elsewhere. Exclude less, or add data."
        )
    logger.warning(
        "Removed %d of %d training rows, as copies of held-out texts.",
        len(examples) - len(kept),
        len(examples),
    )
    return kept
