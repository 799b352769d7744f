"""Rows of a corpus as token ids, and batches of them."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from datasets import Dataset
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modeling_paradox import UNKNOWN_PERSONA, ParadoxConfig
from modeling_paradox.histories import join_history

logger = logging.getLogger(__name__)

# Most texts are later written with nothing asked for, or with one thing.
_MIXING_DROPOUT, _CONTROL_DROPOUT = 0.4, 0.5


class Example(NamedTuple):
    persona: int
    history: list[int]
    target: list[int]
    mixing: tuple[float, ...] | None = None


def encode(rows: Dataset, tokenizer: Any, config: ParadoxConfig) -> list[Example]:
    """`rows` have an author, a text and a history. Targets stay whole."""
    table = rows.to_dict()
    texts = list({*table["text"], *(text for history in table["history"] for text in history)})
    ids = dict(zip(texts, tokenizer(texts, verbose=False).input_ids, strict=True)) if texts else {}
    histories = [join_history([ids[text] for text in history], config) for history in table["history"]]
    if cut := sum(was_cut for _, was_cut in histories):
        logger.warning("Cut %d of %d histories to %d tokens.", cut, len(rows), config.max_position_embeddings)
    return [
        Example(config.persona2id.get(author, UNKNOWN_PERSONA), history, ids[text])
        for author, text, (history, _) in zip(table["author"], table["text"], histories, strict=True)
    ]


def cut_targets(examples: Sequence[Example], window: int) -> list[Example]:
    if cut := sum(len(example.target) > window for example in examples):
        logger.warning("Cut %d of %d training texts to %d tokens (max_position_embeddings).", cut, len(examples), window)
    return [example._replace(target=example.target[:window]) for example in examples]


@dataclass
class Collator:
    """With a dropout of 1, the model is given no persona or no history at all."""

    config: ParadoxConfig
    persona_dropout: float = 0.0
    history_dropout: float = 0.0

    def __call__(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        forgets = _chosen(len(examples), self.history_dropout).tolist()
        empty, _ = join_history([], self.config)
        histories = [empty if forget else example.history for example, forget in zip(examples, forgets, strict=True)]
        personas = torch.tensor([example.persona for example in examples])
        batch = {
            "input_ids": _padded(histories, self.config.pad_token_id or 0),
            "attention_mask": _padded([[1] * len(history) for history in histories], 0),
            "persona_ids": personas.masked_fill(_chosen(len(examples), self.persona_dropout), UNKNOWN_PERSONA),
            "labels": _padded([example.target for example in examples], -100),
        }
        if examples[0].mixing is not None:
            mixing = torch.tensor([example.mixing for example in examples])
            dropped = (torch.rand(mixing.shape) < _CONTROL_DROPOUT) | _chosen(len(examples), _MIXING_DROPOUT)[:, None]
            batch["mixing"] = mixing.masked_fill(dropped, math.nan)
        return batch


def _chosen(count: int, share: float) -> Tensor:
    return torch.full((count,), bool(share)) if share in (0, 1) else torch.rand(count) < share


def _padded(rows: Sequence[Sequence[int]], padding: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding)
