"""Recognise a copy of a training text without having the text: a checkpoint keeps a short hash of each."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from transformers.utils import cached_file

from modeling_hit.released import released_checkpoint
from modeling_hit.words import plain_words
from paradox_hit.errors import InputError

HASHES_FILE = "training_texts.safetensors"


def text_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(" ".join(plain_words(text)).encode()).digest()[:8], signed=True)


def save_hashes(hashes: Iterable[int], folder: Path) -> None:
    save_file(
        {"hashes": np.array(sorted(hashes), dtype=np.int64)}, folder / HASHES_FILE, {"format_version": "1"}
    )


def load_hashes(checkpoint: str) -> set[int]:
    """Empty for a checkpoint that was not saved by training."""
    file = cached_file(
        released_checkpoint(checkpoint), HASHES_FILE, _raise_exceptions_for_missing_entries=False
    )
    try:
        return set() if file is None else set(load_file(file)["hashes"].tolist())
    except SafetensorError as error:
        raise InputError(f"{file} is damaged or cut off ({error}). Copy it again.") from error
