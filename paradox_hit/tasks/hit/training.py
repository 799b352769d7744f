"""Train one of HIT's heads."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

from datasets import DatasetDict
from transformers import set_seed

from paradox_hit.commands.options import parse_columns
from paradox_hit.corpora import NAMED_SETS, load_task_data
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
    task = hit_task(args, training, data)
    if args.max_words:
        training = replace(training, num_train_epochs=_epochs(args.max_words, training, sum(task.lengths)))
    return task.model, task.tokenizer, train(task, training)


def hit_task(args: HitArguments, training: TrainingArguments, data: DatasetDict) -> Task:
    """`data` has train and validation rows, as `load_task_data` gives them."""
    kind = HEADS[str(args.task)]
    examples, validation = _examples(args, kind, data)
    set_seed(training.seed)
    model, head = starting_point(args, kind, examples, unfinished_settings(training))
    examples, validation = list(map(head.prepare, examples)), list(map(head.prepare, validation))
    head.check_labels(validation)
    metrics = head.metrics_for(validation)
    if (metric := args.metric or metrics[0]) not in metrics:
        raise InputError(f"{metric!r} cannot choose this task's weights. Choose from: {', '.join(metrics)}.")
    if head.fits_apart:
        head.fit_linear_part(model, examples, validation)
        examples = _with_fewer_repeats(examples)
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


def _examples(args: HitArguments, kind: type[Head], data: DatasetDict) -> tuple[list[Example], list[Example]]:
    """The training and validation examples of all sets. None trains on what another holds out."""
    sets = [data]
    for source in args.more_data:
        columns = None if source in NAMED_SETS else parse_columns(args.columns)
        sets.append(load_task_data(source, str(args.task), columns=columns))
    validation = [kind.read(row) for one in sets for row in one["validation"].to_list()]
    if not validation:
        raise InputError(f"{args.data}: no row fell to validation. Add more rows, or give --validation_data.")
    excluded = [words for source in args.exclude for words in held_out_texts(source)]
    examples = []
    for one in sets:
        own = list(map(kind.read, one["train"].to_list()))
        held_out = [
            *excluded,
            *(words for other in sets if other is not one for words in held_out_words(other)),
        ]
        examples += _without_held_out(own, HeldOut(held_out), kind) if held_out else own
    return examples, validation


def _with_fewer_repeats(examples: list[Example]) -> list[Example]:
    """Where most rows are repeats, they would crowd out the rest. So n copies become 1 + log n."""
    copies: dict[str, list[Example]] = {}
    for example in examples:
        copies.setdefault(repr((example.words, example.target)), []).append(example)
    if 2 * len(copies) > len(examples):
        return examples
    return [example for same in copies.values() for example in same[: len(same).bit_length()]]


def _epochs(max_words: int, training: TrainingArguments, words: int) -> int:
    if resumed := unfinished_settings(training):
        return resumed.get("num_train_epochs", training.num_train_epochs)
    return min(training.num_train_epochs, max(max_words // max(words, 1), 1))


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
