"""Each task's head."""

from modeling_hit import HitConfig
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.fill_mask import FillMask
from paradox_hit.tasks.hit.head import Head
from paradox_hit.tasks.hit.seq2seq import Seq2Seq
from paradox_hit.tasks.hit.text_classification import TextClassification
from paradox_hit.tasks.hit.token_classification import TokenClassification
from paradox_hit.tasks.hit.zero_shot import ZeroShot

HEADS: dict[str, type[Head]] = {
    "text-classification": TextClassification,
    "token-classification": TokenClassification,
    "fill-mask": FillMask,
    "seq2seq": Seq2Seq,
    "zero-shot-classification": ZeroShot,
}


def task_of_config(config: HitConfig, checkpoint: str) -> str:
    """The zero-shot head shares its model class with the text classifier."""
    return "zero-shot-classification" if config.match_labels else task_of(config.architectures, checkpoint)


def task_of(architectures: list[str] | None, checkpoint: str) -> str:
    for task, head in HEADS.items():
        if architectures == [head.model_class.__name__]:
            return task
    raise InputError(f"{checkpoint} is an encoder without a head. Train one with --model_name_or_path.")
