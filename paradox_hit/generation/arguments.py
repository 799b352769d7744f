"""The settings that are particular to training PARADOX. Each field is also a flag."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from transformers import HfArgumentParser

from modeling_paradox import ParadoxConfig
from paradox_hit.checkpoints import load_config
from paradox_hit.corpora import parse_columns
from paradox_hit.errors import InputError
from paradox_hit.training.arguments import TrainingArguments, flag, parse_overrides

_PAPER_TRAINING = {
    "optim": "adamw",
    "learning_rate": 4e-4,
    "lr_scheduler_type": "constant",
    "warmup_ratio": 0.0,
    "weight_decay": 0.0,
    "per_device_train_batch_size": 4,
    "num_train_epochs": 50,
    "patience": 10,
}
# Gentle enough to keep the language that a large checkpoint has learned.
_FINE_TUNING = {"learning_rate": 5e-4, "num_train_epochs": 3}
_SAMPLE_TRAINING = {
    "per_device_train_batch_size": 16,
    "num_train_epochs": 50,
    "eval_steps": 50,
    "learning_rate": 1e-2,
}


@dataclass
class ParadoxArguments:
    data: str | None = flag(None, "a file of author, text and optional time, or a named set")
    columns: list[str] = flag([], "the file's own names for its columns, as in text=Tweet author=User")
    keep: list[str] = flag([], "cleaning steps to skip: html urls mentions hashtags emoji digits lowercase")
    preset: str | None = flag(
        None,
        "the model's size; by default small, or tiny without --data",
        choices=list(ParadoxConfig.presets),
    )
    model_name_or_path: str | None = flag(None, "a PARADOX checkpoint to go on from, in place of a preset")
    config_overrides: list[str] = flag([], "fields of ParadoxConfig, as in d_model=128 use_alignment=false")
    persona_dropout: float = flag(0.15, "the share of texts that train the unknown persona, not their own")
    history_dropout: float = flag(0.1, "the share of texts that are trained without their history")
    bpe_dropout: float = flag(
        0.0, "the share of a text's tokens that are trained as the two they were merged from"
    )
    token_dropout: float = flag(0.0, "the share of the decoder's input tokens that are hidden from it")
    steered_language: str | None = flag(None, "learn to write a requested share of this language, such as hi")
    tagger: str | None = flag(None, "the language tagger for steering; by default the shipped Hinglish one")
    pretraining_data: list[str] = flag([], "files or named sets of further text, for the unknown persona")
    pretraining_epochs: int | None = flag(
        None, "in how many first epochs that text takes part; by default all"
    )
    register: str | None = flag(None, "what kind of text the data is, for a checkpoint with registers")

    def __post_init__(self) -> None:
        if self.preset and self.model_name_or_path:
            raise InputError(
                "A checkpoint has its own size. Give --preset or --model_name_or_path, not both."
            )
        for name in ("persona_dropout", "history_dropout", "bpe_dropout", "token_dropout"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise InputError(f"{name} is {value}, but must lie between 0 and 1.")
        if (self.pretraining_epochs or 0) < 0:
            raise InputError(f"pretraining_epochs is {self.pretraining_epochs}, but must be 0 or more.")

    @property
    def renamed_columns(self) -> dict[str, str]:
        return parse_columns(self.columns)

    def config(self) -> ParadoxConfig:
        overrides = parse_overrides(self.config_overrides, ParadoxConfig)
        if self.steered_language:
            overrides["steered_language"] = self.steered_language
        if not self.model_name_or_path:
            return ParadoxConfig.from_preset(self.preset or ("small" if self.data else "tiny"), **overrides)
        config = load_config(self.model_name_or_path, "paradox")
        config.update(overrides)
        config.check()
        return config


def parse_arguments(
    argv: Sequence[str] | None = None, **parser_options: Any
) -> tuple[ParadoxArguments, TrainingArguments]:
    """Read the flags. The paper's preset and the sample corpus bring their own defaults for training."""
    parser = HfArgumentParser((ParadoxArguments, TrainingArguments), **parser_options)
    parser.set_defaults(output_dir="outputs/paradox")
    given = parser.parse_args(argv)
    if given.preset == "paper":
        parser.set_defaults(**_PAPER_TRAINING)
    elif given.model_name_or_path and load_config(given.model_name_or_path, "paradox").registers:
        parser.set_defaults(**_FINE_TUNING)
    elif not given.data:
        parser.set_defaults(**_SAMPLE_TRAINING)
    paradox, training = parser.parse_args_into_dataclasses(argv, look_for_args_file=False)
    return paradox, training
