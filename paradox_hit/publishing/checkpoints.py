"""A checkpoint as a folder that loads where only torch and transformers are installed."""

import shutil
from pathlib import Path

import modeling_hit
import modeling_paradox
from modeling_hit.released import released_checkpoint
from paradox_hit.checkpoints import load_checkpoint, load_config, model_type_of
from paradox_hit.errors import InputError
from paradox_hit.tasks.generation.training_texts import HASHES_FILE

_PACKAGES = {"hit": modeling_hit, "paradox": modeling_paradox}


def export_checkpoint(checkpoint: str, folder: Path) -> None:
    """Saving anew brings the folder's code up to date. Nothing else that lies in a run's folder is taken."""
    if (model_type := model_type_of(checkpoint)) not in _PACKAGES:
        raise InputError(f"{checkpoint} is a {model_type} model. Only PARADOX and HIT can be exported.")
    model_class = getattr(_PACKAGES[model_type], load_config(checkpoint, model_type).architectures[0])
    for part in load_checkpoint(checkpoint, model_type, model_class):
        part.save_pretrained(folder)
    for name in ("README.md", "training.json", HASHES_FILE):
        if (file := Path(released_checkpoint(checkpoint), name)).is_file():
            shutil.copyfile(file, folder / name)
    shutil.copymode(folder / "config.json", folder / "model.safetensors")  # safetensors makes it private
