"""How likely a model finds held-out texts."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch.nn.functional import cross_entropy

from paradox_hit.errors import InputError
from paradox_hit.tasks.generation.examples import Collator, Example

_TOKENS_PER_BATCH = 2048
LONGEST_TEXT = 8192  # tokens; attention's time grows with the square


@torch.no_grad()
def text_bits(
    model: Any, examples: Sequence[Example], *, use_persona: bool = True, use_history: bool = True
) -> np.ndarray:
    """The bits that each whole text takes, its end included."""
    collate = Collator(model.config, persona_dropout=not use_persona, history_dropout=not use_history)
    bits = np.zeros(len(examples))
    for rows in _batches([len(example.target) for example in examples]):
        batch = send_to_device(collate([examples[row] for row in rows]), model.device)
        labels = batch.pop("labels")
        inputs = model.prepare_decoder_input_ids_from_labels(labels)
        logits = model(**batch, decoder_input_ids=inputs, use_cache=False).logits
        nats = cross_entropy(logits.float().flatten(0, 1), labels.flatten(), reduction="none")
        bits[rows] = nats.view_as(labels).sum(1).cpu().numpy() / math.log(2)
    return bits


def likelihood(model: Any, examples: Sequence[Example], texts: Sequence[str], **given: bool) -> dict[str, float]:
    """Perplexity per token, and bits per character with one more character for each text's end."""
    bits = float(text_bits(model, examples, **given).sum())
    return {
        "perplexity": 2 ** min(bits / sum(len(example.target) for example in examples), 1000),
        "bits_per_character": bits / sum(len(text) + 1 for text in texts),
    }


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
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
