"""The ONNX graphs of the released models. Each is made from the shipped weights on first use, and kept."""

import json
import logging
import os
import subprocess
import sys
from contextlib import suppress
from hashlib import sha256
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from modeling_hit.errors import ModelInputError
from paradox_hit.atomic import atomic_file, check_writable
from paradox_hit.errors import InputError

if TYPE_CHECKING:
    from modeling_hit.onnx_models import Graph

logger = logging.getLogger(__name__)

CACHE_VARIABLE = "PARADOX_HIT_CACHE"
_TRANSLITERATOR = "HitForTransliteration"
_WITH_A_GRAPH = ("HitForTokenClassification", "HitForSequenceClassification", _TRANSLITERATOR)
_GRAPHS_KEPT = 3  # of each model, since several installs may share the cache


def architecture_of(folder: Path) -> str:
    return json.loads((folder / "config.json").read_bytes())["architectures"][0]


def released_folders() -> list[Path]:
    """Those of the released models that can have a graph."""
    configs = sorted(Path(str(files("paradox_hit_models"))).resolve().glob("hit-*/config.json"))
    return [config.parent for config in configs if architecture_of(config.parent) in _WITH_A_GRAPH]


def cached_graph(folder: Path) -> "Graph | None":
    """The graph of a released model. None if there is none and none can be made."""
    file = _file_of(folder)
    if (graph := _read(file)) or not find_spec("onnx"):
        return graph
    try:
        check_writable(file)
    except InputError as error:
        logger.warning("%s Set %s to start quickly. This run uses torch.", error, CACHE_VARIABLE)
        return None
    if sys.stderr.isatty():  # as with progress bars, a log has no use for it
        logger.warning("Converting %s to ONNX, once, in %s.", folder.name, file.parent)
    # In a process of its own, so that this one stays free of torch. It must import what this one does.
    done = subprocess.run(
        [sys.executable, "-P", "-m", "paradox_hit.serving", folder.name],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if not (graph := _read(file)):
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        logger.warning("That failed (%s). This run uses torch.", cause or f"status {done.returncode}")
    return graph


def make_graph(folder: Path) -> Path:
    """Write the graph, unless the cache has it whole. Any number of processes may do so at once."""
    file = _file_of(folder)
    if not _read(file):
        check_writable(file)
        content = _export(folder)
        with atomic_file(file) as scratch:
            scratch.write_bytes(content)
        _drop_old_graphs(file)
    return file


def _file_of(folder: Path) -> Path:
    """The name has a hash of the model and of the code that records it, so no graph outlives either."""
    layers = sorted(Path(str(files("modeling_hit"))).glob("*.py"))
    exporter, digest = Path(__file__).with_name("onnx_export.py"), sha256()
    for source in (folder / "config.json", folder / "model.safetensors", *layers, exporter):
        digest.update(source.read_bytes())
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111, there may be no home
    cache = Path(os.environ.get(CACHE_VARIABLE) or Path(caches, "paradox-hit"))
    return cache / f"{folder.name}.{digest.hexdigest()[:16]}.onnx"


def _read(file: Path) -> "Graph | None":
    from modeling_hit.onnx_models import Graph

    try:
        return Graph.read(file)
    except (OSError, ModelInputError):
        return None


def _export(folder: Path) -> bytes:
    from modeling_hit import HitForTransliteration
    from paradox_hit.serving.onnx_export import load_predictor, predictor_graph, transducer_graph

    if architecture_of(folder) == _TRANSLITERATOR:
        return transducer_graph(HitForTransliteration.from_pretrained(str(folder)))
    return predictor_graph(load_predictor(str(folder)))


def _drop_old_graphs(newest: Path) -> None:
    graphs = newest.parent.glob(f"{Path(newest.stem).stem}.{'[0-9a-f]' * 16}.onnx")
    with suppress(OSError):  # another process, or another user, may have a hand in it
        for file in sorted(graphs, key=lambda file: file.stat().st_mtime)[:-_GRAPHS_KEPT]:
            file.unlink()
