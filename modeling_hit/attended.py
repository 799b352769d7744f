"""Which words and characters HIT attends to in a text."""

from typing import NamedTuple

import torch
from torch import Tensor
from transformers import PreTrainedModel

from modeling_hit.errors import ModelInputError
from modeling_hit.hit_encoder import CharacterEncoder
from modeling_hit.layout import Layout, Windows
from modeling_hit.text_features import spelling_for_model
from modeling_hit.tokenization_hit import HitTokenizer

MOST_WORDS = 1000  # the result is a square matrix of this side


class Attended(NamedTuple):
    """What `attended` finds.

    Attributes:
        words: `words[i, j]` is how much of word i's final vector comes from word j. Each row sums to 1.
            A text's label draws on `words.mean(0)`.
        characters: For each word, its characters as the model reads them, with weights that sum to 1.
    """

    words: Tensor
    characters: list[list[tuple[str, float]]]


@torch.no_grad()
def attended(model: PreTrainedModel, tokenizer: HitTokenizer, words: list[str]) -> Attended:
    """Attention rolled out through the layers (Abnar and Zuidema, 2020), for any HIT in evaluation mode."""
    if not 1 <= len(words) <= MOST_WORDS:
        raise ModelInputError(
            f"Attention is shown for texts of 1 to {MOST_WORDS:,} words, and this has {len(words):,}."
        )
    encoder, count = model.base_model.encoder, len(words)
    inputs = {
        name: torch.from_numpy(ids).to(model.device) for name, ids in tokenizer.encode_words([words]).items()
    }
    windows = Windows([count], model.config.max_position_embeddings, model.device)
    hidden = encoder.embed(inputs["input_ids"], inputs["character_ids"], Layout(1, count))
    attentions: list[Tensor] = []
    encoder.stack(hidden[windows.tokens], windows.layout, attentions=attentions)

    width = windows.layout.length
    flow = torch.eye(width, device=model.device).repeat(windows.layout.batch, 1, 1)
    for weights in attentions:
        flow = (flow + weights.mean(1) @ flow) / 2  # the residual connection counts as much as attention
    columns = windows.tokens.view(-1, width)[windows.chosen // width]
    matrix = flow.new_zeros(count, count).scatter(1, columns, flow.flatten(0, 1)[windows.chosen]).cpu()
    spelt = [spelling_for_model(word, tokenizer.max_word_length) for word in words]
    return Attended(matrix, _character_weights(encoder.characters, inputs["character_ids"][0], spelt))


def _character_weights(
    characters: CharacterEncoder | None, ids: Tensor, spelt: list[str]
) -> list[list[tuple[str, float]]]:
    if characters is None:
        return [[] for _ in spelt]
    weights, _ = characters.pooling_weights(ids)
    return [
        list(zip(word, own, strict=False)) for word, own in zip(spelt, weights[..., 0].tolist(), strict=True)
    ]
