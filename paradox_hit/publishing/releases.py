"""Put a trained checkpoint into model_cards/.

    python -m paradox_hit.publishing.releases CHECKPOINT model_cards/NAME

A released folder holds no copy of the source. One small file hands transformers the installed classes.
"""

import argparse
import re
import shutil
from pathlib import Path

from paradox_hit.checkpoints import model_type_of
from paradox_hit.errors import InputError, exit_on_bad_input
from paradox_hit.generation.rewriting.pipeline import add_pipeline

_CLASS_REFERENCE = re.compile(r'"(\w+)\.((?:Hit|Paradox)\w+)"')


def release(checkpoint: Path, folder: Path) -> None:
    if not (checkpoint / "config.json").is_file():
        raise InputError(f"{checkpoint} has no config.json. Give the folder of a finished model.")
    package = "modeling_" + model_type_of(str(checkpoint)).partition("-")[0]
    folder.mkdir(parents=True, exist_ok=True)
    classes = set()
    for file in checkpoint.iterdir():
        if file.name in ("config.json", "tokenizer_config.json"):
            settings = file.read_text(encoding="utf-8")
            classes |= {name for _, name in _CLASS_REFERENCE.findall(settings)}
            (folder / file.name).write_text(
                _CLASS_REFERENCE.sub(r'"installed.\2"', settings), encoding="utf-8"
            )
        elif file.is_file() and file.suffix != ".py":
            shutil.copyfile(file, folder / file.name)
    names = "".join(f"    {name},\n" for name in sorted(classes))
    (folder / "installed.py").write_text(
        '"""The installed classes. `save_pretrained` writes a folder that needs no package."""\n\n'
        f"from {package} import (  # noqa: F401\n{names})\n",
        encoding="utf-8",
    )
    add_pipeline(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("folder", type=Path)
    with exit_on_bad_input():
        release(**vars(parser.parse_args()))
