"""Train each system of the comparison on one budget, and get its bits and its texts for held-out rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from baselines.character_ngram import CharacterNgram
from baselines.chat_model import write_with_chat_model
from baselines.llama import llama_task
from datasets import DatasetDict
from transformers import set_seed

from paradox_hit.corpora import Cleaner
from paradox_hit.generation import load_generator, parse_arguments
from paradox_hit.generation.corpus import training_rows
from paradox_hit.generation.examples import encode
from paradox_hit.generation.likelihood import text_bits
from paradox_hit.generation.synthesis import generate_for
from paradox_hit.generation.training import paradox_task
from paradox_hit.training import train

BUDGET = (
    "--data persona-twitter --preset mini --num_train_epochs 3 --per_device_train_batch_size 48"
    " --learning_rate 0.006"
)
CHAT_SAMPLE = 100
_PAPER = "contextual_persona=randomized persona_in_decoder=false copy_from_history=false"
_ALL_OFF = "contextual_persona=none use_speaker_id=false use_alignment=false use_outer_attention=false"

Result = dict[str, Any]


def train_small_paradox(corpus: DatasetDict, folder: Path, overrides: str = "", seed: int = 0) -> Any:
    if not (folder / "config.json").exists():
        flags = [*BUDGET.split(), "--output_dir", str(folder), "--seed", str(seed)]
        args, training = parse_arguments(flags)
        args.config_overrides = overrides.split()
        train(paradox_task(args, training, corpus), training)
    return load_generator(str(folder))


def _paradox(corpus: DatasetDict, folder: Path, overrides: str, seed: int = 0) -> Result:
    generator, test = train_small_paradox(corpus, folder, overrides, seed), corpus["test"]
    examples = encode(test, generator.tokenizer, generator.model.config)
    set_seed(0)
    return {
        "parameters": generator.model.num_parameters(),
        "bits": text_bits(generator.model, examples).tolist(),
        "validation_bits": text_bits(
            generator.model, encode(corpus["validation"], generator.tokenizer, generator.model.config)
        ).tolist(),
        "tokens": sum(len(example.target) for example in examples),
        "texts": generate_for(
            generator, test, seeded=True, complete_word=True, allow_abusive=True
        ),  # as the others
    }


def _llama(corpus: DatasetDict, folder: Path) -> Result:
    args, training = parse_arguments([*BUDGET.split(), "--output_dir", str(folder)])
    training.overwrite_output_dir = (folder / "config.json").exists()  # the authors' embedding is not saved
    task = paradox_task(args, training, corpus)
    validation, test = (
        encode(corpus[split], task.tokenizer, task.model.config) for split in ("validation", "test")
    )
    task = llama_task(task, validation, args.persona_dropout)
    train(task, training)
    seeds = [task.tokenizer(text.split()[0]).input_ids[:-1][:64] for text in corpus["test"]["text"]]
    set_seed(0)
    written = task.model.write([example.persona for example in test], seeds)
    return {
        "parameters": sum(weight.numel() for weight in task.model.parameters()),
        "bits": task.model.bits(test).tolist(),
        "validation_bits": task.model.bits(validation).tolist(),
        "tokens": sum(len(example.target) for example in test),
        "texts": task.tokenizer.batch_decode(written, skip_special_tokens=True),
    }


def _ngram(corpus: DatasetDict, folder: Path) -> Result:
    model, random = CharacterNgram(training_rows(corpus)["text"]), Random(0)
    return {
        "bits": [model.bits(text) for text in corpus["test"]["text"]],
        "validation_bits": [model.bits(text) for text in corpus["validation"]["text"]],
        "texts": [model.write(text.split()[0], random) for text in corpus["test"]["text"]],
    }


def _chat(corpus: DatasetDict, folder: Path, one_example: bool) -> Result:
    rows = Random(0).sample(range(len(corpus["test"])), CHAT_SAMPLE)
    set_seed(0)
    texts = write_with_chat_model(corpus["test"].select(rows).to_list(), one_example)
    return {"rows": rows, "texts": list(map(Cleaner(), texts))}


def _paper_with(changes: str = "", seed: int = 0) -> Callable[[DatasetDict, Path], Result]:
    return partial(_paradox, overrides=f"{_PAPER} {changes}", seed=seed)


SYSTEMS: dict[str, Callable[[DatasetDict, Path], Result]] = {
    "full": _paper_with(),
    "full-sampled-gradient": _paper_with("alignment_gradient_share=0.25"),
    "full-second-seed": _paper_with(seed=1),
    "no-contextual-persona": _paper_with("contextual_persona=none"),
    "no-speaker-id": _paper_with("use_speaker_id=false"),
    "no-alignment": _paper_with("use_alignment=false"),
    "no-fame": _paper_with("use_outer_attention=false"),
    "linear-persona": _paper_with("contextual_persona=linear"),
    "transformer": _paper_with(_ALL_OFF),
    "with-our-additions": partial(_paradox, overrides=""),
    "no-dropout": _paper_with("dropout=0.0"),
    "no-dropout-deeper": _paper_with("dropout=0.0 decoder_layers=3 use_alignment=false"),
    "llama": _llama,
    "character-8-gram": _ngram,
    "smollm2-zero-examples": partial(_chat, one_example=False),
    "smollm2-one-example": partial(_chat, one_example=True),
}
