"""Ask the decoder for a kind of mixing: a language's share, a CMI, a script."""

import math

import torch
from torch import Tensor, nn

CONTROLS = ("language_share", "cmi", "native_script_share")
SCRIPTS = {"roman": 0.0, "native": 1.0, "devanagari": 1.0}
_KNOTS = 9


def mixing_request(
    language_share: float | None = None, cmi: float | None = None, script: str | None = None
) -> Tensor:
    """One row of a model's `mixing` argument. What is not asked for is NaN, and is left to the persona."""
    for name, value in (("language_share", language_share), ("cmi", cmi)):
        if value is not None and not 0 <= value <= 1:
            raise ValueError(f"{name} is {value}, but must lie between 0 and 1.")
    if script is not None and script.lower() not in SCRIPTS:
        raise ValueError(f"script is {script!r}, but must be one of: {', '.join(SCRIPTS)}.")
    values = (language_share, cmi, None if script is None else SCRIPTS[script.lower()])
    return torch.tensor([[math.nan if value is None else float(value) for value in values]])


class MixingEmbedding(nn.Module):
    """A piecewise linear curve through embedding space for each control."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.knots = nn.Embedding(len(CONTROLS) * _KNOTS, width)

    def forward(self, mixing: Tensor) -> Tensor:
        if mixing.ndim != 2 or mixing.shape[1] != len(CONTROLS):
            raise ValueError(
                f"mixing has shape {tuple(mixing.shape)}, but needs a column for each of {CONTROLS}."
            )
        places = torch.arange(_KNOTS, device=mixing.device)
        nearness = (1 - (mixing[..., None] * (_KNOTS - 1) - places).abs()).clamp(min=0).nan_to_num()
        return nearness.flatten(1).to(self.knots.weight.dtype) @ self.knots.weight
