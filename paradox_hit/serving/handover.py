"""Released models that start on ONNX Runtime, and move to the quicker C kernel if the input proves long."""

from pathlib import Path

import numpy as np

from modeling_hit.onnx_models import Graph, OnnxClassifier, OnnxPredictor, OnnxTagger, OnnxTokenizer
from modeling_hit.predictors import Arrays, Predictor
from paradox_hit.serving.graph_cache import released_folders

WORDS_BEFORE_TORCH = 50_000  # by then ONNX Runtime has lost as much time as importing torch takes


class _HandsOver(OnnxPredictor):
    def __init__(self, graph: Graph, folder: Path) -> None:
        super().__init__(graph, OnnxTokenizer(folder))
        self.name, self.words_seen = folder.name, 0  # not the path: a pickle may travel to another machine
        self.successor: Predictor | None = None

    def logits(self, inputs: Arrays) -> np.ndarray:
        self.words_seen += int(inputs["attention_mask"].sum())
        if self.successor is None and self.words_seen > WORDS_BEFORE_TORCH:
            from modeling_hit import TextClassifier, WordTagger

            folder = next(folder for folder in released_folders() if folder.name == self.name)
            self.successor = (WordTagger if isinstance(self, OnnxTagger) else TextClassifier).from_pretrained(
                folder
            )
            self.words_per_batch = self.successor.words_per_batch
        return self.successor.logits(inputs) if self.successor else super().logits(inputs)


class QuickTagger(_HandsOver, OnnxTagger):
    pass


class QuickClassifier(_HandsOver, OnnxClassifier):
    pass


HANDING_OVER: dict[type, type[_HandsOver]] = {OnnxTagger: QuickTagger, OnnxClassifier: QuickClassifier}
