"""Run the folder that `paradox-hit export --format onnx` wrote, with onnxruntime alone."""

import json
import os
import re
from os import PathLike
from pathlib import Path
from typing import ClassVar, Self
from zlib import crc32

import numpy as np
import onnxruntime

from modeling_hit.errors import ModelInputError
from modeling_hit.predictors import Arrays, BaseClassifier, BaseTagger, Predictor, Settings
from modeling_hit.text_features import SPECIAL_TOKENS, Alphabet, Tfidf, WordEncoder

try:
    from modeling_hit.words import word_spans
except ImportError:  # No `regex`. The graph has the same pattern, spelt out for `re`.
    word_spans = None  # type: ignore[assignment]

GRAPH_FILE = "model.onnx"
FORMAT_VERSION = 1


class Graph:
    """An ONNX Runtime session that can be pickled. `threads` is OMP_NUM_THREADS, or else the usable cores."""

    def __init__(self, content: bytes, threads: int | None = None) -> None:
        self.content, self.threads = content, threads
        self._open()

    def _open(self) -> None:
        options = onnxruntime.SessionOptions()
        # Left to itself, ONNX Runtime takes every core of the machine, whatever this process may use.
        options.intra_op_num_threads = self.threads or _usual_threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # sizes depend on the words, so no batch's plan suits the next
        self.session = onnxruntime.InferenceSession(self.content, options, ["CPUExecutionProvider"])
        self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        self._input_names = [one.name for one in self.session.get_inputs()]

    @classmethod
    def read(cls, file: Path, threads: int | None = None) -> Self:
        content = file.read_bytes()
        try:
            graph = cls(content, threads)
        except Exception as error:  # ONNX Runtime's errors have no other base class
            raise ModelInputError(f"{file} is damaged or cut off ({error}). Copy it again.") from error
        if not 0 < (found := int(graph.metadata.get("format_version", 0))) <= FORMAT_VERSION:
            remedy = "Upgrade paradox-hit." if found else "Write it with paradox-hit export --format onnx."
            raise ModelInputError(f"{file} is not a graph of format {FORMAT_VERSION}. {remedy}")
        return graph

    def __call__(self, inputs: Arrays) -> np.ndarray:
        return self.session.run(None, {name: inputs[name] for name in self._input_names})[0]

    def __reduce__(self) -> tuple[type, tuple[bytes, int | None]]:
        return type(self), (self.content, self.threads)


def _usual_threads() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0


class _Vocabulary(dict[str, int]):
    """Read without `tokenizers`, whose interface differs before and after its version 1.0."""

    token_to_id = dict.get

    @classmethod
    def read(cls, file: Path) -> Self:
        stored = json.loads(file.read_bytes())
        return cls(stored["model"]["vocab"] | {one["content"]: one["id"] for one in stored["added_tokens"]})


class OnnxTokenizer(WordEncoder):
    def __init__(self, folder: Path) -> None:
        settings = json.loads((folder / "tokenizer_config.json").read_text(encoding="utf-8"))
        self.backend_tokenizer = _Vocabulary.read(folder / "tokenizer.json")
        self.alphabet = Alphabet(settings["characters"])
        self.max_word_length, self.do_lower_case = settings["max_word_length"], settings["do_lower_case"]
        self.tfidf = Tfidf.load(file) if (file := folder / "tfidf.json").is_file() else None
        self.pad_token_id, self.eos_token_id = map(list(SPECIAL_TOKENS).index, ("pad_token", "eos_token"))


class OnnxPredictor(Predictor):
    architecture: ClassVar[str]
    words_per_batch = 1024  # the outer branch's weights then stay in the processor's cache

    def __init__(self, graph: Graph, tokenizer: OnnxTokenizer) -> None:
        self.graph, self.tokenizer = graph, tokenizer
        config = json.loads(graph.metadata["config"])
        if config["architectures"] != [self.architecture]:
            raise ModelInputError(f"This is a {config['architectures'][0]}, and not a {self.architecture}.")
        self._settings = Settings.of(config)

    @classmethod
    def from_pretrained(cls, path: str | PathLike[str], threads: int | None = None) -> Self:
        """`path` is an exported folder."""
        folder = Path(path)
        if not (folder / GRAPH_FILE).is_file():
            raise ModelInputError(
                f"{path} has no {GRAPH_FILE}. Write it with paradox-hit export --format onnx."
            )
        graph = Graph.read(folder / GRAPH_FILE, threads)
        # A tokenizer of another model would give wrong labels without a sign.
        for name, checksum in json.loads(graph.metadata["checksums"]).items():
            if checksum_of(folder / name) != checksum:
                raise ModelInputError(
                    f"{name} of {path} is missing, damaged or another model's. Copy the whole folder."
                )
        return cls(graph, OnnxTokenizer(folder))

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def signature(self) -> str:
        return self.graph.metadata["signature"]

    def logits(self, inputs: Arrays) -> np.ndarray:
        return self.graph(inputs)

    def word_spans(self, text: str) -> list[tuple[int, int]]:
        if word_spans is not None:
            return word_spans(text)
        return [match.span() for match in re.finditer(self.graph.metadata["word_pattern"], text)]


def checksum_of(file: Path) -> int | None:
    """Of a text file, whichever line ends git has given it. None if it does not exist."""
    return crc32(file.read_bytes().replace(b"\r\n", b"\n")) if file.is_file() else None


class OnnxTagger(OnnxPredictor, BaseTagger):
    """As `WordTagger`."""

    architecture = "HitForTokenClassification"


class OnnxClassifier(OnnxPredictor, BaseClassifier):
    """As `TextClassifier`."""

    architecture = "HitForSequenceClassification"
