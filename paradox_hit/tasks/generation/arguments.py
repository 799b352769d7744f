"""The settings that are particular to training PARADOX. Each field is also a flag."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from transformers import HfArgumentParser

from modeling_paradox import ParadoxConfig
from paradox_hit.commands.options import parse_columns
from paradox_hit.errors import InputError
from paradox_hit.training.arguments import TrainingArguments, flag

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
_SAMPLE_TRAINING = {"per_device_train_batch_size": 16, "num_train_epochs": 40, "patience": 40, "eval_steps": 100}


@dataclass
class ParadoxArguments:
    data: str | None = flag(None, "a file of author, text and optional time, or a named set such as persona-twitter")
    columns: list[str] = flag([], "the file's own names for its columns, as in text=Tweet author=User")
    keep: list[str] = flag([], "cleaning steps to skip: html urls mentions hashtags emoji digits lowercase")
    preset: str | None = flag(None, "the model's size; by default small, or tiny without --data", choices=list(ParadoxConfig.presets))
    config_overrides: list[str] = flag([], "fields of ParadoxConfig, as in d_model=128 use_alignment=false")
    persona_dropout: float = flag(0.15, "the share of texts that train the unknown persona in place of their own")
    history_dropout: float = flag(0.1, "the share of texts that are trained without their history")
    steered_language: str | None = flag(None, "learn to write a requested share of this language, such as hi")
    tagger: str | None = flag(None, "the language tagger for steering; by default the shipped Hinglish one")
    pretraining_data: list[str] = flag([], "files or named sets of further text, for the unknown persona")
    pretraining_epochs: int = flag(2, "in how many of the first epochs that text takes part")

    def __post_init__(self) -> None:
        self.preset = self.preset or ("small" if self.data else "tiny")
        for name in ("persona_dropout", "history_dropout"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise InputError(f"{name} is {value}, but must lie between 0 and 1.")

    @property
    def renamed_columns(self) -> dict[str, str]:
        return parse_columns(self.columns)

    def config(self) -> ParadoxConfig:
        defaults = ParadoxConfig()
        known = {field.name for field in fields(defaults)}
        overrides: dict[str, Any] = {}
        for setting in self.config_overrides:
            name, _, text = setting.partition("=")
            if name not in known or not text:
                raise InputError(f"{setting!r} does not set a field of ParadoxConfig. Write it as in d_model=128.")
            default = getattr(defaults, name)
            try:
                overrides[name] = value = text if isinstance(default, str) else json.loads(text.lower())
            except json.JSONDecodeError:
                raise InputError(f"{setting!r}: {name} takes a number, true, false or null.") from None
            if default is not None and not isinstance(value, (int, float) if isinstance(default, float) else type(default)):
                raise InputError(f"{setting!r}: {name} takes a value such as {json.dumps(default)}.")
        return ParadoxConfig.from_preset(str(self.preset), **overrides, steered_language=self.steered_language)


def parse_arguments(argv: Sequence[str] | None = None, **parser_options: Any) -> tuple[ParadoxArguments, TrainingArguments]:
    """Read the flags. The paper's preset and the sample corpus bring their own defaults for training."""
    parser = HfArgumentParser((ParadoxArguments, TrainingArguments), **parser_options)
    parser.set_defaults(output_dir="outputs/paradox")
    given = parser.parse_args(argv)
    parser.set_defaults(**(_PAPER_TRAINING if given.preset == "paper" else {} if given.data else _SAMPLE_TRAINING))
    paradox, training = parser.parse_args_into_dataclasses(argv, look_for_args_file=False)
    return paradox, training
