"""The base class of every model built on FAME: how it is initialised, loaded and saved."""

from os import PathLike
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import ModelCardData
from safetensors import SafetensorError
from torch import nn
from transformers import PreTrainedModel
from transformers.utils import CONFIG_NAME, GENERATION_CONFIG_NAME, SAFE_WEIGHTS_NAME

from modeling_hit.checkpoint_files import damaged, read_json
from modeling_hit.configuration_fame import FameConfig
from modeling_hit.errors import ModelInputError
from modeling_hit.fame import Fame
from modeling_hit.remote_code import SavesItsCode


class FamePreTrainedModel(SavesItsCode, PreTrainedModel):
    """A subclass sets `auto_classes` in the file that holds, or imports, every class named there."""

    config: FameConfig
    _supports_sdpa = True
    _no_split_modules = ["FameLayer"]

    def __init__(self, config: FameConfig) -> None:
        config.check()
        super().__init__(config)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear | nn.Embedding):
            nn.init.normal_(module.weight, std=self.config.init_std)
        if isinstance(module, nn.LayerNorm):
            nn.init.ones_(module.weight)
        if isinstance(module, nn.Linear | nn.LayerNorm) and module.bias is not None:
            nn.init.zeros_(module.bias)
        if isinstance(module, Fame) and module.branches == 2:
            nn.init.zeros_(module.branch_logits)

    @classmethod
    def from_pretrained(
        cls,
        pretrained_model_name_or_path: str | PathLike[str] | None,
        *args: Any,
        ignore_mismatched_sizes: bool = False,
        output_loading_info: bool = False,
        **kwargs: Any,
    ) -> Any:
        """As `PreTrainedModel.from_pretrained`, but a damaged or foreign file is an error that names it.

        Weights may be missing or left over only where the caller asks for another head or other settings.
        """
        path = pretrained_model_name_or_path
        try:
            model, info = super().from_pretrained(
                path, *args, ignore_mismatched_sizes=True, output_loading_info=True, **kwargs
            )
        except SafetensorError as error:
            raise damaged(path, SAFE_WEIGHTS_NAME, error) from error
        saved = read_json(path, CONFIG_NAME, required=False, **kwargs) if path else {}
        is_same_class = saved.get("architectures") == [cls.__name__]
        wrong = model._misfit_weights(info, is_as_saved=is_same_class and model.config.has_settings_of(saved))
        if saved and wrong:
            raise ModelInputError(
                f"{SAFE_WEIGHTS_NAME} and {CONFIG_NAME} of {path} belong to different models: {len(wrong)} "
                f"of the weights do not fit, such as {min(wrong)}. Copy the whole folder of the model."
            )
        if info["mismatched_keys"] and not ignore_mismatched_sizes:
            name, found, wanted = min(info["mismatched_keys"])
            raise ModelInputError(
                f"{name} is {list(found)} in {SAFE_WEIGHTS_NAME} of {path}, but these settings make it "
                f"{list(wanted)}. Pass ignore_mismatched_sizes=True to start such weights anew."
            )
        if path and is_same_class and model.can_generate() and kwargs.get("generation_config") is None:
            start = read_json(path, GENERATION_CONFIG_NAME, **kwargs).get("decoder_start_token_id")
            if start not in (None, saved.get("decoder_start_token_id", start)):
                raise ModelInputError(
                    f"{GENERATION_CONFIG_NAME} and {CONFIG_NAME} of {path} belong to different models: their "
                    "decoder_start_token_id differs. Copy the whole folder of the model."
                )
        return (model, info) if output_loading_info else model

    def _misfit_weights(self, info: dict[str, set], is_as_saved: bool) -> list[str]:
        """The names in the loading `info` that show the weights to be another model's."""
        if is_as_saved:
            return [
                *info["missing_keys"],
                *info["unexpected_keys"],
                *(name for name, *_ in info["mismatched_keys"]),
            ]
        embeddings = self.get_input_embeddings().weight  # whatever the head, these must be there
        return [
            name
            for name, weight in self.named_parameters()
            if weight is embeddings and name in info["missing_keys"]
        ]

    def save_pretrained(
        self, save_directory: str | PathLike[str], is_main_process: bool = True, *args: Any, **kwargs: Any
    ) -> None:
        """Also writes the model's code, and a short card where the folder has none."""
        self.config.auto_map = dict(self.auto_classes)
        if is_main_process:
            self.save_code(save_directory)
            if not (card := Path(save_directory, "README.md")).exists():
                card.write_text(self._short_card(), encoding="utf-8")
        super().save_pretrained(save_directory, is_main_process, *args, **kwargs)

    def _short_card(self) -> str:
        metadata = ModelCardData(library_name="transformers", tags=["code-mixing", self.config.model_type])
        return (
            f"---\n{metadata.to_yaml()}\n---\n\n# {type(self).__name__}\n\n"
            f"A paradox-hit model with {self.num_parameters():,} parameters. This folder holds its code: "
            "load it through its Auto class with `trust_remote_code=True`.\n"
        )
