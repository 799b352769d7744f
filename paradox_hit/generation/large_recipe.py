"""The recipe of `paradox-hinglish-large`: first the language, from all the text, and then the personas."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from datasets import DatasetDict
from transformers import PreTrainedTokenizerFast, set_seed

from evaluate_metrics import LanguageTagger
from modeling_paradox import UNKNOWN_PERSONA, ParadoxConfig
from paradox_hit.corpora import Cleaner
from paradox_hit.corpora.named.running_text import TEXT_SOURCES
from paradox_hit.generation.arguments import ParadoxArguments
from paradox_hit.generation.examples import (
    SIMPLE_FLUENCY,
    Example,
    TrainingCollator,
    bucket_keys,
    cut_targets,
    encode,
    is_simple,
    measure_mixing,
)
from paradox_hit.generation.large_corpus import REGISTERS, Text
from paradox_hit.generation.likelihood import likelihood
from paradox_hit.generation.training import starting_point
from paradox_hit.training import Task, TrainingArguments, train

PRETRAINING = TrainingArguments(
    num_train_epochs=3,
    per_device_train_batch_size=56,
    gradient_accumulation_steps=5,
    learning_rate=3e-3,
    lr_scheduler_type="constant",
    warmup_ratio=0.02,
    weight_decay=0.2,
    average_decay=0.97,
    eval_steps=200,
    save_steps=100,
    mixed_precision="bf16",
)


def pretrain(authors: DatasetDict, texts: Sequence[Text], training: TrainingArguments) -> None:
    """Learn the language, the registers and steering. The personas' own tweets wait for the second stage."""
    config = ParadoxConfig.from_preset(
        "large",
        registers=REGISTERS,
        steered_language="hi",
        cleaning=list(asdict(Cleaner())),
        copy_from_history=False,
    )
    texts = [*texts, *(Text(text, "tweet", "persona-twitter") for text in authors["occasional"]["text"][:])]
    set_seed(training.seed)
    model, tokenizer = starting_point(
        config, None, [*(text.text for text in texts), *authors["train"]["text"][:]], []
    )
    examples = cut_targets(_encode_texts(texts, tokenizer, config), config.max_position_embeddings)
    validation = authors["validation"]
    unconditioned = [
        example._replace(history=[config.eos_token_id]) for example in encode(validation, tokenizer, config)
    ]
    task = Task(
        model,
        tokenizer,
        examples,
        lengths=bucket_keys(examples),
        label_counts=[len(example.target) for example in examples],
        collate=TrainingCollator(config, tokenizer, ParadoxArguments()),
        validate=partial(likelihood, examples=unconditioned, texts=validation["text"][:]),
        metric="bits_per_character",
        greater_is_better=False,
    )
    train(task, training)


def _encode_texts(
    texts: Sequence[Text], tokenizer: PreTrainedTokenizerFast, config: ParadoxConfig
) -> list[Example]:
    """Examples by nobody in particular, each with its register, its fluency and its measured mixing."""
    plain = [text.text for text in texts]
    mixings = measure_mixing(plain, LanguageTagger(), "hi")
    return [
        Example(
            UNKNOWN_PERSONA,
            [config.eos_token_id],
            ids,
            mixing,
            REGISTERS.index(text.register),
            _fluency(text, ids),
        )
        for text, ids, mixing in zip(texts, tokenizer(plain, verbose=False).input_ids, mixings, strict=True)
    ]


def _fluency(text: Text, ids: Sequence[int]) -> float:
    if text.has_gap or not is_simple(text.text, ids):
        return 0.0
    return 1.0 if text.source in TEXT_SOURCES and TEXT_SOURCES[text.source].is_edited else SIMPLE_FLUENCY
