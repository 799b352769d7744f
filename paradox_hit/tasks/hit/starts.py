"""What a run starts from, kept so that it resumes though that checkpoint has changed or gone.

A resumed run takes all its weights from its own state. Of its start it needs the config and the tokenizer.
"""

import json
import lzma
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from transformers import PreTrainedModel

from modeling_hit import HitConfig, HitTokenizer
from modeling_hit.checkpoint_files import find_file
from modeling_hit.released import released_checkpoint
from paradox_hit.checkpoints import load_checkpoint, load_config

_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "tfidf.json")
# Those files of the first released models, by name. The runs of their time kept no record of their start.
_FIRST_RELEASES = Path(__file__).with_name("first_releases.json.xz")


class Start(NamedTuple):
    config: HitConfig
    tokenizer: HitTokenizer
    model: PreTrainedModel | None  # None where the run has its own weights already
    record: dict[str, Any]  # for `Task.start`


def open_start(checkpoint: str, resumes: bool = False, record: Mapping[str, Any] | None = None) -> Start:
    """`record` is what the unfinished run kept, if the run `resumes` and kept any."""
    path = Path(released_checkpoint(checkpoint))
    if record and record["checkpoint"] == checkpoint:
        return _from_files(checkpoint, record["files"])
    if resumes and not record and (path / "installed.py").is_file():
        first_releases = json.loads(lzma.decompress(_FIRST_RELEASES.read_bytes()))
        if files := first_releases.get(path.resolve().name):
            return _from_files(checkpoint, files)
    config = load_config(checkpoint, "hit")
    model, tokenizer = load_checkpoint(checkpoint, "hit")
    found = {name: find_file(released_checkpoint(checkpoint), name) for name in _FILES}
    files = {name: Path(file).read_text(encoding="utf-8") for name, file in found.items() if file}
    return Start(config, tokenizer, model, {"checkpoint": checkpoint, "files": files})


def _from_files(checkpoint: str, files: Mapping[str, str]) -> Start:
    with TemporaryDirectory() as folder:
        for name in files.keys() & _FILES:
            Path(folder, name).write_text(files[name], encoding="utf-8")
        config, tokenizer = HitConfig.from_pretrained(folder), HitTokenizer.from_pretrained(folder)
    return Start(config, tokenizer, None, {"checkpoint": checkpoint, "files": files})
