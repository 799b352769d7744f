"""Rebuild paradox-hinglish-rewrite, which translates for `paradox-hit rewrite`.

It takes about an hour on one core, and resumes. It downloads bert-base-uncased, for its word embeddings.
"""

import argparse
import logging
from pathlib import Path

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.generation.rewriting.recipe import build_translator

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--output_dir", type=Path, default="outputs/paradox-hinglish-rewrite")
parser.add_argument("--max_steps", type=int, help="updates in each stage, for a quick trial")
logging.basicConfig(format="%(message)s")
logging.getLogger("paradox_hit").setLevel(logging.INFO)
with exit_on_bad_input():
    print(f"Saved to {build_translator(**vars(parser.parse_args()))}.")
