"""Train one of HIT's heads, and write its model card."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from datasets import DatasetDict
from transformers import PreTrainedModel, set_seed

from modeling_hit import HitTokenizer
from modeling_hit.released import SHIPPED_BASE
from modeling_hit.words import split_words
from paradox_hit.corpora import NAMED_SETS, HeldOut, load_task_data, parse_columns
from paradox_hit.errors import InputError
from paradox_hit.notices import ZERO_SHOT_NOTICE
from paradox_hit.tasks.hit.classification import SHARES, Blend, TextClassification, choose_share
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.hit_arguments import TASKS, HitArguments
from paradox_hit.tasks.hit.model_setup import HEADS, initial_model
from paradox_hit.tasks.hit.starts import open_start
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.cards import credit, metadata, score_table
from paradox_hit.training.checkpoints import (
    reading_rules_of,
    refuse_to_overwrite,
    unfinished_settings,
    unfinished_start,
)

logger = logging.getLogger(__name__)

_FEWEST_ROWS_TO_CHOOSE = 100  # of validation


def train_hit(
    args: HitArguments, training: TrainingArguments
) -> tuple[PreTrainedModel, HitTokenizer, TrainingResult]:
    """The model and its tokenizer are returned, and saved to `training.output_dir`."""
    refuse_to_overwrite(training)
    columns = parse_columns(args.columns)
    # An unfinished run that kept no start began with random weights.
    if args.starts_from_base and (unfinished_start(training) or not unfinished_settings(training)):
        args = replace(args, model_name_or_path=SHIPPED_BASE)
    if args.task == "zero-shot-classification":
        logger.warning(ZERO_SHOT_NOTICE)
    with reading_rules_of(training):
        data = load_task_data(
            str(args.data), str(args.task), columns=columns, validation=args.validation_data
        )
        task = hit_task(args, training, data)
        if args.max_words:
            epochs = _epochs(args.max_words, training, sum(task.lengths))
            training = replace(training, num_train_epochs=epochs)
        return task.model, cast(HitTokenizer, task.tokenizer), train(task, training)


def hit_task(args: HitArguments, training: TrainingArguments, data: DatasetDict) -> Task:
    """`data` has train and validation rows, as `load_task_data` gives them."""
    head_class = HEADS[str(args.task)]
    examples, validation = _examples(args, head_class, data)
    set_seed(training.seed)
    resumed, start = unfinished_settings(training), None
    if args.model_name_or_path:
        start = open_start(args.model_name_or_path, resumed is not None, unfinished_start(training))
    model, head = initial_model(args, head_class, examples, resumed, start)
    examples, validation = list(map(head.prepare, examples)), list(map(head.prepare, validation))
    validation = head.with_model_labels(validation)
    metrics = head.metrics_for(validation)
    if (metric := args.metric or metrics[0]) not in metrics:
        raise InputError(f"{metric!r} cannot choose this task's weights. Choose from: {', '.join(metrics)}.")
    baseline = None
    if head.fits_linear_apart:
        baseline = head.fit_linear_part(model, examples, validation)
        examples = _with_fewer_repeats(examples)
        if start and not resumed:
            head.fit_last_layer(model, examples)
    elif start and args.tfidf_features and len(head.labels_of(examples)) > 1:
        baseline = _new_svm_scores(args, examples, validation)
    validate = partial(head.score, examples=validation)
    # On so few rows a choice is mostly luck, and a trained encoder does well enough without one.
    can_choose = not start or len(validation) >= _FEWEST_ROWS_TO_CHOOSE
    shares: Sequence[float] = SHARES if can_choose else [head.usual_share]
    if any(one.startswith("linear_share=") for one in args.config_overrides):
        shares = [model.config.linear_share]

    def finish(model: PreTrainedModel) -> Scores | None:
        scores = None
        if head.fits_linear_apart and start and isinstance(head, TextClassification):
            bonuses = (1, 0.5, 0) if can_choose else [1 if metric == "macro_f1" else 0]
            blends = (Blend(share, bonus) for bonus in bonuses for share in shares)
            scores = head.choose_blend(model, examples, validation, metric, blends)
        elif head.fits_linear_apart:
            scores = choose_share(validate, metric, model, shares)
        head.calibrate(model, validation)
        return scores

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
        adjust=finish,
        keeps_last=head.fits_linear_apart and not can_choose,
        baseline=baseline,
        start=start.record if start else None,
    )


def _new_svm_scores(args: HitArguments, examples: list[Example], validation: list[Example]) -> Scores | None:
    """A head that is kept fits no SVM, so a new model lends its own."""
    plain = HitArguments(args.task, args.data, tfidf_features=args.tfidf_features)
    model, head = initial_model(plain, HEADS[str(args.task)], examples)
    return head.fit_linear_part(model, list(map(head.prepare, examples)), list(map(head.prepare, validation)))


def _examples(
    args: HitArguments, head_class: type[Head], data: DatasetDict
) -> tuple[list[Example], list[Example]]:
    """The training and validation examples of all sets, without training on any set's held-out texts."""
    sets = [data]
    for source in args.more_data:
        columns = None if source in NAMED_SETS else parse_columns(args.columns)
        sets.append(load_task_data(source, str(args.task), columns=columns))
    validation = [head_class.read(row) for one in sets for row in one["validation"].to_list()]
    if not validation:
        raise InputError(f"{args.data}: no row fell to validation. Add more rows, or give --validation_data.")
    excluded = [words for source in args.exclude for words in held_out_texts(source)]
    examples = []
    for one in sets:
        own = list(map(head_class.read, one["train"].to_list()))
        held_out = [
            *excluded,
            *(words for other in sets if other is not one for words in held_out_words(other)),
        ]
        examples += _without_held_out(own, HeldOut(held_out), head_class) if held_out else own
    return examples, validation


def held_out_texts(source: str) -> Iterator[list[str]]:
    """The words of each validation and test text of a named set or a file."""
    named = NAMED_SETS.get(source)
    return held_out_words(
        load_task_data(source, named.task if named and named.task in TASKS else "fill-mask")
    )


def held_out_words(data: DatasetDict) -> Iterator[list[str]]:
    for split in data.keys() - {"train"}:
        for column in {"text", "source", "target", "tokens"} & {*data[split].column_names}:
            texts = {text if isinstance(text, str) else " ".join(text) for text in data[split][column][:]}
            yield from map(split_words, texts)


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


def _without_held_out(examples: list[Example], held_out: HeldOut, head_class: type[Head]) -> list[Example]:
    kept = [
        example
        for example in examples
        if example.words not in held_out
        and not (head_class.predicts_words and example.target and example.target in held_out)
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


_CARD = """---
{metadata}
---

# HIT for {task}

A hierarchical transformer for code-mixed text, with {parameters:,} parameters.

```python
{usage}
```
{notice}
## Training

- {data}
- {start}

The weights are those of update {result.best_step:,} of {result.steps:,}. `training.json` has the settings.
To fine-tune them with the stock `Trainer`, set its learning rate to 1e-3.

{scores}
{averaging}"""
_PIPELINE = """from transformers import pipeline

pipeline("{task}", "<this folder>", trust_remote_code=True)("kal ka match {word} tha")"""
_GENERATE = """from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("<this folder>", trust_remote_code=True)
model = AutoModelForSeq2SeqLM.from_pretrained("<this folder>", trust_remote_code=True)
written = model.generate(**tokenizer(["a text"], return_tensors="pt"))
tokenizer.decode_with_sources(written, ["a text"])"""
_ZERO_SHOT = """from transformers import pipeline

classify = pipeline("zero-shot-classification", "<this folder>", trust_remote_code=True)
classify("kal ka match zabardast tha", candidate_labels=["positive", "negative"])"""
_AVERAGING = "\nMacro and weighted scores are means over the labels that the validation rows have.\n"
_USAGE = {"seq2seq": _GENERATE, "zero-shot-classification": _ZERO_SHOT}


def write_card(model: PreTrainedModel, args: HitArguments, result: TrainingResult) -> str:
    start = "From random weights."
    if args.model_name_or_path:
        encoder = "frozen" if args.freeze_encoder else "fine-tuned"
        start = f"From `{Path(args.model_name_or_path).name}`, with its encoder {encoder}."
    word = "[MASK]" if args.task == "fill-mask" else "zabardast"
    fields = {"pipeline_tag": None if args.task == "seq2seq" else args.task, "tags": ["code-mixing", "hit"]}
    return _CARD.format(
        metadata=metadata("HIT", str(args.task), str(args.data), result.validation, **fields),
        task=args.task,
        parameters=model.num_parameters(),
        usage=_USAGE.get(str(args.task)) or _PIPELINE.format(task=args.task, word=word),
        notice=f"\n{ZERO_SHOT_NOTICE}\n" if args.task == "zero-shot-classification" else "",
        data="\n- ".join(map(credit, [str(args.data), *args.more_data])),
        start=start,
        result=result,
        scores=score_table(result.validation, result.baseline),
        averaging=_AVERAGING if "macro_f1" in result.validation else "",
    )
