"""How likely a model finds held-out texts."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import Tensor
from torch.nn.functional import cross_entropy

from modeling_paradox import ParadoxForConditionalGeneration
from paradox_hit.errors import InputError
from paradox_hit.generation.examples import Example, collate

_TOKENS_PER_BATCH = 2048
LONGEST_TEXT = 8192  # tokens; attention's time grows with the square


def text_nats(
    model: ParadoxForConditionalGeneration, examples: Sequence[Example], persona_embeds: Tensor | None = None
) -> Tensor:
    """The cross-entropy of each whole text, its end included. `persona_embeds` replace the examples' ids."""
    batch = send_to_device(collate(examples, model.config), model.device)
    labels = batch.pop("labels")
    if persona_embeds is not None:
        batch.update(persona_ids=None, persona_embeds=persona_embeds)
    inputs = model.prepare_decoder_input_ids_from_labels(labels)
    logits = model(**batch, decoder_input_ids=inputs, use_cache=False).logits
    return (
        cross_entropy(logits.float().flatten(0, 1), labels.flatten(), reduction="none").view_as(labels).sum(1)
    )


@torch.no_grad()
def text_bits(
    model: ParadoxForConditionalGeneration, examples: Sequence[Example], persona_embeds: Tensor | None = None
) -> np.ndarray:
    """`text_nats` in bits, for any number of examples."""
    bits = np.zeros(len(examples))
    for rows in batches_by_length(examples):
        embeds = None if persona_embeds is None else persona_embeds[rows]
        bits[rows] = text_nats(model, [examples[row] for row in rows], embeds).cpu().numpy() / math.log(2)
    return bits


def likelihood(
    model: ParadoxForConditionalGeneration, examples: Sequence[Example], texts: Sequence[str]
) -> dict[str, float]:
    """Perplexity per token, and bits per character with one more character for each text's end."""
    bits = float(text_bits(model, examples).sum())
    return {
        "perplexity": 2 ** min(bits / sum(len(example.target) for example in examples), 1000),
        "bits_per_character": bits / sum(len(text) + 1 for text in texts),
    }


def batches_by_length(examples: Sequence[Example]) -> Iterator[list[int]]:
    lengths = [len(example.target) for example in examples]
    if (longest := max(lengths, default=0)) > LONGEST_TEXT:
        raise InputError(f"A text has {longest} tokens, and at most {LONGEST_TEXT} can be scored. Split it.")
    rows: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if rows and (len(rows) + 1) * max(lengths[row], 32) > _TOKENS_PER_BATCH:
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows
