"""Refuse a checkpoint that has a missing, damaged or foreign file.

transformers fills most such gaps with defaults or random weights, and the model then answers wrongly.
"""

import json
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import cached_file

from modeling_hit.errors import ModelInputError

_LOCATION_ARGUMENTS = ("cache_dir", "local_files_only", "revision", "subfolder", "token")
_KEY_OF_FILE = {"config.json": "model_type", "tokenizer.json": "added_tokens", "tfidf.json": "word_idf"}


def find_file(checkpoint: str | PathLike[str], name: str, **kwargs: Any) -> str | None:
    """The path of a file of a folder or Hub repository, or None. `kwargs` are those of `from_pretrained`."""
    location = {key: kwargs[key] for key in _LOCATION_ARGUMENTS if key in kwargs}
    try:
        return cached_file(fspath(checkpoint), name, **location)
    except OSError:
        return None


def read_json(
    checkpoint: str | PathLike[str], name: str, required: bool = True, **kwargs: Any
) -> dict[str, Any]:
    """The content of one of a checkpoint's JSON files. A missing file that is not `required` gives {}."""
    if (path := find_file(checkpoint, name, **kwargs)) is None:
        if required:
            raise ModelInputError(f"{checkpoint} has no {name}. Copy the whole folder of the model.")
        return {}
    try:
        content = json.loads(Path(path).read_text(encoding="utf-8"))
    except ValueError as error:
        raise damaged(checkpoint, name, error) from error
    if not isinstance(content, dict):
        raise damaged(checkpoint, name, "it holds no JSON object")
    if (key := _KEY_OF_FILE.get(name)) and key not in content:
        raise damaged(checkpoint, name, f"it has no {key}")
    return content


def read_config(checkpoint: str) -> dict[str, Any]:
    """The content of config.json. If the Hub cannot provide it, transformers' error says why."""
    if not Path(checkpoint).is_dir():
        cached_file(checkpoint, "config.json")
    return read_json(checkpoint, "config.json")


def damaged(checkpoint: str | PathLike[str] | None, name: str, cause: object) -> ModelInputError:
    return ModelInputError(f"{name} of {checkpoint} is damaged or cut off ({cause}). Copy it again.")


def check_tokenizer_files(checkpoint: str | PathLike[str], required: bool = True, **kwargs: Any) -> None:
    for name in ("tokenizer_config.json", "tokenizer.json"):
        read_json(checkpoint, name, required, **kwargs)


def check_tokenizer_fits(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, checkpoint: str) -> None:
    """Compare the sizes that the config and the tokenizer both have.

    A model that a user built may have spare embeddings. One that this project trained, which its
    training.json shows, has none.
    """
    sizes = {
        "tokenizer.json or tokenizer_config.json": ("vocab_size", len(tokenizer)),
        "tokenizer_config.json": ("character_vocab_size", getattr(tokenizer, "character_vocab_size", 0)),
        "tfidf.json": ("tfidf_size", getattr(tokenizer, "tfidf_size", 0)),
    }
    may_have_spare = find_file(checkpoint, "training.json") is None
    for name, (field, size) in sizes.items():
        wanted = getattr(model.config, field, 0)
        if wanted and size != wanted and not (may_have_spare and 0 < size < wanted):
            raise ModelInputError(
                f"{name} of {checkpoint} is missing, or belongs to another model: it gives a {field} of "
                f"{size:,}, and config.json has {wanted:,}. Copy the whole folder of the model."
            )
