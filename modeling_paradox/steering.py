"""Ask the decoder for a kind of mixing: a language's share, a CMI, a script."""

import math

import torch
from torch import Tensor, nn

from modeling_paradox.configuration_paradox import ParadoxConfig

STEERING = ("language_share", "cmi", "script")  # as a user asks for them
CONTROLS = ("language_share", "cmi", "native_script_share")
SCRIPTS = {"roman": 0.0, "native": 1.0, "devanagari": 1.0}
_KNOTS = 9


def mixing_request(
    language_share: float | None = None, cmi: float | None = None, script: str | None = None
) -> Tensor:
    """One row of a model's `mixing` argument. What is not asked for is NaN, and is left to the persona."""
    for name, value, most in (("language_share", language_share, 1), ("cmi", cmi, 0.5)):
        if value is not None and not 0 <= value <= most:
            raise ValueError(f"{name} is {value}, but must lie between 0 and {most}.")
    if language_share is not None and cmi is not None and language_share + cmi > 1 + 1e-6:
        raise ValueError(f"No text has a language_share of {language_share} and a cmi of {cmi}. Ask for one.")
    if script is not None and script.lower() not in SCRIPTS:
        raise ValueError(f"script is {script!r}, but must be one of: {', '.join(SCRIPTS)}.")
    values = (language_share, cmi, None if script is None else SCRIPTS[script.lower()])
    return torch.tensor([[math.nan if value is None else float(value) for value in values]])


class MixingEmbedding(nn.Module):
    """A piecewise linear curve through embedding space for each control.

    `habits` holds each persona's mean mixing in training, NaN where there is none. The pipeline asks for it.
    """

    habits: Tensor

    def __init__(self, config: ParadoxConfig) -> None:
        super().__init__()
        self.config = config
        self.knots = nn.Embedding(len(CONTROLS) * _KNOTS, config.d_model)
        self.register_buffer("habits", torch.full((config.num_personas, len(CONTROLS)), math.nan))

    def forward(self, mixing: Tensor) -> Tensor:
        if mixing.ndim != 2 or mixing.shape[1] != len(CONTROLS):
            raise ValueError(
                f"mixing has shape {tuple(mixing.shape)}, but needs a column for each of {CONTROLS}."
            )
        places = torch.arange(_KNOTS, device=mixing.device)
        nearness = (1 - (mixing[..., None] * (_KNOTS - 1) - places).abs()).clamp(min=0).nan_to_num()
        if not self.training:  # moves away from the curve's centre
            nearness = nearness.mean(-1, keepdim=True).lerp(nearness, self.config.steering_gain)
        return nearness.flatten(1).to(self.knots.weight.dtype) @ self.knots.weight
