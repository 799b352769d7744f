"""Tag the words of raw text, or classify it, with a HIT model in torch."""

import hashlib
import os
from os import PathLike, fspath
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch

from modeling_hit.checkpoint_files import check_tokenizer_fits, read_config
from modeling_hit.errors import ModelInputError
from modeling_hit.hit_heads import MATCH_LABELS
from modeling_hit.modeling_hit import HitForMaskedLM, HitForSequenceClassification, HitForTokenClassification
from modeling_hit.predictors import Arrays, BaseClassifier, BaseTagger, Predictor, Settings
from modeling_hit.predictors import TaggedWord as TaggedWord
from modeling_hit.predictors import length_batches as length_batches
from modeling_hit.released import (
    SHIPPED_BASE,
    SHIPPED_CLASSIFIER,
    SHIPPED_TAGGER,
    is_released,
    released_checkpoint,
    released_folder,
)
from modeling_hit.tokenization_hit import HitTokenizer
from modeling_hit.words import word_spans

# OpenMP's threads do not survive a fork, so a worker of `datasets.map` would wait for them for ever. Like the
# workers of torch's DataLoader, it gets one thread.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))

_Model = HitForTokenClassification | HitForSequenceClassification


class TorchPredictor(Predictor):
    tokenizer: HitTokenizer
    model_class: ClassVar[type[_Model]]
    kind: ClassVar[str]
    shipped: ClassVar[str]

    def __init__(self, model: _Model, tokenizer: HitTokenizer) -> None:
        # Not isinstance: a checkpoint's remote code has its own copies of these classes.
        heads = [self.model_class.stored_name, *(["label_matcher"] if self.kind == "text" else [])]
        if not any(hasattr(model, head) for head in heads) or not hasattr(tokenizer, "encode_words"):
            raise ModelInputError(
                f"A {type(self).__name__} needs a HIT {self.kind} classifier and its tokenizer, "
                f"not a {type(model).__name__} and a {type(tokenizer).__name__}."
            )
        self.model, self.tokenizer = model, tokenizer

    @classmethod
    def from_pretrained(
        cls, path: str | PathLike[str] | None = None, device: str | torch.device = "cpu"
    ) -> Self:
        """`path` is a folder or a Hub id. None is the shipped language tagger, or sentiment model."""
        name = released_checkpoint(cls.shipped if path is None else fspath(path))
        kinds = read_config(name).get("architectures") or ["config without a model"]
        if kinds != [cls.model_class.__name__]:
            raise ModelInputError(f"{name} is a {kinds[0]}, and not a HIT {cls.kind} classifier.")
        model, tokenizer = cls.model_class.from_pretrained(name), HitTokenizer.from_pretrained(name)
        check_tokenizer_fits(model, tokenizer, name)
        return cls(model.to(device), tokenizer)

    @property
    def settings(self) -> Settings:
        return Settings.of(vars(self.model.config))

    @property
    def signature(self) -> str:
        digest = hashlib.sha256()
        for _, weight in sorted(self.model.state_dict().items()):
            if weight.is_floating_point():
                digest.update(weight.cpu().float().contiguous().numpy())
        return f"{Path(self.model.name_or_path).name or 'hit'}@{digest.hexdigest()[:8]}"

    def logits(self, inputs: Arrays) -> np.ndarray:
        tensors = {name: torch.from_numpy(array).to(self.model.device) for name, array in inputs.items()}
        was_training = self.model.training
        self.model.eval()
        try:
            with torch.no_grad():
                return self.model(**tensors).logits.float().cpu().numpy()
        finally:
            self.model.train(was_training)

    def word_spans(self, text: str) -> list[tuple[int, int]]:
        return word_spans(text)


class WordTagger(TorchPredictor, BaseTagger):
    """`WordTagger.from_pretrained()("kya hua")` gives two `TaggedWord`s; many texts give a list each."""

    model_class, kind, shipped = HitForTokenClassification, "token", SHIPPED_TAGGER


class TextClassifier(TorchPredictor, BaseClassifier):
    """`TextClassifier.from_pretrained()("mast movie")` gives a `Prediction`; many texts give a list."""

    model_class, kind, shipped = HitForSequenceClassification, "text", SHIPPED_CLASSIFIER

    @classmethod
    def from_pretrained(
        cls, path: str | PathLike[str] | None = None, device: str | torch.device = "cpu"
    ) -> Self:
        """The released base becomes a zero-shot model, since its vectors of texts and labels compare well."""
        if path is None or not is_released(path, SHIPPED_BASE):
            return super().from_pretrained(path, device)
        base = HitForMaskedLM.from_pretrained(released_folder(SHIPPED_BASE))
        base.config.update({"match_labels": True, "id2label": dict(enumerate(MATCH_LABELS))})
        model = HitForSequenceClassification(base.config)
        model.hit = base.hit
        return cls(model.eval().to(device), HitTokenizer.from_pretrained(released_folder(SHIPPED_BASE)))
