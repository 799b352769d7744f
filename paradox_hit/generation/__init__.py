"""Train PARADOX, teach it new authors and write texts in bulk."""

from paradox_hit.generation.arguments import ParadoxArguments, parse_arguments
from paradox_hit.generation.corpus import SAMPLE_CORPUS, load_corpus, training_rows
from paradox_hit.generation.loading import default_generator, load_generator, load_hashes, load_writer
from paradox_hit.generation.new_personas import learn_persona
from paradox_hit.generation.synthesis import STEERED_CANDIDATES, Synthesis
from paradox_hit.generation.training import train_paradox

__all__ = [
    "SAMPLE_CORPUS",
    "STEERED_CANDIDATES",
    "ParadoxArguments",
    "Synthesis",
    "default_generator",
    "learn_persona",
    "load_corpus",
    "load_generator",
    "load_hashes",
    "load_writer",
    "parse_arguments",
    "train_paradox",
    "training_rows",
]
