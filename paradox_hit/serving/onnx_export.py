"""Record a HIT model as an ONNX graph, and write the folder that runs it without torch."""

import io
import json
import shutil
import sys
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import regex
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers import PreTrainedModel

from modeling_hit import HitForTransliteration, TextClassifier, WordTagger, onnx_models
from modeling_hit.character_transducer import input_ids
from modeling_hit.checkpoint_files import find_file
from modeling_hit.letters import ROMAN_HINDI
from modeling_hit.onnx_models import FORMAT_VERSION, GRAPH_FILE, checksum_of
from modeling_hit.outer_attention import use_outer_attention_backend
from modeling_hit.released import released_checkpoint
from modeling_hit.remote_code import export_source
from modeling_hit.tagging import TorchPredictor
from modeling_hit.words import WORD_PATTERN
from paradox_hit.checkpoints import load_config
from paradox_hit.errors import InputError

RUNTIME_PACKAGE = "hit_onnx"
_PREDICTORS = {kind.model_class.__name__: kind for kind in (WordTagger, TextClassifier)}
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", "tfidf.json")
_OPSET = 17
_SMALLEST_QUANTIZED = 4096  # numbers in a matrix
_NARROWEST_ROW = 16  # narrower rows share their scales


def export_onnx(checkpoint: str, folder: Path, int8: bool = False) -> None:
    """Write the graph, the tokenizer's files, the card, and the package `hit_onnx` that runs them."""
    predictor = load_predictor(checkpoint)
    predictor.tokenizer.save_pretrained(folder)
    for code in folder.glob("*.py"):  # the tokenizer's, which needs transformers
        code.unlink()
    checksums = {name: checksum_of(folder / name) for name in _TOKENIZER_FILES}
    (folder / GRAPH_FILE).write_bytes(predictor_graph(predictor, int8, checksums))
    predictor.model.config.to_json_file(folder / "config.json")
    export_source(Path(onnx_models.__file__), folder / RUNTIME_PACKAGE)
    (folder / RUNTIME_PACKAGE / "__init__.py").write_text(
        '"""Runs the model of this folder with onnxruntime."""\n\n'
        "from .onnx_models import OnnxClassifier, OnnxTagger\n",
        encoding="utf-8",
    )
    if card := find_file(released_checkpoint(checkpoint), "README.md"):
        shutil.copyfile(card, folder / "README.md")


def load_predictor(checkpoint: str) -> TorchPredictor:
    kind = (load_config(checkpoint, "hit").architectures or ["config without a model"])[0]
    if kind not in _PREDICTORS:
        raise InputError(f"{checkpoint} is a {kind}. Only HIT's classifiers and taggers export to ONNX.")
    return _PREDICTORS[kind].from_pretrained(checkpoint)


def predictor_graph(
    predictor: TorchPredictor, int8: bool = False, checksums: Mapping[str, int | None] | None = None
) -> bytes:
    """Its inputs are those that the tokenizer returns and the model reads, and its output is `logits`."""
    config, signature = predictor.model.config, predictor.signature
    example = predictor.tokenizer(["a b c", "d"], padding=True, return_tensors="pt")
    inputs = {name: example[name] for name in predictor.tokenizer.model_input_names}
    axes = {name: {0: "batch", 1: "features" if name.startswith("tfidf") else "words"} for name in inputs}
    axes["logits"] = {0: "batch", 1: "words"} if isinstance(predictor, WordTagger) else {0: "batch"}
    graph = _record(_NeverEmpty(predictor.model.float(), list(inputs)), inputs, axes)
    if int8:
        _quantize(graph.graph)
    return _with_metadata(
        graph,
        config=json.dumps({**config.to_dict(), "architectures": [predictor.model_class.__name__]}),
        signature=f"{signature}+int8" if int8 else signature,
        checksums=json.dumps(checksums or {}),
        word_pattern=pattern_for_re(),
    )


@cache
def pattern_for_re() -> str:
    """`WORD_PATTERN` for Python's `re`, which lacks Unicode's properties and has other spaces."""
    everything = "".join(map(chr, range(sys.maxunicode + 1)))

    @cache
    def ranges(name: str) -> str:
        runs = regex.finditer(f"{name}+", everything)
        return "".join(f"\\U{run.start():08x}-\\U{run.end() - 1:08x}" for run in runs)

    in_brackets = WORD_PATTERN.replace(r"\S", r"[^\s]").replace(r"=\p{N}", r"=[\p{N}]")
    return regex.sub(r"\\s|\\p\{\w+\}", lambda found: ranges(found[0]), in_brackets)


def transducer_graph(model: HitForTransliteration) -> bytes:
    """The transliterator's character model."""
    inputs = {"input_ids": input_ids(["kya", "hua"], [ROMAN_HINDI] * 2)}
    axes = {"input_ids": {0: "words", 1: "letters"}, "logits": {0: "words", 1: "slots"}}
    return _with_metadata(_record(model.transducer.float(), inputs, axes))


class _NeverEmpty(nn.Module):
    """Adds a short text to each batch, and drops its result: ONNX reshapes empty tensors wrongly."""

    def __init__(self, model: PreTrainedModel, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names
        config = model.config
        # A zero-shot model needs a text, the end token and a label.
        self.filler = torch.tensor([config.unk_token_id, config.eos_token_id, config.unk_token_id])

    def forward(self, *tensors: Tensor) -> Tensor:
        given, extra = dict(zip(self.names, tensors, strict=True)), len(self.filler)
        inputs = {name: pad(one, (*[0, 0] * (one.ndim - 2), 0, extra, 0, 1)) for name, one in given.items()}
        words = given["input_ids"].shape[1]
        for name, row in (("input_ids", self.filler), ("attention_mask", torch.ones_like(self.filler))):
            inputs[name] = torch.cat([inputs[name][:-1], pad(row, (0, words))[None]])
        logits = self.model(**inputs, output_attentions=False, output_hidden_states=False).logits[:-1]
        return logits[:, :-extra] if logits.ndim == 3 else logits


def _record(module: nn.Module, inputs: dict[str, Tensor], axes: dict[str, dict[int, str]]) -> onnx.ModelProto:
    # torch's newer exporter takes ten times as long, which the first run of a command would have to wait.
    with (
        io.BytesIO() as file,
        torch.no_grad(),
        use_outer_attention_backend("torch"),
        warnings.catch_warnings(),
    ):
        # The tracer warns of each check on a shape, and of its own age.
        for kind in (torch.jit.TracerWarning, DeprecationWarning, FutureWarning, UserWarning):
            warnings.simplefilter("ignore", kind)
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=["logits"],
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
        return onnx.load_from_string(file.getvalue())


def _quantize(graph: onnx.GraphProto) -> None:
    """Store each large matrix as int8 and scales. Sums stay in float32, so no text depends on its batch."""
    nodes = []
    for tensor in list(graph.initializer):
        weight, name = numpy_helper.to_array(tensor), tensor.name
        if weight.dtype != np.float32 or weight.ndim != 2 or weight.size < _SMALLEST_QUANTIZED:
            continue
        largest = np.abs(weight).max(int(weight.shape[1] >= _NARROWEST_ROW), keepdims=True)
        scales = np.where(largest > 0, largest / 127, 1).astype(np.float32)
        tensor.CopyFrom(numpy_helper.from_array((weight / scales).round().astype(np.int8), f"{name}.int8"))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
        nodes += [
            helper.make_node("Cast", [f"{name}.int8"], [f"{name}.float"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [f"{name}.float", f"{name}.scales"], [name]),
        ]
    for node in reversed(nodes):
        graph.node.insert(0, node)


def _with_metadata(graph: onnx.ModelProto, **metadata: str) -> bytes:
    helper.set_model_props(graph, {**metadata, "format_version": str(FORMAT_VERSION)})
    return graph.SerializeToString()
