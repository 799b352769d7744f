"""Train PARADOX on a corpus of authors' texts."""

from dataclasses import asdict
from functools import partial
from typing import Any

from datasets import DatasetDict
from transformers import set_seed

from evaluate_metrics import LanguageTagger
from modeling_paradox import ParadoxForConditionalGeneration, train_tokenizer
from paradox_hit.corpora import Cleaner
from paradox_hit.errors import InputError
from paradox_hit.tasks.generation.arguments import ParadoxArguments
from paradox_hit.tasks.generation.card import write_card
from paradox_hit.tasks.generation.corpus import load_training_corpus, pretraining_rows, training_rows
from paradox_hit.tasks.generation.examples import Collator, Example, cut_targets, encode
from paradox_hit.tasks.generation.likelihood import likelihood
from paradox_hit.tasks.generation.mixing import measure_mixing
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.checkpoints import refuse_to_overwrite


def train_paradox(args: ParadoxArguments, training: TrainingArguments) -> tuple[Any, Any, TrainingResult]:
    """The model and its tokenizer are returned, and saved to `training.output_dir`."""
    refuse_to_overwrite(training)
    task = paradox_task(args, training, load_training_corpus(args, args.config().history_size))
    return task.model, task.tokenizer, train(task, training)


def paradox_task(args: ParadoxArguments, training: TrainingArguments, corpus: DatasetDict) -> Task:
    config = args.config()
    rows, further = training_rows(corpus), pretraining_rows(args, corpus)
    tokenizer = train_tokenizer(rows["text"][:], config.vocab_size)
    config.vocab_size = len(tokenizer)
    config.persona2id = {name: id for id, name in enumerate(dict.fromkeys(corpus["train"]["author"][:]), start=1)}
    config.num_personas = len(config.persona2id) + 1
    config.cleaning = [step for step, is_on in asdict(Cleaner.without(args.keep)).items() if is_on]

    examples = [*encode(rows, tokenizer, config), *encode(further, tokenizer, config)]
    examples = cut_targets(examples, config.max_position_embeddings)
    if args.steered_language:
        examples = _with_mixing(examples, [*rows["text"][:], *further["text"][:]], args.steered_language, args.tagger)

    set_seed(training.seed)
    model = ParadoxForConditionalGeneration(config)
    model.generation_config.max_length = config.max_position_embeddings + 1
    validation = corpus["validation"]
    return Task(
        model,
        tokenizer,
        examples,
        lengths=[len(example.target) for example in examples],
        collate=Collator(config, args.persona_dropout, args.history_dropout),
        validate=partial(likelihood, examples=encode(validation, tokenizer, config), texts=validation["text"][:]),
        metric="bits_per_character",
        greater_is_better=False,
        card=partial(write_card, model, args, training),
        epochs_of=[None] * len(rows) + [args.pretraining_epochs] * len(further),
    )


def _with_mixing(examples: list[Example], texts: list[str], language: str, tagger: str | None) -> list[Example]:
    measured = measure_mixing(texts, LanguageTagger(tagger), language)
    if not any(share > 0 for share, *_ in measured):
        raise InputError(f"The tagger found no word of {language!r} in the corpus. Give one of its labels.")
    return [example._replace(mixing=mixing) for example, mixing in zip(examples, measured, strict=True)]
