"""The processes that `accelerate launch` started, for work that needs no `Accelerator`."""

from accelerate import PartialState
from accelerate.utils import parse_flag_from_env


def launched_ranks() -> PartialState:
    # Unlike `Accelerator`, `PartialState` does not read the launcher's --cpu, and each rank would work alone.
    return PartialState(cpu=parse_flag_from_env("ACCELERATE_USE_CPU"))
