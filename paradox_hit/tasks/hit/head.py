"""What training and evaluation need to know about one of HIT's heads."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor
from tqdm.auto import tqdm
from transformers import PreTrainedModel

from modeling_hit import HitConfig, HitTokenizer
from modeling_hit.tagging import length_batches
from paradox_hit.corpora.splits import Record
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.hit_arguments import HitArguments

logger = logging.getLogger(__name__)

Scores = dict[str, float]
_WORDS_PER_BATCH = 2048


class Example(NamedTuple):
    """One row of a task's data. The types of `target` and `features` depend on the head."""

    words: list[str]
    target: Any = None  # a label, a list of tags or a list of words
    features: Any = None  # the TF-IDF features of a text, or the candidate labels of zero-shot classification


class Head(ABC):
    """One of HIT's tasks: how its rows become examples and batches, and how a model is scored on it.

    Training calls `read`, `fit`, `configure_model`, `prepare` and `fit_linear_part` in that order, and then
    `collate` and `score` throughout, and `calibrate` last. `model_setup.HEADS` lists the subclasses.
    """

    model_class: ClassVar[type[PreTrainedModel]]
    metrics: ClassVar[tuple[str, ...]]  # those that may select the best checkpoint, the default first
    predicts_words: ClassVar[bool] = False  # its output layer is the vocabulary, and not a set of labels
    matches_labels: ClassVar[bool] = False  # as `HitConfig.match_labels`
    min_word_count: ClassVar[int] = 2
    usual_share: ClassVar[float] = 0.5  # the `linear_share` where validation is too small to choose one

    def __init__(self, config: HitConfig, tokenizer: HitTokenizer) -> None:
        self.config, self.tokenizer = config, tokenizer
        self.fits_linear_apart = False  # whether an SVM is fitted first, and the network trained without it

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
        """The fields of the config in which a new head differs from the paper's by default."""
        return {}

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        """Set the config and tokenizer up for the training examples.

        `is_trained` says that the starting checkpoint has this head. Returns whether its weights are kept.
        """
        labels = sorted(self.labels_of(examples))
        if self.predicts_words or (is_trained and self.knows_labels(examples)):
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
        """Add whatever is too slow to compute again in every epoch."""
        return example

    def label_count(self, example: Example) -> int:
        """How many terms the example adds to the loss."""
        return len(example.words)

    def metrics_for(self, examples: Sequence[Example]) -> tuple[str, ...]:
        return self.metrics

    def labels_of(self, examples: Sequence[Example]) -> set[str]:
        """Empty for a head that predicts words."""
        return set()

    def configure_model(self, model: PreTrainedModel, examples: Sequence[Example]) -> None:  # noqa: B027
        """Set what is saved with the model and is not in its config."""

    def fit_linear_part(
        self, model: PreTrainedModel, examples: Sequence[Example], validation: Sequence[Example]
    ) -> Scores | None:
        """Fit and freeze a new classifier's SVM, and give its own scores. The examples are prepared."""
        return None

    def fit_last_layer(self, model: PreTrainedModel, examples: Sequence[Example]) -> None:  # noqa: B027
        """Give a new head on a trained encoder its first weights. The examples are prepared."""

    @abstractmethod
    def collate(self, examples: list[Example]) -> dict[str, Any]:
        """A training batch of prepared examples."""

    def predict(self, model: PreTrainedModel, examples: Sequence[Example]) -> list:
        """Each example's label, its tags, or the words of its output."""
        raise NotImplementedError(f"{type(self).__name__} has no prediction for a whole example.")

    @abstractmethod
    def score(self, model: PreTrainedModel, examples: Sequence[Example]) -> Scores:
        """`model` is in evaluation mode, and the examples are prepared."""

    def calibrate(self, model: PreTrainedModel, validation: Sequence[Example]) -> None:  # noqa: B027
        """Make a trained model's scores tell how often it is right. No prediction changes."""

    def evaluate(self, model: PreTrainedModel, examples: Sequence[Example]) -> Scores:
        """`score`, and what only a finished model is scored on."""
        return self.score(model, examples)

    def inputs(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        arrays = self.tokenizer.encode_words([example.words for example in examples])
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def batches(
        self, examples: Sequence[Example], device: torch.device | str
    ) -> Iterator[tuple[list[int], dict[str, Tensor]]]:
        """Batches of examples of similar length: their indices in `examples`, and their inputs."""
        groups = list(length_batches([len(example.words) for example in examples], _WORDS_PER_BATCH))
        for rows in tqdm(groups, desc="scoring", leave=False, delay=3, disable=None):
            inputs = self.inputs([examples[row] for row in rows])
            yield rows, {name: tensor.to(device) for name, tensor in inputs.items()}

    def with_model_labels(self, examples: Sequence[Example]) -> list[Example]:
        """The examples, with each label in the case that the model has it: `positive` becomes `Positive`.

        Labels that the model lacks in any case count as errors, which must not pass unnoticed.
        """
        known, labels = list(self.config.id2label.values()), self.labels_of(examples)
        spellings = {}
        for label in labels.difference(known):
            if len(alike := [name for name in known if name.casefold() == label.casefold()]) == 1:
                spellings[label] = alike[0]
        if unknown := sorted(labels.difference(known, spellings)):
            problem = f"The data has labels {unknown[:10]}, and the model only {known[:20]}."
            if len(unknown) == len(labels):
                raise InputError(f"{problem} Use data with the labels that it was trained on.")
            logger.warning("%s They count as errors.", problem)

        def respelt(target: str | list[str]) -> str | list[str]:
            return (
                spellings.get(target, target)
                if isinstance(target, str)
                else [spellings.get(tag, tag) for tag in target]
            )

        return [one._replace(target=respelt(one.target)) if spellings else one for one in examples]
