"""Make `evaluate.load("cm_bleu")` work by leaving a one-line module in evaluate's cache."""

import hashlib
import logging
import os
import sys
import tempfile
from pathlib import Path

METRIC_NAMES = ("cm_bleu", "cm_rouge", "cm_ks", "cmi", "code_mixing_stats")


def register_bare_names() -> None:
    """Write the modules that are missing. A cache that cannot be written only costs the bare names."""
    try:
        for name in METRIC_NAMES:
            _register(name, _modules_cache() / "evaluate_modules" / "metrics" / f"evaluate-metric--{name}")
    except (OSError, RuntimeError) as error:  # RuntimeError: the user has no home folder
        logging.getLogger(__name__).warning(
            "The code-mixing metrics cannot be loaded by name (%s). "
            "Set HF_MODULES_CACHE to a folder that can be written.",
            error,
        )


def class_name_of(metric: str) -> str:
    return metric.title().replace("_", "")


def _modules_cache() -> Path:
    if config := sys.modules.get("evaluate.config"):
        return Path(config.HF_MODULES_CACHE)
    # The rule of evaluate.config, which takes seconds to import.
    home = os.getenv("HF_HOME", Path(os.getenv("XDG_CACHE_HOME", "~/.cache"), "huggingface"))
    return Path(os.getenv("HF_MODULES_CACHE") or Path(home).expanduser() / "modules")


def _register(name: str, folder: Path) -> None:
    source = f"from evaluate_metrics.{name}.{name} import {class_name_of(name)}\n"
    script = folder / hashlib.sha256(source.encode()).hexdigest() / f"{name}.py"
    if script.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    # evaluate fails on a version folder without its script, so the two appear in one step.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        version = Path(scratch, "version")
        version.mkdir()
        (version / script.name).write_text(source, encoding="utf-8")
        try:
            version.rename(script.parent)
        except OSError:  # the folder is there already, as when another process came first
            (version / script.name).replace(script)
