"""Open a PARADOX checkpoint for use, with the hashes by which it recognises copies of its training texts."""

import hashlib
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from transformers import AutoModelForSeq2SeqLM
from transformers.utils import cached_file

from evaluate_metrics import LanguageTagger
from modeling_hit.released import released_checkpoint
from modeling_paradox import ParadoxConfig, ParadoxPipeline, Persona
from modeling_paradox.personas import model_fingerprint
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora import Cleaner
from paradox_hit.corpora.same_text import copy_key
from paradox_hit.errors import InputError

FIRST_GENERATOR = "paradox-hinglish"
DEFAULT_GENERATOR = "paradox-hinglish-large"
HASHES_FILE = "training_texts.safetensors"


def cleaner_of(config: ParadoxConfig) -> Cleaner:
    return Cleaner(**{step.name: step.name in (config.cleaning or ()) for step in fields(Cleaner)})


def default_generator(persona_files: Iterable[Path] = ()) -> str:
    """The name of the default generator, or of the released one that these saved personas belong to."""
    wanted = {Persona.load(file).model for file in persona_files if file.is_file()}
    if wanted and wanted == {model_fingerprint(load_generator(FIRST_GENERATOR, device="cpu").model)}:
        return FIRST_GENERATOR
    return DEFAULT_GENERATOR


def load_generator(
    checkpoint: str | None = None,
    personas: str | Path | None = None,
    device: str | torch.device | None = None,
) -> ParadoxPipeline:
    """A pipeline that cleans its input as the training texts were, and knows the folder of `personas`."""
    model, tokenizer = load_checkpoint(checkpoint or DEFAULT_GENERATOR, "paradox", AutoModelForSeq2SeqLM)
    generator = ParadoxPipeline(model, tokenizer, cleaner=cleaner_of(model.config), device=device)
    if personas is not None and Path(personas).is_dir():
        generator.load_personas(personas)
    return generator


def load_writer(
    checkpoint: str = FIRST_GENERATOR, personas: str | Path | None = None, device: str | None = None
) -> ParadoxPipeline:
    """`load_generator` as release 0.1 named it. It keeps its default, to which saved personas belong."""
    return load_generator(checkpoint, personas, device)


def check_tagger(tagger: LanguageTagger, config: ParadoxConfig) -> None:
    """Refuse a tagger that does not know the generator's languages, since its tags would mean nothing."""
    written = set(filter(None, [*(config.languages or ()), config.steered_language]))
    if tagger.known_languages is not None and not written <= tagger.known_languages:
        raise InputError(
            f"The generator writes {' and '.join(sorted(written))}, but the tagger knows "
            f"{' and '.join(sorted(tagger.known_languages)) or 'none of its --languages'}. "
            "Give a --tagger for the generator's languages."
        )


def text_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(copy_key(text).encode()).digest()[:8], signed=True)


def save_hashes(hashes: Iterable[int], folder: Path) -> None:
    save_file(
        {"hashes": np.array(sorted(hashes), dtype=np.int64)}, folder / HASHES_FILE, {"format_version": "1"}
    )


def load_hashes(checkpoint: str) -> set[int]:
    """Empty for a checkpoint that was not saved by training."""
    try:
        file = cached_file(released_checkpoint(checkpoint), HASHES_FILE)
    except OSError:
        return set()
    try:
        return set() if file is None else set(load_file(file)["hashes"].tolist())
    except SafetensorError as error:
        raise InputError(f"{file} is damaged or cut off ({error}). Copy it again.") from error
