"""The base class of every model built on FAME."""

from os import PathLike
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import ModelCardData
from torch import nn
from transformers import PreTrainedModel

from modeling_hit.configuration_fame import FameConfig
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
