"""Train PARADOX, score it, teach it new authors and write texts in bulk."""

from paradox_hit.generation.arguments import ParadoxArguments, parse_arguments
from paradox_hit.generation.loading import load_writer
from paradox_hit.generation.new_personas import learn_persona
from paradox_hit.generation.synthesis import Synthesis
from paradox_hit.generation.training import train_paradox

__all__ = [
    "ParadoxArguments",
    "Synthesis",
    "learn_persona",
    "load_writer",
    "parse_arguments",
    "train_paradox",
]
