"""What training and evaluation need to know about one of HIT's heads."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor
from tqdm.auto import tqdm

from modeling_hit import HitConfig, HitTokenizer
from modeling_hit.tagging import length_batches
from paradox_hit.corpora.splits import Record
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.arguments import HitArguments

logger = logging.getLogger(__name__)

Scores = dict[str, float]
_WORDS_PER_BATCH = 2048


class Example(NamedTuple):
    words: list[str]
    target: Any = None  # a label, a list of tags or a list of words
    features: Any = None


class Head(ABC):
    model_class: ClassVar[Any]
    metrics: ClassVar[tuple[str, ...]]  # those that may choose the weights, the default first
    writes_words: ClassVar[bool] = False
    matches_labels: ClassVar[bool] = False
    min_word_count: ClassVar[int] = 2

    def __init__(self, config: HitConfig, tokenizer: HitTokenizer) -> None:
        self.config, self.tokenizer = config, tokenizer
        self.fits_apart = False  # whether the linear model and the network are to learn each on its own

    @staticmethod
    @abstractmethod
    def read(row: Record) -> Example:
        """A row of `load_task_data`, split into words."""

    @classmethod
    def is_head_of(cls, config: HitConfig) -> bool:
        return (
            config.architectures == [cls.model_class.__name__] and config.match_labels == cls.matches_labels
        )

    @staticmethod
    def recommended(config: HitConfig, examples: Sequence[Example]) -> dict[str, Any]:
        """What a new head gets beyond the paper's, as fields of the config."""
        return {}

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        """Set the config and tokenizer up for the training examples.

        `is_trained` says that the starting checkpoint has this head. Returns whether its weights still serve.
        """
        labels = sorted(self.labels_of(examples))
        if self.writes_words or (is_trained and self.knows_labels(examples)):
            labels = list(self.config.id2label.values())
        elif len(labels) < 2:
            raise InputError(f"Every training label is {labels[0]!r}. A classifier needs two labels or more.")
        else:
            is_trained = False
        self.name_labels(labels)
        return is_trained

    def knows_labels(self, examples: Sequence[Example]) -> bool:
        return self.labels_of(examples) <= set(self.config.id2label.values())

    def name_labels(self, labels: Sequence[str]) -> None:
        self.config.id2label = dict(enumerate(labels))
        self.config.label2id = {label: id for id, label in enumerate(labels)}

    def prepare(self, example: Example) -> Example:
        """Add whatever is too slow to compute at each showing."""
        return example

    def label_count(self, example: Example) -> int:
        return len(example.words)

    def metrics_for(self, examples: Sequence[Example]) -> tuple[str, ...]:
        return self.metrics

    def labels_of(self, examples: Sequence[Example]) -> set[str]:
        """Empty for a head that writes words."""
        return set()

    def configure_model(self, model: Any, examples: Sequence[Example]) -> None:  # noqa: B027
        """Set what is saved with the model and is not in its config."""

    def fit_linear_part(  # noqa: B027
        self, model: Any, examples: Sequence[Example], validation: Sequence[Example]
    ) -> None:
        """Fit and freeze a new classifier's linear model, if it is to have one. The examples are prepared."""

    @abstractmethod
    def collate(self, examples: list[Example]) -> dict[str, Any]:
        """A training batch of prepared examples."""

    @abstractmethod
    def score(self, model: Any, examples: Sequence[Example]) -> Scores:
        """`model` is in evaluation mode, and the examples are prepared."""

    def inputs(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        arrays = self.tokenizer.encode_words([example.words for example in examples])
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def batches(
        self, examples: Sequence[Example], device: Any
    ) -> Iterator[tuple[list[int], dict[str, Tensor]]]:
        """The places and the inputs of examples of like length."""
        groups = list(length_batches([len(example.words) for example in examples], _WORDS_PER_BATCH))
        for rows in tqdm(groups, desc="scoring", leave=False, delay=3, disable=None):
            inputs = self.inputs([examples[row] for row in rows])
            yield rows, {name: tensor.to(device) for name, tensor in inputs.items()}

    def check_labels(self, examples: Sequence[Example]) -> None:
        """Labels that the model lacks count as errors, which must not pass unnoticed."""
        labels = self.labels_of(examples)
        if not (unknown := sorted(labels - set(self.config.id2label.values()))):
            return
        problem = (
            f"The data has labels {unknown[:10]}, and the model only {[*self.config.id2label.values()][:20]}."
        )
        if len(unknown) == len(labels):
            raise InputError(f"{problem} Use data with the labels that it was trained on.")
        logger.warning("%s They count as errors.", problem)
