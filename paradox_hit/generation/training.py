"""Train PARADOX on a corpus of authors' texts, from new weights or a checkpoint's, and write its card."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch
from datasets import DatasetDict
from transformers import AutoModelForSeq2SeqLM, PreTrainedTokenizerFast, set_seed

from evaluate_metrics import LanguageTagger
from modeling_paradox import UNKNOWN_PERSONA, ParadoxConfig, ParadoxForConditionalGeneration, train_tokenizer
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora import NAMED_SETS, Cleaner
from paradox_hit.errors import InputError
from paradox_hit.generation.arguments import ParadoxArguments, parse_arguments
from paradox_hit.generation.corpus import load_training_corpus, pretraining_rows, training_rows
from paradox_hit.generation.examples import (
    SIMPLE_FLUENCY,
    Example,
    TrainingCollator,
    bucket_keys,
    cut_targets,
    encode,
    is_simple,
    measure_mixing,
    record_habits,
)
from paradox_hit.generation.likelihood import likelihood
from paradox_hit.generation.loading import load_hashes, save_hashes, text_hash
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.cards import credit, metadata
from paradox_hit.training.checkpoints import reading_rules_of, refuse_to_overwrite


def train_paradox(
    args: ParadoxArguments, training: TrainingArguments
) -> tuple[ParadoxForConditionalGeneration, PreTrainedTokenizerFast, TrainingResult]:
    """The model and its tokenizer are returned, and saved to `training.output_dir`."""
    refuse_to_overwrite(training)
    with reading_rules_of(training):
        task = paradox_task(args, training, load_training_corpus(args, args.config().history_size))
        return task.model, task.tokenizer, train(task, training)


def paradox_task(args: ParadoxArguments, training: TrainingArguments, corpus: DatasetDict) -> Task:
    config = args.config()
    config.cleaning = [step for step, is_on in asdict(Cleaner.without(args.keep)).items() if is_on]
    if args.data in NAMED_SETS:
        config.languages = list(NAMED_SETS[args.data].languages)
    rows, further, validation = training_rows(corpus), pretraining_rows(args, corpus), corpus["validation"]
    set_seed(training.seed)
    model, tokenizer = starting_point(
        config, args.model_name_or_path, rows["text"][:], corpus["train"]["author"][:]
    )

    texts = [*rows["text"][:], *further["text"][:]]
    examples = [*encode(rows, tokenizer, config), *encode(further, tokenizer, config)]
    examples = cut_targets(examples, config.max_position_embeddings)
    held_out = encode(validation, tokenizer, config)
    if config.steered_language:
        tagger = LanguageTagger(args.tagger)
        examples = _with_mixing(examples, texts, config.steered_language, tagger)
        record_habits(model, examples)
        config.languages = sorted(tagger.known_languages or ()) or None
    if config.registers or args.register:
        examples = _with_register(examples, texts, config, args.register)
        held_out = [example._replace(register=examples[0].register) for example in held_out]
    inherited = load_hashes(args.model_name_or_path) if args.model_name_or_path else set()
    uses_released_tagger = config.steered_language and args.tagger is None
    return Task(
        model,
        tokenizer,
        examples,
        lengths=bucket_keys(examples),
        label_counts=[len(example.target) for example in examples],
        epochs_of=[None] * len(rows) + [args.pretraining_epochs] * len(further),
        collate=TrainingCollator(config, tokenizer, args),
        validate=partial(likelihood, examples=held_out, texts=validation["text"][:]),
        metric="bits_per_character",
        greater_is_better=False,
        card=partial(write_card, model, args, training),
        save_more=partial(save_hashes, inherited.union(map(text_hash, texts))),
        unmeasured=[example._replace(mixing=None) for example in examples] if uses_released_tagger else None,
    )


def _with_register(
    examples: list[Example], texts: list[str], config: ParadoxConfig, name: str | None
) -> list[Example]:
    register = config.register_id(name)
    # From now on that register is written as the user's own texts are, and with their authors in full.
    name = (config.registers or [])[register]
    config.fluency = {**config.register_fluencies(), name: SIMPLE_FLUENCY}
    (config.persona_gain or {}).pop(name, None)
    return [
        example._replace(register=register, fluency=SIMPLE_FLUENCY * is_simple(text, example.target))
        for example, text in zip(examples, texts, strict=True)
    ]


def _with_mixing(
    examples: list[Example], texts: list[str], language: str, tagger: LanguageTagger
) -> list[Example]:
    measured = measure_mixing(texts, tagger, language)
    if not any(share > 0 for share, *_ in measured):
        raise InputError(f"The tagger found no word of {language!r} in the corpus. Give one of its labels.")
    return [example._replace(mixing=mixing) for example, mixing in zip(examples, measured, strict=True)]


_PERSONAS = "encoder.embed_personas.weight"
_HABITS = "encoder.embed_mixing.habits"


def starting_point(
    config: ParadoxConfig, checkpoint: str | None, texts: Sequence[str], authors: Iterable[str]
) -> tuple[ParadoxForConditionalGeneration, PreTrainedTokenizerFast]:
    """Completes `config`. A checkpoint keeps its tokenizer and personas, and gains the new authors."""
    if checkpoint:
        base, tokenizer = load_checkpoint(checkpoint, "paradox", AutoModelForSeq2SeqLM)
    else:
        base, tokenizer = None, train_tokenizer(texts, config.vocab_size)
        config.vocab_size = len(tokenizer)
    for author in authors:
        (config.persona_spellings or {}).pop(author, None)  # these texts may spell otherwise
        if author not in config.persona2id:
            config.persona2id[author] = config.num_personas
            config.num_personas += 1
    model = ParadoxForConditionalGeneration(config)
    # Without top_k=0, transformers would sample from the 50 likeliest tokens alone.
    model.generation_config.update(max_length=config.max_position_embeddings + 1, do_sample=True, top_k=0)
    if base is not None:
        _take_weights(model, base)
        model.generation_config = base.generation_config
        model.generation_config.max_length = config.max_position_embeddings + 1
    return model, tokenizer


def _take_weights(model: ParadoxForConditionalGeneration, base: ParadoxForConditionalGeneration) -> None:
    """Parts that the config has switched on start anew; parts that it has switched off are left out."""
    own, weights = model.state_dict(), base.state_dict()
    for name in {_PERSONAS, _HABITS} & own.keys() & weights.keys():
        known = weights[name]
        newcomers = known[UNKNOWN_PERSONA].expand(len(own[name]) - len(known), -1)
        weights[name] = torch.cat([known, newcomers])
    for name in own.keys() & weights.keys():
        if own[name].shape != weights[name].shape:
            raise InputError(f"config_overrides change the shape of {name}. A checkpoint's sizes must stay.")
    model.load_state_dict(weights, strict=False)


_CARD = """---
{metadata}
---

# PARADOX

Writes code-mixed text the way a given author would.
It has {parameters:,} parameters and {personas:,} personas.

```python
from transformers import pipeline

write = pipeline("persona-generation", "<this folder>", trust_remote_code=True)
write(persona={persona!r})
```

## Data

{data}

## Training

```
accelerate launch examples/train_paradox.py {flags}
```

The weights are those of update {result.best_step:,} of {result.steps:,}. On the validation split they score
{result.validation[bits_per_character]:.3f} bits per character, and a perplexity of
{result.validation[perplexity]:.1f}.

## Limits

It can repeat its training texts, offensive ones too. Do not use it to pass for a real person.
"""


def write_card(
    model: ParadoxForConditionalGeneration,
    args: ParadoxArguments,
    training: TrainingArguments,
    result: TrainingResult,
) -> str:
    corpus = credit(args.data) if args.data else "A small model-written sample corpus."
    tags = ["code-mixing", "paradox"]
    return _CARD.format(
        metadata=metadata("PARADOX", "text-generation", args.data or "sample", result.validation, tags=tags),
        parameters=model.num_parameters(),
        personas=len(model.config.persona2id),
        persona=next(iter(model.config.persona2id), None),
        data="\n".join(f"- {line}" for line in (corpus, *map(credit, args.pretraining_data))),
        flags=shlex.join(_flags(args, training)),
        result=result,
    )


def _flags(args: ParadoxArguments, training: TrainingArguments) -> Iterator[str]:
    """What differs from the defaults. Paths keep only their last part, since cards are published."""
    basics = ["--data", Path(args.data).name] if args.data else []
    basics += ["--preset", args.preset] if args.preset else []
    yield from basics
    default_args, default_training = parse_arguments(basics)
    defaults = asdict(default_args) | asdict(default_training)
    for name, value in (asdict(args) | asdict(training)).items():
        if value != defaults[name] and name not in ("data", "output_dir", "overwrite_output_dir", "device"):
            yield f"--{name}"
            is_path = name in ("pretraining_data", "tagger", "model_name_or_path")
            for part in map(str, value if isinstance(value, list) else [value]):
                yield Path(part).name if is_path else part
