"""The settings of a training run. Each field is also a flag."""

from dataclasses import dataclass, field
from typing import Any

from paradox_hit.errors import InputError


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

    def __post_init__(self) -> None:
        counts = [
            "num_train_epochs",
            "max_steps",
            "per_device_train_batch_size",
            "gradient_accumulation_steps",
        ]
        for name in [*counts, "eval_steps", "save_steps", "patience", "learning_rate", "max_grad_norm"]:
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"{name} is {value}, but must be above 0.")
        for name in ("warmup_ratio", "average_decay", "adam_beta2"):
            if not 0 <= (value := getattr(self, name)) < 1:
                raise InputError(f"{name} is {value}, but must be at least 0 and under 1.")
        for name, setting in self.__dataclass_fields__.items():
            allowed = setting.metadata.get("choices")
            if allowed and (value := getattr(self, name)) not in (*allowed, setting.default):
                raise InputError(f"{name} is {value!r}, but must be one of: {', '.join(allowed)}.")
