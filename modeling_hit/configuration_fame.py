"""The settings that HIT and PARADOX share, since both are built of FAME layers (see `fame.py`)."""

import sys
from dataclasses import fields
from typing import Any, ClassVar, Self

from transformers import PreTrainedConfig
from transformers.activations import ACT2FN

from modeling_hit.errors import ModelInputError

FORMAT_VERSION = 1


class FameConfig(PreTrainedConfig):
    """Sizes carry BART's names. The other fields:

    Args:
        use_outer_attention: False leaves ordinary multi-head attention.
        outer_form: "outer" is the paper's outer product of weights and values; "elementwise" is its diagonal.
        outer_activation: "softmax" over the keys, or "tanh".
        scale_outer: Divide the outer-product scores by the root of the head size.
        position_encoding: "sinusoidal" is added to the input; "rotary" is RoPE on queries and keys.
        pre_norm: Normalise before each sublayer, and not after it.
        gated_ffn: Multiply the feed-forward activation by a second projection, as SwiGLU does.
        cross_attention_layers: How many of the last decoder layers attend to the encoder. None means all.
    """

    attribute_map = {
        "hidden_size": "d_model",
        "num_attention_heads": "encoder_attention_heads",
        "num_hidden_layers": "encoder_layers",
    }
    keys_to_ignore_at_inference = ["past_key_values", "cache"]

    # Keyword arguments that make a named size, for `from_preset`.
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    choices: ClassVar[dict[str, tuple[str, ...]]] = {
        "outer_form": ("elementwise", "outer"),
        "outer_activation": ("softmax", "tanh"),
        "position_encoding": ("sinusoidal", "rotary"),
        "activation_function": tuple(ACT2FN),
    }

    vocab_size: int = 8000
    d_model: int = 256
    encoder_layers: int = 3
    encoder_attention_heads: int = 8
    encoder_ffn_dim: int = 1024
    decoder_layers: int = 3
    decoder_attention_heads: int = 8
    decoder_ffn_dim: int = 1024
    max_position_embeddings: int = 512
    activation_function: str = "relu"
    dropout: float = 0.1
    attention_dropout: float = 0.0
    activation_dropout: float = 0.0
    init_std: float = 0.02
    use_outer_attention: bool = True
    outer_form: str = "elementwise"
    outer_activation: str = "softmax"
    scale_outer: bool = True
    position_encoding: str = "sinusoidal"
    pre_norm: bool = False
    gated_ffn: bool = False
    cross_attention_layers: int | None = None
    use_cache: bool = True
    pad_token_id: int | None = 0
    format_version: int = FORMAT_VERSION

    @classmethod
    def from_preset(cls, name: str, **overrides: Any) -> Self:
        if name not in cls.presets:
            raise ModelInputError(f"{name!r} is not a preset. The presets are: {', '.join(cls.presets)}.")
        config = cls(**{**cls.presets[name], **overrides})
        config.check()
        return config

    @classmethod
    def register_for_auto_class(cls, auto_class: str | type | None = None) -> None:
        """Do nothing. The model's `save_pretrained` writes the code: see `remote_code.py`."""

    def to_dict(self) -> dict[str, Any]:
        # peft calls this just before it looks up the model type's default LoRA targets. Registering them here
        # works whenever peft is imported, and spares those who do not use it that slow import.
        defaults = getattr(
            sys.modules.get("peft.utils"), "TRANSFORMERS_MODELS_TO_LORA_TARGET_MODULES_MAPPING", {}
        )
        defaults.setdefault(self.model_type, ["qkv_proj", "q_proj", "kv_proj"])
        return super().to_dict()

    def has_settings_of(self, saved: dict[str, Any]) -> bool:
        """Whether this config describes the same network as the config.json that held `saved`."""
        other = type(self).from_dict(saved)
        names = {field.name for field in fields(self)} - {field.name for field in fields(PreTrainedConfig)}
        return all(getattr(self, name) == getattr(other, name) for name in {*names, "num_labels"})

    def check(self) -> None:
        """Raise on settings that cannot work.

        The model calls this, because `from_pretrained` applies its overrides after the config is built.
        """
        if self.format_version > FORMAT_VERSION:
            raise ModelInputError(
                f"This checkpoint has format {self.format_version}, and this code reads up to "
                f"{FORMAT_VERSION}. Upgrade paradox-hit."
            )
        for name, allowed in self.choices.items():
            if (value := getattr(self, name)) not in allowed:
                raise ModelInputError(f"{name} is {value!r}, but must be one of: {', '.join(allowed)}.")
        for name in ("encoder_attention_heads", "decoder_attention_heads"):
            heads = getattr(self, name)
            if heads < 1 or self.d_model % heads:
                raise ModelInputError(f"d_model ({self.d_model}) must be a multiple of {name} ({heads}).")
            if self.position_encoding == "rotary" and self.d_model // heads % 2:
                raise ModelInputError(
                    f"Rotary positions need an even head size, not {self.d_model // heads}."
                )
        for name in ("dropout", "attention_dropout", "activation_dropout"):
            if not 0 <= (value := getattr(self, name)) < 1:
                raise ModelInputError(f"{name} is {value}, but must be at least 0 and under 1.")
        if self.cross_attention_layers is not None and self.cross_attention_layers < 1:
            raise ModelInputError(
                f"cross_attention_layers is {self.cross_attention_layers}, but must be 1 or more."
            )
