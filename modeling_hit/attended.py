"""Which words and characters HIT attends to in a text."""

from contextlib import ExitStack
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from modeling_hit.errors import ModelInputError
from modeling_hit.fame import FameSelfAttention
from modeling_hit.layout import Windows
from modeling_hit.text_features import as_read

MOST_WORDS = 1000  # the result grows with their square


class Attended(NamedTuple):
    """Attributes:
    words: `words[i, j]` is how much of word i's final vector comes from word j. Each row sums to 1.
        A text's label draws on `words.mean(0)`.
    characters: For each word, its characters as the model reads them, with weights that sum to 1.
    """

    words: Tensor
    characters: list[list[tuple[str, float]]]


@torch.no_grad()
def attended(model: Any, tokenizer: Any, words: list[str]) -> Attended:
    """Attention rolled out through the layers (Abnar and Zuidema, 2020), for any HIT in evaluation mode."""
    if not 1 <= len(words) <= MOST_WORDS:
        raise ModelInputError(
            f"Attention is shown for texts of 1 to {MOST_WORDS:,} words, and this has {len(words):,}."
        )
    encoder, count = model.base_model.encoder, len(words)
    inputs = {
        name: torch.from_numpy(ids).to(model.device) for name, ids in tokenizer.encode_words([words]).items()
    }
    layers: list[Tensor] = []

    def record(attention: FameSelfAttention, arguments: tuple) -> None:
        layers.append(attention.weights(*arguments[:3]).cpu())

    with ExitStack() as hooks:
        for layer in encoder.stack.layers:
            hooks.enter_context(layer.self_attn.register_forward_pre_hook(record))
        encoder(**inputs)

    windows = Windows([count], model.config.max_position_embeddings, torch.device("cpu"))
    width = windows.layout.length
    flow = torch.eye(width).repeat(windows.layout.batch, 1, 1)
    for weights in layers:
        flow = (flow + weights @ flow) / 2  # the residual connection counts as much as attention
    places = windows.tokens.view(-1, width)[windows.chosen // width]
    matrix = torch.zeros(count, count).scatter(1, places, flow.flatten(0, 1)[windows.chosen])
    spelt = [as_read(word, tokenizer.max_word_length) for word in words]
    return Attended(matrix, _character_weights(encoder.characters, inputs["character_ids"][0], spelt))


def _character_weights(
    characters: nn.Module | None, ids: Tensor, spelt: list[str]
) -> list[list[tuple[str, float]]]:
    if characters is None:
        return [[] for _ in spelt]
    weights, _ = characters.weigh(ids)  # type: ignore[operator]
    return [
        list(zip(word, own, strict=False)) for word, own in zip(spelt, weights[..., 0].tolist(), strict=True)
    ]
