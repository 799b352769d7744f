"""Folders for the Hub that need no installed package: a checkpoint, a metric or the demo.

A checkpoint brings its code. A metric and the demo are Gradio Spaces that bring the source and the models.
"""

import shutil
from collections.abc import Iterable
from importlib.metadata import requires
from importlib.resources import files
from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.errors import HFValidationError, HTTPError

from evaluate_metrics.bare_names import METRIC_NAMES, class_name_of
from modeling_hit import HitForTransliteration, HitTransliterationConfig
from modeling_hit.checkpoint_files import find_file
from modeling_hit.released import SHIPPED_TAGGER, released_checkpoint
from paradox_hit.checkpoints import MODEL_PACKAGES, load_checkpoint, model_type_of
from paradox_hit.errors import InputError
from paradox_hit.generation.loading import DEFAULT_GENERATOR, HASHES_FILE
from paradox_hit.generation.rewriting.pipeline import add_pipeline

_MODELS = "paradox_hit_models"
_DEMO_MODELS = (
    DEFAULT_GENERATOR,
    SHIPPED_TAGGER,
    "hit-hinglish-abuse",
    "hit-hinglish-ner",
    "hit-hinglish-pos",
    "hit-hinglish-sentiment",
    "hit-hinglish-translit",
    "hit-indic-lid",
    "paradox-hinglish-rewrite",
)
_NOT_SOURCE = shutil.ignore_patterns("__pycache__", "*.so", "*.pyd", "*.c", "*.h")
_DEMO_APP = """from paradox_hit.demo.actions import Demo
from paradox_hit.demo.server import serve

if __name__ == "__main__":
    serve(Demo.load())
"""
_DEMO_CARD = """---
title: paradox-hit
short_description: Write and understand code-mixed text
sdk: gradio
sdk_version: 6.34.0
python_version: "3.11"
app_file: app.py
license: mit
tags:
- code-mixing
---

Writes Hinglish the way a given author would, rewrites and transliterates a text, and finds its languages,
sentiment, names and abuse. The cards in `paradox_hit_models/` give each model's data, terms and limits.
"""
_METRIC_SCRIPT = '''"""The `evaluate` module {name}.

evaluate fetches this file alone, so it must find the rest of its Space by itself.
"""

import json
import sys
from pathlib import Path

# evaluate reads these lines, and tells the user which of the packages to install.
import huggingface_hub
import scipy
import torch
import transformers


def space_folder():
    # This is evaluate's copy of the script. A note beside it says where a local script came from, and a
    # script from the Hub lies under OWNER--NAME.
    copy = Path(__file__)
    original = Path(json.loads(copy.with_suffix(".json").read_text(encoding="utf-8"))["original file path"])
    if (original.parent / "evaluate_metrics").is_dir():
        return str(original.parent.resolve())
    if "--" not in copy.parents[1].name:
        raise ImportError(f"{{original.parent}} has moved. Load with download_mode='force_redownload'.")
    return huggingface_hub.snapshot_download(copy.parents[1].name.replace("--", "/"), repo_type="space")


try:
    from evaluate_metrics.{name}.{name} import {class_name}
except ModuleNotFoundError:  # paradox-hit is not installed
    sys.path.append(space_folder())
    from evaluate_metrics.{name}.{name} import {class_name}
'''
_METRIC_APP = """import sys
from pathlib import Path

# The metric's script has the repository's name, which must not hide a module of that name.
sys.path.sort(key=lambda folder: Path(folder).resolve() == Path(__file__).resolve().parent)
"""


def export(what: str, folder: Path, repo_name: str) -> str:
    """Write a checkpoint, a metric or the demo to `folder`. Returns the type of repository that it is for."""
    if what == "demo":
        export_demo(folder)
    elif what in METRIC_NAMES:
        export_metric(what, folder, repo_name)
    else:
        export_checkpoint(what, folder)
        return "model"
    return "space"


def export_checkpoint(checkpoint: str, folder: Path) -> None:
    """Saving anew brings the folder's code up to date. Nothing else that lies in a run's folder is taken."""
    model_type = model_type_of(checkpoint)
    if model_type == HitTransliterationConfig.model_type:  # it has no tokenizer
        HitForTransliteration.from_pretrained(released_checkpoint(checkpoint)).save_pretrained(folder)
    elif model_type in MODEL_PACKAGES:
        for part in load_checkpoint(checkpoint, model_type):
            part.save_pretrained(folder)
        add_pipeline(folder)
    else:
        raise InputError(f"{checkpoint} is a {model_type} model. Only PARADOX and HIT can be exported.")
    for name in ("README.md", "training.json", HASHES_FILE):
        if file := find_file(released_checkpoint(checkpoint), name):
            shutil.copyfile(file, folder / name)
    for weights in folder.rglob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)  # safetensors makes its files private


def export_metric(name: str, folder: Path, repo_name: str | None = None) -> None:
    """`evaluate.load` looks for a script that is named as its repository, or as its folder."""
    source = _folder_of("evaluate_metrics") / name
    _bundle(folder, ["evaluate_metrics", "modeling_hit"], [SHIPPED_TAGGER])
    script = _METRIC_SCRIPT.format(name=name, class_name=class_name_of(name))
    for stem in {name, repo_name or name}:
        (folder / f"{stem}.py").write_text(script, encoding="utf-8")
    app = (source / "app.py").read_text(encoding="utf-8")
    (folder / "app.py").write_text(
        _METRIC_APP + app.removeprefix("from pathlib import Path\n"), encoding="utf-8"
    )
    shutil.copyfile(source / "README.md", folder / "README.md")


def export_demo(folder: Path) -> None:
    _bundle(folder, ["evaluate_metrics", "modeling_hit", "modeling_paradox", "paradox_hit"], _DEMO_MODELS)
    (folder / "app.py").write_text(_DEMO_APP, encoding="utf-8")
    (folder / "README.md").write_text(_DEMO_CARD, encoding="utf-8")


def _bundle(folder: Path, packages: Iterable[str], models: Iterable[str]) -> None:
    for package in packages:
        shutil.copytree(_folder_of(package), folder / package, ignore=_NOT_SOURCE)
    for model in models:
        shutil.copytree(_folder_of(_MODELS) / model, folder / _MODELS / model, ignore=_NOT_SOURCE)
    shutil.copyfile(_folder_of(_MODELS) / "__init__.py", folder / _MODELS / "__init__.py")
    needed = [requirement for requirement in requires("paradox-hit") or () if "extra ==" not in requirement]
    (folder / "requirements.txt").write_text("\n".join(needed) + "\n", encoding="utf-8")


def _folder_of(package: str) -> Path:
    return Path(str(files(package)))


def push(folder: Path, repo_id: str, repo_type: str, private: bool = False) -> str:
    """Upload `folder`, and return the repository's address."""
    hub, sdk = HfApi(), "gradio" if repo_type == "space" else None
    try:
        url = hub.create_repo(
            repo_id, repo_type=repo_type, space_sdk=sdk, private=private or None, exist_ok=True
        )
        hub.upload_folder(repo_id=url.repo_id, repo_type=repo_type, folder_path=folder)
    except (HTTPError, HFValidationError) as error:
        raise InputError(f"The push to {hub.endpoint} failed: {error}") from error
    return str(url)
