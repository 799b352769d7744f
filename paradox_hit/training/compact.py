"""Store a finished checkpoint in half the room, as the released ones are."""

import json
from pathlib import Path

from safetensors.torch import load_file, save
from transformers.utils import SAFE_WEIGHTS_NAME

from paradox_hit.atomic import atomic_file
from paradox_hit.errors import InputError

_LARGE_JSON_FILES = ("tokenizer.json", "tfidf.json")


def compact_checkpoint(folder: str | Path) -> None:
    """Rewrite the weights in 16 bits, and the vocabularies without white space. Score the model afterwards.

    config.json keeps its dtype, so `from_pretrained` widens the weights again.
    """
    file = Path(folder, SAFE_WEIGHTS_NAME)
    weights = {name: own.half() if own.is_floating_point() else own for name, own in load_file(file).items()}
    if overflowing := [name for name, own in weights.items() if not own.isfinite().all()]:
        raise InputError(f"{overflowing[0]} of {folder} has values that 16 bits cannot hold.")
    contents = {file: save(weights, metadata={"format": "pt"})}
    for file in (Path(folder, name) for name in _LARGE_JSON_FILES):
        if file.is_file():
            text = json.dumps(json.loads(file.read_bytes()), ensure_ascii=False, separators=(",", ":"))
            contents[file] = text.encode()
    for file, content in contents.items():
        with atomic_file(file) as scratch:
            scratch.write_bytes(content)
