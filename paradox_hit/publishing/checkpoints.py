"""A checkpoint as a folder that loads where only torch and transformers are installed."""

import shutil
from pathlib import Path

from modeling_hit.released import released_checkpoint
from paradox_hit.checkpoints import MODEL_PACKAGES, load_checkpoint, model_type_of
from paradox_hit.errors import InputError
from paradox_hit.generation.training_texts import HASHES_FILE


def export_checkpoint(checkpoint: str, folder: Path) -> None:
    """Saving anew brings the folder's code up to date. Nothing else that lies in a run's folder is taken."""
    if (model_type := model_type_of(checkpoint)) not in MODEL_PACKAGES:
        raise InputError(f"{checkpoint} is a {model_type} model. Only PARADOX and HIT can be exported.")
    for part in load_checkpoint(checkpoint, model_type):
        part.save_pretrained(folder)
    for name in ("README.md", "training.json", HASHES_FILE):
        if (file := Path(released_checkpoint(checkpoint), name)).is_file():
            shutil.copyfile(file, folder / name)
    shutil.copymode(folder / "config.json", folder / "model.safetensors")  # safetensors makes it private
