"""A persona, a register and a request for mixing, as vectors. Nothing here knows the network."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from modeling_hit.errors import ModelInputError
from modeling_paradox.configuration_paradox import UNKNOWN_PERSONA, ParadoxConfig
from modeling_paradox.inputs import one_per_row

STEERING = ("language_share", "cmi", "script")  # as a user asks for them
CONTROLS = ("language_share", "cmi", "native_script_share")  # the columns of `mixing`
SCRIPTS = {"roman": 0.0, "native": 1.0, "devanagari": 1.0}
_KNOTS = 9


def checked_ids(ids: Tensor | None, count: int, batch: int, kind: str) -> Tensor:
    """An id under `count` for each row. None means id 0. `kind` is "persona" or "register"."""
    ids = torch.as_tensor(UNKNOWN_PERSONA if ids is None else ids).reshape(-1)
    if ids.is_floating_point():
        raise ModelInputError(f"{kind}_ids must be integers, not {ids.dtype}.")
    if (outside := (ids < 0) | (ids >= count)).any():
        raise ModelInputError(
            f"{kind.title()} id {int(ids[outside][0])} is out of range: "
            f"this model's ids run from 0 to {count - 1}."
        )
    return one_per_row(ids, batch, f"{kind}_ids").long()


def by_register(
    values: Mapping[str, float], default: float, ids: Tensor | None, config: ParadoxConfig, batch: int
) -> Tensor:
    """For each row, the value that is named for its register: [B]."""
    table = torch.tensor([values.get(name, default) for name in config.registers or ()])
    return table[checked_ids(ids, len(table), batch, "register").cpu()]


class ContextualPersona(nn.Module):
    """Eq. 2-4: a vector that joins the encoder's output, and its KL term (Eq. 8).

    A randomized one is drawn from a Gaussian in training, and is that Gaussian's mean in evaluation.
    """

    def __init__(self, width: int, randomized: bool) -> None:
        super().__init__()
        self.mean = nn.Linear(width, width, bias=False)
        self.deviation = nn.Linear(width, width, bias=False) if randomized else None

    def forward(self, persona: Tensor) -> tuple[Tensor, Tensor | None]:
        mean = self.mean(persona)
        if self.deviation is None:
            return mean, None
        # Scaled so that an untrained projection gives the prior's deviation of 1.
        deviation = softplus(self.deviation(persona).float()) / math.log(2) + 1e-6
        kl = -0.5 * (1 + 2 * deviation.log() - mean.float() ** 2 - deviation**2).sum(-1)
        return mean + (deviation * torch.randn_like(deviation)).to(mean.dtype) if self.training else mean, kl


class PersonaProjection(nn.Module):
    """One vector for the decoder's input, and one for its output, which favours the author's own words."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_input = nn.Linear(width, width, bias=False)
        self.to_output = nn.Linear(width, width, bias=False)

    def forward(self, persona: Tensor) -> tuple[Tensor, Tensor]:
        return self.to_input(persona), self.to_output(persona)


class RegisterEmbedding(nn.Module):
    """Two vectors for each register: one for the register itself, and one that is scaled by the fluency."""

    def __init__(self, registers: int, width: int) -> None:
        super().__init__()
        self.registers = nn.Embedding(registers, width)
        self.fluency = nn.Embedding(registers, width)

    def forward(self, ids: Tensor | None, fluency: Tensor | float | None, batch: int) -> Tensor:
        weight = self.registers.weight
        ids = checked_ids(ids, len(weight), batch, "register").to(weight.device)
        fluency = one_per_row(
            torch.as_tensor(0.0 if fluency is None else fluency).reshape(-1, 1), batch, "fluency"
        )
        if (outside := ~((fluency >= 0) & (fluency <= 1))).any():
            raise ModelInputError(f"fluency is {float(fluency[outside][0]):g}, but must lie between 0 and 1.")
        return self.registers(ids) + fluency.to(weight) * self.fluency(ids)


def mixing_request(
    language_share: float | None = None, cmi: float | None = None, script: str | None = None
) -> Tensor:
    """One row of a model's `mixing` argument. What is not asked for is NaN, and is left to the persona."""
    for name, value, most in (("language_share", language_share, 1), ("cmi", cmi, 0.5)):
        if value is not None and not 0 <= value <= most:
            raise ModelInputError(f"{name} is {value}, but must lie between 0 and {most}.")
    if language_share is not None and cmi is not None and language_share + cmi > 1 + 1e-6:
        raise ModelInputError(
            f"No text has a language_share of {language_share} and a cmi of {cmi}. Ask for one."
        )
    if script is not None and script.lower() not in SCRIPTS:
        raise ModelInputError(f"script is {script!r}, but must be one of: {', '.join(SCRIPTS)}.")
    values = (language_share, cmi, None if script is None else SCRIPTS[script.lower()])
    return torch.tensor([[math.nan if value is None else float(value) for value in values]])


def habitual_mixing(habits: Tensor, config: ParadoxConfig) -> Tensor:
    """The `mixing` to ask of personas whose texts had the mean mixing `habits`, [B, 3].

    An author's single texts lean further to one language and one script than their mean does, so with a
    `habit_contrast` the request leans further too.
    """
    if config.habit_contrast is None:
        return habits
    share, cmi, native = habits.float().unbind(1)
    share = (share.logit() * config.habit_contrast).sigmoid()
    return torch.stack([share, torch.full_like(cmi, math.nan), native.round()], 1)


class MixingEmbedding(nn.Module):
    """A piecewise linear curve through embedding space for each of the `CONTROLS`.

    `habits` holds the mean mixing of each persona's training texts, and NaN where there is none.
    """

    habits: Tensor

    def __init__(self, config: ParadoxConfig) -> None:
        super().__init__()
        self.config = config
        self.knots = nn.Embedding(len(CONTROLS) * _KNOTS, config.d_model)
        self.register_buffer("habits", torch.full((config.num_personas, len(CONTROLS)), math.nan))

    def forward(self, mixing: Tensor) -> Tensor:
        if mixing.ndim != 2 or mixing.shape[1] != len(CONTROLS):
            raise ModelInputError(
                f"mixing has shape {tuple(mixing.shape)}, but needs a column for each of {CONTROLS}."
            )
        places = torch.arange(_KNOTS, device=mixing.device)
        nearness = (1 - (mixing[..., None] * (_KNOTS - 1) - places).abs()).clamp(min=0).nan_to_num()
        if not self.training:  # a gain above 1 moves the vector away from the curve's centre
            nearness = nearness.mean(-1, keepdim=True).lerp(nearness, self.config.steering_gain)
        return nearness.flatten(1).to(self.knots.weight.dtype) @ self.knots.weight
