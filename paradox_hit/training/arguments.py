"""The settings of a training run, each of which is also a flag, and `--config_overrides`."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from transformers import PreTrainedConfig

from paradox_hit.errors import InputError

_LARGEST_SETTING = 100_000_000  # no size of a model comes near it


def flag(default: Any, help: str, **metadata: Any) -> Any:
    """A dataclass field that `HfArgumentParser` turns into a flag."""
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata={"help": help, **metadata})
    return field(default=default, metadata={"help": help, **metadata})


@dataclass
class TrainingArguments:
    output_dir: str = flag("outputs/model", "where the model goes; an unfinished run there is resumed")
    overwrite_output_dir: bool = flag(False, "start anew, and replace a finished model in output_dir")
    num_train_epochs: int = flag(10, "passes over the training data")
    max_steps: int | None = flag(None, "updates to make, in place of num_train_epochs")
    per_device_train_batch_size: int = flag(32, "examples per forward pass on each device, on average")
    gradient_accumulation_steps: int = flag(1, "forward passes per update")
    optim: str = flag(
        "muon", "muon takes the hidden matrices and leaves the rest to AdamW", choices=["muon", "adamw"]
    )
    learning_rate: float = flag(3e-3, "the peak rate; Muon's updates are scaled to the size of AdamW's")
    lr_scheduler_type: str = flag("linear", "the rate after warm-up", choices=["linear", "constant"])
    warmup_ratio: float = flag(0.03, "the share of updates in which the rate rises")
    weight_decay: float = flag(0.1, "for matrices and embeddings")
    adam_beta2: float = flag(0.98, "the decay of AdamW's second moment")
    max_grad_norm: float = flag(1.0, "gradients are clipped to this norm")
    average_decay: float = flag(
        0.0, "validate and keep a moving average of the weights, such as 0.99; 0 is off"
    )
    eval_steps: int | None = flag(None, "updates between validations; by default, one epoch")
    save_steps: int = flag(200, "updates between resumable checkpoints, beside one at each validation")
    patience: int = flag(5, "stop after this many validations without a gain")
    mixed_precision: str | None = flag(
        None, "by default, what accelerate is set to", choices=["no", "fp16", "bf16"]
    )
    report_to: list[str] = flag([], "accelerate's trackers, such as tensorboard or wandb")
    seed: int = flag(0, "decides the first weights, the batches and the dropout")
    device: str | None = flag(None, "such as cpu or cuda:1; by default, accelerate's choice")

    def __post_init__(self) -> None:
        counts = [
            "num_train_epochs",
            "max_steps",
            "per_device_train_batch_size",
            "gradient_accumulation_steps",
        ]
        for name in [*counts, "eval_steps", "save_steps", "patience", "learning_rate", "max_grad_norm"]:
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} is {value}, but must be above 0.")
        if not 0 <= self.weight_decay < math.inf:
            raise InputError(f"weight_decay is {self.weight_decay}, but must be 0 or more.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"seed is {self.seed}, but must lie between 0 and {2**32 - 1}.")
        for name in ("warmup_ratio", "average_decay", "adam_beta2"):
            if not 0 <= (value := getattr(self, name)) < 1:
                raise InputError(f"{name} is {value}, but must be at least 0 and under 1.")
        for name, setting in self.__dataclass_fields__.items():
            allowed = setting.metadata.get("choices")
            if allowed and (value := getattr(self, name)) not in (*allowed, setting.default):
                raise InputError(f"{name} is {value!r}, but must be one of: {', '.join(allowed)}.")


def parse_overrides(settings: Iterable[str], config_class: type[PreTrainedConfig]) -> dict[str, Any]:
    """Settings such as `d_model=128`, each checked against the type of its field's default."""
    defaults = config_class()
    known = {field.name for field in fields(defaults)}
    overrides = {}
    for setting in settings:
        name, _, text = setting.partition("=")
        if name not in known or not text:
            raise InputError(
                f"{setting!r} sets no field of {config_class.__name__}. Write it as in d_model=128."
            )
        default = getattr(defaults, name)
        try:
            overrides[name] = value = text if isinstance(default, str) else json.loads(text.lower())
        except json.JSONDecodeError:
            raise InputError(f"{setting!r}: {name} takes a number, true, false or null.") from None
        allowed = (int, float) if isinstance(default, float) else type(default)
        if default is not None and not isinstance(value, allowed):
            raise InputError(f"{setting!r}: {name} takes a value such as {json.dumps(default)}.")
        if isinstance(value, int | float) and not 0 <= value <= _LARGEST_SETTING:
            raise InputError(f"{setting!r}: {name} must lie between 0 and {_LARGEST_SETTING:,}.")
    return overrides
