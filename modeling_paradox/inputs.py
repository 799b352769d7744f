"""Texts to the model's tensors: the one place for training, scoring, `generate` and the pipeline."""

import unicodedata
import warnings
from collections.abc import Callable, Sequence
from itertools import chain

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedTokenizerBase

from modeling_hit.errors import ModelInputError
from modeling_paradox.configuration_paradox import ParadoxConfig

IGNORED_LABEL = -100


def match_training_form(text: str, config: ParadoxConfig) -> str:
    """Give a text the case, spacing and Unicode form of the training texts."""
    text = text.lower() if "lowercase" in (config.cleaning or ()) else text
    return " ".join(unicodedata.normalize("NFC", text).split())


def join_history(texts: Sequence[Sequence[int]], config: ParadoxConfig) -> tuple[list[int], bool]:
    """Join tokenized texts, newest first, up to the model's window. Also says whether any was cut."""
    ids = list(chain.from_iterable(texts)) or [config.eos_token_id]
    window = config.max_position_embeddings
    return ids[:window], len(ids) > window


def encode_history(
    history: str | Sequence[str],
    tokenizer: PreTrainedTokenizerBase,
    config: ParadoxConfig,
    clean: Callable[[str], str],
) -> list[int]:
    """`history` is one text, or several with the oldest first."""
    given = [history] if isinstance(history, str) else list(reversed(history))
    texts = list(filter(None, map(clean, given)))
    if not texts and any(map(str.strip, given)):
        raise ModelInputError(f"Cleaning leaves nothing of the history {history!r}. Give a text with words.")
    ids, was_cut = join_history([tokenizer(text).input_ids for text in texts], config)
    if was_cut:
        warnings.warn(f"The history was cut to {len(ids)} tokens, newest text first.", stacklevel=2)
    return ids


def encode_seed_words(
    words: str, tokenizer: PreTrainedTokenizerBase, config: ParadoxConfig, clean: Callable[[str], str]
) -> list[int]:
    if words.strip() and not clean(words):
        raise ModelInputError(
            f"Cleaning leaves nothing of the seed words {words!r}. The model never saw such text."
        )
    ids, window = tokenizer(clean(words)).input_ids, config.max_position_embeddings
    if len(ids) > window:
        raise ModelInputError(f"The seed words take {len(ids)} tokens, and a whole text at most {window}.")
    return ids


def encoder_inputs(histories: Sequence[Sequence[int]], config: ParadoxConfig) -> dict[str, Tensor]:
    return {
        "input_ids": padded(histories, config.pad_token_id or 0),
        "attention_mask": padded([[1] * len(history) for history in histories], 0),
    }


def padded(rows: Sequence[Sequence[int]], padding: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding)


def shift_labels_right(labels: Tensor, config: ParadoxConfig) -> Tensor:
    shifted = pad(labels, (1, -1), value=config.decoder_start_token_id)
    return shifted.masked_fill(shifted == IGNORED_LABEL, config.pad_token_id or 0)


def left_pad_seeds(ids: Tensor, mask: Tensor | None, config: ParadoxConfig) -> tuple[Tensor, Tensor]:
    """Each row as padding, the start token and the seed words, with its mask. The end token is left out."""
    real = ids != config.pad_token_id if mask is None else mask.bool()
    real = real & (ids != config.decoder_start_token_id) & (ids != config.eos_token_id)
    ids = pad(ids.masked_fill(~real, config.pad_token_id or 0), (1, 0), value=config.decoder_start_token_id)
    real = pad(real, (1, 0), value=True)
    order = real.long().argsort(dim=1, stable=True)[:, -int(real.sum(1).max()) :]
    return ids.gather(1, order), real.gather(1, order).long()


def one_per_row(values: Tensor, batch: int, name: str) -> Tensor:
    if len(values) not in (1, batch):
        raise ModelInputError(
            f"{name} has {len(values)} rows for a batch of {batch}. Give one for each, or one for all."
        )
    return values.expand(batch, *values.shape[1:])
