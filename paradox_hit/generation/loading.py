"""Open a PARADOX checkpoint for use."""

from dataclasses import fields
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM

from modeling_paradox import ParadoxConfig, ParadoxPipeline
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora import Cleaner


def cleaner_of(config: ParadoxConfig) -> Cleaner:
    return Cleaner(**{step.name: step.name in (config.cleaning or ()) for step in fields(Cleaner)})


def load_writer(
    checkpoint: str = "paradox-hinglish", personas: str | Path | None = None, device: str | None = None
) -> ParadoxPipeline:
    """A pipeline that cleans its input as the training texts were, and knows the folder of `personas`."""
    model, tokenizer = load_checkpoint(checkpoint, "paradox", AutoModelForSeq2SeqLM)
    writer = ParadoxPipeline(model, tokenizer, cleaner=cleaner_of(model.config), device=device)
    if personas is not None and Path(personas).is_dir():
        writer.load_personas(personas)
    return writer
