"""The settings that are particular to training HIT. Each field is also a command-line flag."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from transformers import HfArgumentParser

from modeling_hit import HitConfig
from modeling_hit.released import SHIPPED_BASE, is_released
from paradox_hit.corpora import NAMED_SETS
from paradox_hit.errors import InputError
from paradox_hit.training.arguments import TrainingArguments, flag
from paradox_hit.training.checkpoints import unfinished_settings

TASKS = ("text-classification", "token-classification", "fill-mask", "seq2seq", "zero-shot-classification")
_CLASSIFIER_WORDS = 1_000_000  # a classifier's default --max_words: about five minutes on one core
# The fields of the config that a trained encoder does not depend on.
_ANY_ENCODER = {
    *("use_crf", "linear_share", "tfidf_scale"),
    *("dropout", "word_dropout", "attention_dropout", "activation_dropout"),
}
_TUNING_THE_BASE = {"learning_rate": 1e-3, "num_train_epochs": 4}  # as a text classifier
_PAPER_TRAINING = {
    "optim": "adamw",
    "learning_rate": 1e-3,
    "lr_scheduler_type": "constant",
    "warmup_ratio": 0.0,
    "weight_decay": 0.0,
    "adam_beta2": 0.999,
}


@dataclass
class HitArguments:
    task: str | None = flag(None, "the head to train; a named set implies its own", choices=list(TASKS))
    data: str | None = flag(None, "a file, a folder, a dataset on the Hub, or a named set")
    validation_data: str | None = flag(None, "a file to validate on, in place of a tenth of --data")
    columns: list[str] = flag([], "the file's own names for its columns, as in text=Tweet label=Mood")
    exclude: list[str] = flag([], "other sets, whose validation and test texts are not trained on")
    model_name_or_path: str | None = flag(
        None, f"any HIT checkpoint to start from; {SHIPPED_BASE} for a classifier or tagger of no given size"
    )
    freeze_encoder: bool = flag(False, "train only the head of that checkpoint")
    preset: str | None = flag(None, "the model's size", choices=list(HitConfig.presets))
    config_overrides: list[str] = flag([], "fields of HitConfig, as in use_crf=true use_characters=false")
    vocab_size: int = flag(30_000, "the most words in a new vocabulary, or to add to a checkpoint's")
    min_word_count: int | None = flag(None, "rarer words are known by their characters; 2, or 1 for seq2seq")
    lowercase: bool = flag(True, "a new vocabulary ignores case; the characters keep it")
    tfidf_features: int = flag(50_000, "classifiers: the most n-grams of words, and of characters; 0 is off")
    mask_probability: float = flag(0.15, "fill-mask: the share of words to predict")
    metric: str | None = flag(None, "the validation score that chooses the weights; by default the task's")
    more_data: list[str] = flag([], "further sets to train and validate on, together with --data")
    max_words: int | None = flag(
        None,
        "fewer epochs are made if they would read more; a million for classifiers, without epochs",
    )
    copy_unknown_words: bool = flag(
        False, "seq2seq: copy source words, unknown ones too; see decode_with_sources"
    )
    from_scratch: bool = flag(False, f"start from random weights, and not from {SHIPPED_BASE}")

    @property
    def starts_from_base(self) -> bool:
        """Whether the settings leave `train_hit` free to start from the released encoder."""
        named = NAMED_SETS.get(str(self.data))
        if self.model_name_or_path or self.from_scratch or (named and "hi" not in named.languages):
            return False
        overridden = {setting.partition("=")[0] for setting in self.config_overrides}
        asks_for_another = self.preset or not self.lowercase or overridden - _ANY_ENCODER
        return str(self.task).endswith("classification") and not asks_for_another

    def __post_init__(self) -> None:
        if not self.data:
            raise InputError("Give --data: a file, or a named set such as sentiment-hindi.")
        if self.task is None and (named := NAMED_SETS.get(self.data)):
            self.task = named.task if named.task in TASKS else "fill-mask"
        if self.task not in TASKS:
            raise InputError(f"Say which head to train on {self.data} with --task: {', '.join(TASKS)}.")
        if self.preset and self.model_name_or_path:
            raise InputError("A checkpoint has its own size. Leave out --preset or --model_name_or_path.")
        if self.from_scratch and self.model_name_or_path:
            raise InputError("Leave out --from_scratch or --model_name_or_path. They ask for two starts.")
        if self.freeze_encoder and not (self.model_name_or_path or self.starts_from_base):
            raise InputError("--freeze_encoder needs a trained encoder. Give --model_name_or_path.")
        if self.copy_unknown_words and self.task != "seq2seq":
            raise InputError(f"--copy_unknown_words is for seq2seq, not for {self.task}.")
        if not 0 < self.mask_probability <= 1:
            raise InputError(
                f"mask_probability is {self.mask_probability}, but must be above 0 and at most 1."
            )
        for name, least in [
            ("vocab_size", 0),
            ("tfidf_features", 0),
            ("min_word_count", 1),
            ("max_words", 1),
        ]:
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} is {value}, but must be {least} or more.")


def parse_arguments(
    argv: Sequence[str] | None = None, defaults: dict[str, Any] | None = None, **parser_options: Any
) -> tuple[HitArguments, TrainingArguments]:
    """Read the flags, over a script's own `defaults`. The paper's preset and the base bring theirs."""
    parser = HfArgumentParser((HitArguments, TrainingArguments), **parser_options)
    parser.set_defaults(**{"output_dir": "outputs/hit", "num_train_epochs": None, **(defaults or {})})
    given = parser.parse_args(argv)
    if given.num_train_epochs is None:
        parser.set_defaults(num_train_epochs=TrainingArguments.num_train_epochs)
    if given.preset == "paper":
        parser.set_defaults(**_PAPER_TRAINING)
    hit, training = parser.parse_args_into_dataclasses(argv, look_for_args_file=False)
    if hit.task == "text-classification" and (
        hit.starts_from_base or is_released(hit.model_name_or_path or "", SHIPPED_BASE)
    ):
        # An unfinished run keeps the defaults of its time.
        settings = _TUNING_THE_BASE | (unfinished_settings(training) or {})
        parser.set_defaults(
            **{name: settings[name] for name in _TUNING_THE_BASE.keys() - set(defaults or ())}
        )
        hit, training = parser.parse_args_into_dataclasses(argv, look_for_args_file=False)
    if hit.task.endswith("classification") and given.num_train_epochs is None and given.preset != "paper":
        hit.max_words = hit.max_words or _CLASSIFIER_WORDS
    return hit, training
