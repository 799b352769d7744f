"""Rows of a corpus as token ids, and batches of them."""

import logging
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from datasets import Dataset
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modeling_paradox import UNKNOWN_PERSONA, ParadoxConfig
from modeling_paradox.histories import join_history

logger = logging.getLogger(__name__)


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
        logger.warning(
            "Cut %d of %d training texts to %d tokens (max_position_embeddings).", cut, len(examples), window
        )
    return [example._replace(target=example.target[:window]) for example in examples]


def bucket_keys(examples: Sequence[Example]) -> list[int]:
    """Sorts by the history's rough length, then by the target's, so that neither is padded much.

    The targets' order turns round from one kind of history to the next, so a batch can span two kinds.
    """
    span = 2 * max(len(example.target) for example in examples)
    kinds = [math.ceil((len(example.history) - 1) / 48) for example in examples]
    return [
        kind * span + (-1) ** kind * len(example.target)
        for kind, example in zip(kinds, examples, strict=True)
    ]


def without_persona(example: Example) -> Example:
    return example._replace(persona=UNKNOWN_PERSONA)


def without_history(example: Example, config: ParadoxConfig) -> Example:
    return example._replace(history=join_history([], config)[0])


def collate(examples: Sequence[Example], config: ParadoxConfig) -> dict[str, Tensor]:
    batch = {
        "input_ids": _padded([example.history for example in examples], config.pad_token_id or 0),
        "attention_mask": _padded([[1] * len(example.history) for example in examples], 0),
        "persona_ids": torch.tensor([example.persona for example in examples]),
        "labels": _padded([example.target for example in examples], -100),
    }
    if examples[0].mixing is not None:
        batch["mixing"] = torch.tensor([example.mixing for example in examples])
    return batch


def _padded(rows: Sequence[Sequence[int]], padding: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding)
