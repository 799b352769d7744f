"""Train PARADOX on a corpus of authors' texts."""

from dataclasses import asdict
from functools import partial
from typing import Any

from datasets import DatasetDict
from transformers import set_seed

from evaluate_metrics import LanguageTagger
from paradox_hit.corpora import Cleaner
from paradox_hit.errors import InputError
from paradox_hit.generation.arguments import ParadoxArguments
from paradox_hit.generation.card import write_card
from paradox_hit.generation.corpus import load_training_corpus, pretraining_rows, training_rows
from paradox_hit.generation.examples import Example, bucket_keys, cut_targets, encode
from paradox_hit.generation.likelihood import likelihood
from paradox_hit.generation.mixing import measure_mixing, record_habits
from paradox_hit.generation.noise import TrainingCollator
from paradox_hit.generation.starting_point import starting_point
from paradox_hit.generation.training_texts import load_hashes, save_hashes, text_hash
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.checkpoints import refuse_to_overwrite


def train_paradox(args: ParadoxArguments, training: TrainingArguments) -> tuple[Any, Any, TrainingResult]:
    """The model and its tokenizer are returned, and saved to `training.output_dir`."""
    refuse_to_overwrite(training)
    task = paradox_task(args, training, load_training_corpus(args, args.config().history_size))
    return task.model, task.tokenizer, train(task, training)


def paradox_task(args: ParadoxArguments, training: TrainingArguments, corpus: DatasetDict) -> Task:
    config = args.config()
    config.cleaning = [step for step, is_on in asdict(Cleaner.without(args.keep)).items() if is_on]
    rows, further, validation = training_rows(corpus), pretraining_rows(args, corpus), corpus["validation"]
    set_seed(training.seed)
    model, tokenizer = starting_point(
        config, args.model_name_or_path, rows["text"][:], corpus["train"]["author"][:]
    )

    texts = [*rows["text"][:], *further["text"][:]]
    examples = [*encode(rows, tokenizer, config), *encode(further, tokenizer, config)]
    examples = cut_targets(examples, config.max_position_embeddings)
    if config.steered_language:
        examples = _with_mixing(examples, texts, config.steered_language, args.tagger)
        record_habits(model, examples)
    inherited = load_hashes(args.model_name_or_path) if args.model_name_or_path else set()
    return Task(
        model,
        tokenizer,
        examples,
        lengths=bucket_keys(examples),
        label_counts=[len(example.target) for example in examples],
        epochs_of=[None] * len(rows) + [args.pretraining_epochs] * len(further),
        collate=TrainingCollator(config, tokenizer, args),
        validate=partial(
            likelihood, examples=encode(validation, tokenizer, config), texts=validation["text"][:]
        ),
        metric="bits_per_character",
        greater_is_better=False,
        card=partial(write_card, model, args, training),
        save_more=partial(save_hashes, inherited.union(map(text_hash, texts))),
    )


def _with_mixing(
    examples: list[Example], texts: list[str], language: str, tagger: str | None
) -> list[Example]:
    measured = measure_mixing(texts, LanguageTagger(tagger), language)
    if not any(share > 0 for share, *_ in measured):
        raise InputError(f"The tagger found no word of {language!r} in the corpus. Give one of its labels.")
    return [example._replace(mixing=mixing) for example, mixing in zip(examples, measured, strict=True)]
