"""Open a tagger or a classifier on the runtime that answers soonest: ONNX Runtime, or else torch."""

import os
import sys
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from modeling_hit.letters import Transducer
from modeling_hit.predictors import BaseClassifier, BaseTagger
from modeling_hit.released import (
    SHIPPED_BASE,
    SHIPPED_CLASSIFIER,
    SHIPPED_TAGGER,
    SHIPPED_TRANSLITERATOR,
    is_released,
    released_checkpoint,
)
from paradox_hit.errors import InputError
from paradox_hit.serving.graph_cache import architecture_of, cached_graph, released_folders

if TYPE_CHECKING:
    from modeling_hit.character_transducer import CharacterTransducer
    from modeling_hit.onnx_models import Graph, OnnxClassifier, OnnxTagger
    from modeling_hit.tagging import TorchPredictor

RUNTIME_VARIABLE = "PARADOX_HIT_RUNTIME"
_RUNTIMES = ("auto", "onnx", "torch")

OnTorch = TypeVar("OnTorch", bound="TorchPredictor")
OnOnnx = TypeVar("OnOnnx", "OnnxTagger", "OnnxClassifier")


def load_tagger(checkpoint: str = SHIPPED_TAGGER, device: str = "cpu") -> BaseTagger:
    """`checkpoint` is a released name, a Hub id, or a folder, which may be an exported one."""
    if tagger := onnx_tagger(checkpoint, device):
        return tagger
    from modeling_hit import WordTagger

    return _on_torch(WordTagger, checkpoint, device, "Tagging")


def load_classifier(checkpoint: str = SHIPPED_CLASSIFIER, device: str = "cpu") -> BaseClassifier:
    """As `load_tagger`."""
    if _suits_onnx(checkpoint, device):
        from modeling_hit.onnx_models import OnnxClassifier

        if classifier := _on_onnx(OnnxClassifier, checkpoint):
            return classifier
    from modeling_hit import TextClassifier

    return _on_torch(TextClassifier, checkpoint, device, "Classifying")


def onnx_tagger(checkpoint: str, device: str) -> BaseTagger | None:
    """None where torch should run it."""
    if not _suits_onnx(checkpoint, device):
        return None
    from modeling_hit.onnx_models import OnnxTagger

    return _on_onnx(OnnxTagger, checkpoint)


def onnx_standard_spellings() -> Callable[[Iterable[str]], dict[str, str]] | None:
    """The released `Speller.standard_spellings`. None where torch should run it."""
    folder = Path(released_checkpoint(SHIPPED_TRANSLITERATOR)).resolve()
    if not (
        _suits_onnx(str(folder), "cpu") and folder in released_folders() and (graph := cached_graph(folder))
    ):
        return None
    from safetensors.numpy import load_file

    from modeling_hit.speller import Speller
    from modeling_hit.word_model import WordModel

    arrays = {
        name.removeprefix("word_model."): one for name, one in load_file(folder / "model.safetensors").items()
    }
    # Spelling in Roman letters asks the character model for its lattices alone.
    transducer = cast("CharacterTransducer", _OnnxTransducer(graph))
    return Speller(transducer, WordModel.from_arrays(arrays), {}).standard_spellings


class _OnnxTransducer(Transducer):
    def __init__(self, graph: "Graph") -> None:
        self.graph = graph

    def logits(self, ids: np.ndarray) -> np.ndarray:
        return self.graph({"input_ids": ids})


def _is_exported(checkpoint: str) -> bool:
    folder = Path(checkpoint)
    return (folder / "model.onnx").is_file() and not (folder / "model.safetensors").exists()


def _suits_onnx(checkpoint: str, device: str) -> bool:
    if (runtime := os.environ.get(RUNTIME_VARIABLE) or "auto") not in _RUNTIMES:
        raise InputError(f"{RUNTIME_VARIABLE} is {runtime!r}, but must be one of: {', '.join(_RUNTIMES)}.")
    is_installed = find_spec("onnxruntime") is not None
    if _is_exported(checkpoint):
        if device != "cpu":
            raise InputError(f"{checkpoint} is an ONNX folder, which runs on the CPU and not on {device!r}.")
        runtime = "onnx"
    if runtime == "onnx" and not is_installed:
        raise InputError("ONNX Runtime is not installed. Run: pip install 'paradox-hit[onnx]'")
    # A program that has imported torch has no time left to save.
    is_wanted = runtime == "onnx" or (runtime == "auto" and "torch" not in sys.modules)
    return is_wanted and is_installed and device == "cpu"


def _on_onnx(kind: type[OnOnnx], checkpoint: str) -> OnOnnx | None:
    from modeling_hit.onnx_models import OnnxTokenizer
    from paradox_hit.serving.handover import HANDING_OVER

    if _is_exported(checkpoint):
        return kind.from_pretrained(checkpoint)
    folder = Path(released_checkpoint(checkpoint)).resolve()
    if folder not in released_folders() or architecture_of(folder) != kind.architecture:
        return None
    if not (graph := cached_graph(folder)):
        return None
    if os.environ.get(RUNTIME_VARIABLE) == "onnx":
        return kind(graph, OnnxTokenizer(folder))
    return cast(OnOnnx, HANDING_OVER[kind](graph, folder))


def _on_torch(kind: type[OnTorch], checkpoint: str, device: str, job: str) -> OnTorch:
    from paradox_hit.checkpoints import load_config
    from paradox_hit.ranks import choose_device

    chosen = choose_device(device)
    found = (load_config(checkpoint, "hit").architectures or ["config without a model"])[0]
    is_zero_shot = kind.kind == "text" and is_released(checkpoint, SHIPPED_BASE)
    if found != kind.model_class.__name__ and not is_zero_shot:
        raise InputError(f"{checkpoint} is a {found}. {job} needs a {kind.kind} classifier.")
    return kind.from_pretrained(checkpoint, chosen)
