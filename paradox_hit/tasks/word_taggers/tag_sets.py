"""The two tasks, and the one row of labels in which the teacher and the student learn both at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from seqeval.metrics.sequence_labeling import get_entities
from torch import Tensor

from paradox_hit.corpora import load_task_data


class Tagged(NamedTuple):
    words: list[str]
    tags: list[str]


@dataclass(frozen=True, eq=False)
class TagSet:
    """`columns` are the task's part of `LABELS`."""

    data: str
    metric: str
    columns: slice

    @property
    def labels(self) -> list[str]:
        return LABELS[self.columns]

    def load(self, split: str) -> list[Tagged]:
        rows = load_task_data(self.data, "token-classification")[split].to_list()
        return [Tagged(row["tokens"], row["tags"]) for row in rows]

    def likeliest(self, scores: np.ndarray) -> list[str]:
        """From [words, `LABELS`] to this task's tags."""
        labels = self.labels
        return [labels[best] for best in scores[:, self.columns].argmax(1)]


KINDS = ("ORGANISATION", "PERSON", "PLACE")
_NAME_TAGS = ["O", *(f"{edge}-{kind}" for kind in KINDS for edge in "BI")]
_PARTS_OF_SPEECH = "ADJ ADP ADV CONJ DET NOUN NUM PART PART_NEG PRON PRON_WH PROPN VERB X"
LABELS = [*_NAME_TAGS, *_PARTS_OF_SPEECH.split()]
NER = TagSet("ner-hindi", "span_f1", slice(0, len(_NAME_TAGS)))
POS = TagSet("pos-hindi", "macro_f1", slice(len(_NAME_TAGS), len(LABELS)))
TAG_SETS = {"ner": NER, "pos": POS}


def one_hot(tags: Sequence[str]) -> np.ndarray:
    return np.eye(len(LABELS), dtype=np.float32)[list(map(LABELS.index, tags))]


def log_probabilities(logits: Tensor) -> Tensor:
    """A label competes only with the others of its task."""
    return torch.cat([logits[..., own.columns].float().log_softmax(-1) for own in TAG_SETS.values()], -1)


def joint_loss(logits: Tensor, probabilities: Tensor) -> Tensor:
    """The mean cross-entropy. Where a token has no label for a task, its probabilities are 0."""
    return -(log_probabilities(logits) * probabilities).sum() / probabilities.sum()


def name_spans(tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """Each name's kind, start and end."""
    return [(kind, start, last + 1) for kind, start, last in get_entities(list(tags))]


def name_tags(kind: str, length: int) -> list[str]:
    return [f"B-{kind}", *[f"I-{kind}"] * (length - 1)]
