"""Rebuild paradox-hinglish-large from the start. It takes about two hours on one core, and resumes."""

import argparse
import logging
from pathlib import Path

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.generation.large_recipe import build_large_generator

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--output_dir", type=Path, default="outputs/paradox-hinglish-large")
parser.add_argument("--max_steps", type=int, help="end each stage early, to try the recipe out")
args = parser.parse_args()
logging.basicConfig(format="%(message)s")
logging.getLogger("paradox_hit").setLevel(logging.INFO)
with exit_on_bad_input():
    build_large_generator(args.output_dir, args.max_steps)
print(f"Saved to {args.output_dir / 'release'}.")
