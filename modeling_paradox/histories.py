"""How an author's earlier texts become the encoder's input, in training and in use alike."""

from collections.abc import Sequence
from itertools import chain

from modeling_paradox.configuration_paradox import ParadoxConfig


def join_history(texts: Sequence[Sequence[int]], config: ParadoxConfig) -> tuple[list[int], bool]:
    """Join tokenized texts, newest first, up to the model's window. Also says whether any was cut."""
    ids = list(chain.from_iterable(texts)) or [config.eos_token_id]
    window = config.max_position_embeddings
    return ids[:window], len(ids) > window
