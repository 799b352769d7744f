"""The transliteration model, its config and its pipeline."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import Pipeline, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import CausalLMOutput
from transformers.utils import CONFIG_NAME, SAFE_WEIGHTS_NAME

from modeling_hit.character_transducer import CharacterTransducer
from modeling_hit.checkpoint_files import damaged, find_file
from modeling_hit.errors import ModelInputError
from modeling_hit.modeling_hit import HitForTokenClassification
from modeling_hit.remote_code import SavesItsCode
from modeling_hit.speller import Speller
from modeling_hit.tagging import WordTagger
from modeling_hit.tokenization_hit import HitTokenizer
from modeling_hit.transliteration import MODEL_TYPE, Conversion, Transliterator
from modeling_hit.word_model import WordModel

FORMAT_VERSION = 1
TRANSLITERATION_TASK = "transliteration"
_TAGGER_FOLDER = "tagger"

_Output = dict[str, Any] | list[dict[str, Any]]


class HitTransliterationConfig(PreTrainedConfig):
    """Args:
    d_model, ffn_dim: The character model's widths.
    dilations: For each of its layers, how far away the two letters are that it looks at.
    word_model_sizes: The length of each tensor of the word model.
    english_shorthand: What `normalize` makes of chat spellings such as "plz".
    """

    model_type = MODEL_TYPE

    d_model: int = 160
    ffn_dim: int = 256
    dilations: list[int] | tuple[int, ...] = (1, 1, 2, 1, 3, 1)
    word_model_sizes: dict[str, int] | None = None
    english_shorthand: dict[str, str] | None = None
    format_version: int = FORMAT_VERSION

    @classmethod
    def register_for_auto_class(cls, auto_class: str | type | None = None) -> None:
        """Do nothing: the model's `save_pretrained` writes the code."""


class HitForTransliteration(SavesItsCode, PreTrainedModel):
    """`forward` runs the character model, for training. `transliterator()` converts text."""

    config: HitTransliterationConfig
    auto_classes = {
        "AutoConfig": "modeling_transliteration.HitTransliterationConfig",
        "AutoModel": "modeling_transliteration.HitForTransliteration",
    }

    def __init__(self, config: HitTransliterationConfig) -> None:
        if config.format_version > FORMAT_VERSION:
            raise ModelInputError(
                f"This checkpoint has format {config.format_version}, and this code reads up to "
                f"{FORMAT_VERSION}. Upgrade paradox-hit."
            )
        super().__init__(config)
        self.transducer = CharacterTransducer(config.d_model, config.ffn_dim, config.dilations)
        self.word_model = nn.Module()
        for name, empty in WordModel().to_tensors().items():
            if config.word_model_sizes:
                self.word_model.register_buffer(
                    name, torch.zeros(config.word_model_sizes[name], dtype=empty.dtype)
                )
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            nn.init.normal_(module.weight, std=0.03)
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.3)
        if isinstance(module, nn.LayerNorm):
            nn.init.ones_(module.weight)
        if isinstance(module, nn.Linear | nn.LayerNorm):
            nn.init.zeros_(module.bias)

    def forward(self, input_ids: Tensor, labels: Tensor | None = None) -> CausalLMOutput:
        logits = self.transducer(input_ids)
        loss = None if labels is None else self.transducer.loss(logits, input_ids, labels)
        return CausalLMOutput(loss=loss, logits=logits)

    def set_word_model(self, word_model: WordModel) -> None:
        tensors = word_model.to_tensors()
        self.config.word_model_sizes = {name: len(tensor) for name, tensor in tensors.items()}
        for name, tensor in tensors.items():
            self.word_model.register_buffer(name, tensor.to(self.device))

    def transliterator(self, tagger: WordTagger | None = None) -> Transliterator:
        tensors = self.word_model.state_dict()
        word_model = WordModel.from_tensors(tensors) if tensors else WordModel()
        speller = Speller(self.transducer, word_model, self.config.english_shorthand or {})
        return Transliterator(speller, tagger or self._load_tagger())

    def _load_tagger(self) -> WordTagger:
        """The one saved with this checkpoint, or else the shipped one."""
        path = self.name_or_path
        if not path or find_file(path, CONFIG_NAME, subfolder=_TAGGER_FOLDER) is None:
            return WordTagger.from_pretrained(device=str(self.device))
        return WordTagger(
            HitForTokenClassification.from_pretrained(path, subfolder=_TAGGER_FOLDER).to(self.device),
            HitTokenizer.from_pretrained(path, subfolder=_TAGGER_FOLDER),
        )

    @classmethod
    def from_pretrained(
        cls, path: str | PathLike[str], /, *args: Any, output_loading_info: bool = False, **kwargs: Any
    ) -> Any:
        """As `PreTrainedModel.from_pretrained`, but weights that are damaged or do not fit are an error."""
        kwargs["ignore_mismatched_sizes"] = True
        try:
            model, info = super().from_pretrained(path, *args, output_loading_info=True, **kwargs)
        except SafetensorError as error:
            raise damaged(path, SAFE_WEIGHTS_NAME, error) from error
        if info["missing_keys"] or info["unexpected_keys"] or info["mismatched_keys"]:
            raise ModelInputError(
                f"{SAFE_WEIGHTS_NAME} and {CONFIG_NAME} of {path} belong to different models. "
                "Copy the whole folder of the model."
            )
        return (model, info) if output_loading_info else model

    def save_pretrained(
        self, save_directory: str | PathLike[str], is_main_process: bool = True, *args: Any, **kwargs: Any
    ) -> None:
        """Also writes the code and the language tagger, so that the folder needs no package."""
        self.config.auto_map = dict(self.auto_classes)
        pipeline = {"impl": "modeling_transliteration.HitTransliterationPipeline", "pt": ["AutoModel"]}
        self.config.custom_pipelines = {TRANSLITERATION_TASK: pipeline}
        if is_main_process:
            self.save_code(save_directory)
            if self.config.word_model_sizes:
                tagger = self._load_tagger()
                for part in (tagger.model, tagger.tokenizer):
                    part.save_pretrained(Path(save_directory, _TAGGER_FOLDER))
        super().save_pretrained(save_directory, is_main_process, *args, **kwargs)


@dataclass
class _Batch:
    """A list that goes through the pipeline as one input: the transliterator makes its own batches."""

    texts: Sequence[str]


class HitTransliterationPipeline(Pipeline):
    """Each text gives `{"text": ..., "source": ..., "words": [...]}`, the fields of a `Conversion`.

    Args:
        to: "devanagari", which is the default, "roman" or "normalized".
        english: To Devanagari, convert English words, names and acronyms too.
        do_sample: To Roman, draw each spelling by how often it is typed. `set_seed` fixes the draws.
    """

    _load_tokenizer = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.transliterator: Transliterator = self.model.transliterator()

    def __call__(self, inputs: str | Iterable[str], **kwargs: Any) -> Any:
        if isinstance(inputs, list | tuple):
            return super().__call__(_Batch(inputs), **kwargs)
        return super().__call__(inputs, **{**kwargs, "batch_size": 1})

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := kwargs.keys() - {"to", "english", "do_sample"}:
            raise ModelInputError(
                f"{min(unknown)} is not an option. The options are to, english and do_sample."
            )
        return {}, kwargs, {}

    def preprocess(self, inputs: str | _Batch) -> str | _Batch:
        if not isinstance(inputs, str | _Batch):
            raise ModelInputError(f"Each text must be a string, not {inputs!r}.")
        return inputs

    def _forward(
        self, inputs: str | _Batch, to: str = "devanagari", english: bool = False, do_sample: bool = False
    ) -> _Output:
        if to not in ("devanagari", "roman", "normalized"):
            raise ModelInputError(f"to is {to!r}, but must be one of: devanagari, roman, normalized.")
        if (english and to != "devanagari") or (do_sample and to != "roman"):
            raise ModelInputError("english goes with to='devanagari', and do_sample with to='roman'.")
        texts = inputs if isinstance(inputs, str) else inputs.texts
        if to == "devanagari":
            found = self.transliterator.to_devanagari(texts, english)
        elif to == "roman":
            found = self.transliterator.to_roman(texts, random.Random(random.random()) if do_sample else None)
        else:
            found = self.transliterator.normalize(texts)
        return list(map(_as_dict, found)) if isinstance(found, list) else _as_dict(found)

    def postprocess(self, outputs: _Output) -> _Output:
        return outputs


def _as_dict(conversion: Conversion) -> dict[str, Any]:
    return {**conversion._asdict(), "words": [word._asdict() for word in conversion.words]}
