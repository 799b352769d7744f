"""The processes that `accelerate launch` started and their devices, for work that needs no `Accelerator`."""

import torch
from accelerate import PartialState
from accelerate.utils import parse_flag_from_env

from paradox_hit.errors import InputError


def launched_ranks() -> PartialState:
    # Unlike `Accelerator`, `PartialState` does not read the launcher's --cpu, and each rank would work alone.
    return PartialState(cpu=parse_flag_from_env("ACCELERATE_USE_CPU"))


def choose_device(name: str | None = None) -> torch.device:
    """The device of this name, once it has been seen to work. None is this rank's own device."""
    if name is None:
        return launched_ranks().device
    try:
        torch.zeros(1, device=name).tolist()
    except (RuntimeError, AssertionError, ImportError) as error:  # each kind of device fails in its own way
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"The device {name!r} cannot be used ({cause}). Try --device cpu.") from error
    return torch.device(name)
