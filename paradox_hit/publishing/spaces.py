"""A metric or the demo as a Gradio Space that brings its own copy of the source and the models."""

import shutil
from collections.abc import Iterable
from importlib.metadata import requires
from importlib.resources import files
from pathlib import Path

from modeling_hit.tagging import SHIPPED_TAGGER

_MODELS = "paradox_hit_models"
_DEMO_MODELS = ("paradox-hinglish", SHIPPED_TAGGER, "hit-hinglish-pos", "hit-hinglish-sentiment")
_NOT_SOURCE = shutil.ignore_patterns("__pycache__", "*.so", "*.pyd", "*.c", "*.h")
_DEMO_APP = """from paradox_hit.demo.actions import Demo
from paradox_hit.demo.page import build_page

if __name__ == "__main__":
    build_page(Demo.load()).launch()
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

Writes Hinglish the way a given author would, and finds the languages, parts of speech and sentiment of a
text. The cards in `paradox_hit_models/` give each model's data, terms and limits.
"""


def export_metric(name: str, folder: Path) -> None:
    shutil.copytree(_folder_of("evaluate_metrics") / name, folder, ignore=_NOT_SOURCE, dirs_exist_ok=True)
    _bundle(folder, ["evaluate_metrics", "modeling_hit"], [SHIPPED_TAGGER])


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
