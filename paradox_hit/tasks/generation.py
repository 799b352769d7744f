"""The old place of `paradox_hit.generation`, kept for the programs that import from it."""

from paradox_hit.generation import *  # noqa: F403
from paradox_hit.generation import __all__  # noqa: F401
