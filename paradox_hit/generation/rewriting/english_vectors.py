"""Lend the translator what BERT knows of English words, most of which the pairs hold only a few times."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from paradox_hit.training import Task

SOURCE = "google-bert/bert-base-uncased"
_COMPONENTS = 192
_LENGTH = 4.0  # of a vector. It sets how fast the projection learns.


@torch.no_grad()
def english_vectors(vocabulary: Sequence[str], english: Collection[str]) -> Tensor:
    """[vocabulary, components]: the whitened mean of each English word's pieces, and 0 for other words."""
    table = AutoModel.from_pretrained(SOURCE).get_input_embeddings().weight
    rows = [row for row, word in enumerate(vocabulary) if word in english]
    split = AutoTokenizer.from_pretrained(SOURCE)
    pieces = split([vocabulary[row] for row in rows], add_special_tokens=False).input_ids
    known = torch.stack([table[ids].mean(0) for ids in pieces])
    components = torch.linalg.svd(known - known.mean(0), full_matrices=False).U[:, :_COMPONENTS]
    vectors = torch.zeros(len(vocabulary), components.shape[1])
    vectors[rows] = nn.functional.normalize(components) * _LENGTH
    return vectors


class _WithProjection(nn.Module):
    def __init__(self, vectors: Tensor, width: int) -> None:
        super().__init__()
        self.vectors = nn.Buffer(vectors, persistent=False)
        self.projection = nn.Parameter(torch.zeros(vectors.shape[1], width))

    def forward(self, embeddings: Tensor) -> Tensor:
        return embeddings.addmm(self.vectors, self.projection)


def with_vectors(task: Task, vectors: Tensor) -> Task:
    """Add a learned projection of `vectors` to the tied embeddings, so that like words learn together.

    When the training ends the sum becomes the embeddings, which leaves a plain HIT model.
    """
    embeddings, head = task.model.get_input_embeddings(), task.model.get_output_embeddings()
    addition = _WithProjection(vectors, embeddings.embedding_dim)
    for layer in (embeddings, head):
        parametrize.register_parametrization(layer, "weight", addition)

    def validate(model: PreTrainedModel) -> dict[str, float]:
        with parametrize.cached():
            return task.validate(model)

    def fold(model: PreTrainedModel) -> dict[str, float]:
        parametrize.remove_parametrizations(head, "weight", leave_parametrized=False)
        parametrize.remove_parametrizations(embeddings, "weight")
        return task.validate(model)

    return replace(task, validate=validate, adjust=fold)
