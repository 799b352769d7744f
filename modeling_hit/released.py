"""Find the checkpoints that ship with the package."""

from importlib.resources import files
from os import PathLike, fspath
from pathlib import Path

SHIPPED_TAGGER = "hit-hinglish-lid"
SHIPPED_CLASSIFIER = "hit-hinglish-sentiment"
SHIPPED_BASE = "hit-hinglish-base"
SHIPPED_ABUSE_CLASSIFIER = "hit-hinglish-abuse"
SHIPPED_LANGUAGE_CLASSIFIER = "hit-indic-lid"
SHIPPED_NAME_TAGGER = "hit-hinglish-ner"
SHIPPED_POS_TAGGER = "hit-hinglish-pos"
SHIPPED_TRANSLITERATOR = "hit-hinglish-translit"


def released_folder(name: str) -> Path:
    """Where the released checkpoint lies, even if the working directory has a folder of that name."""
    return Path(str(files("paradox_hit_models")), name)


def released_checkpoint(name: str) -> str:
    """The folder of the released checkpoint called `name`. Any other path or Hub id comes back unchanged."""
    folder = released_folder(name)
    return str(folder) if not Path(name).exists() and (folder / "config.json").is_file() else name


def is_released(checkpoint: str | PathLike[str], name: str) -> bool:
    """Whether `checkpoint` is the released one called `name`, by that name or by its folder."""
    return Path(released_checkpoint(fspath(checkpoint))).resolve() == released_folder(name).resolve()
