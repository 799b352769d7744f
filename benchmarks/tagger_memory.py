"""Peak memory of `paradox-hit tag` on files of growing length. Every line has a word that no other has.

python benchmarks/tagger_memory.py
"""

import argparse
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from process_cost import cost_of

_WORDS = ["kya", "hua", "yaar", "match", "aaj", "office", "nahi", "bahut", "good", "hai"]
_LETTERS = str.maketrans("0123456789", "aeikmnorst")


def measure(lines: int, folder: Path) -> dict[str, float]:
    source, output = folder / "texts.txt", folder / "tags.txt"
    rng = random.Random(0)
    with source.open("w") as stream:
        for number in range(lines):
            print(*rng.choices(_WORDS, k=3), str(number).translate(_LETTERS), file=stream)
    cost = cost_of("-m", "paradox_hit", "tag", source, "--output", output)
    with output.open() as stream:
        return {"lines": sum(1 for _ in stream), **cost._asdict()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lines", type=int, nargs="+", default=[50_000, 1_000_000])
    with TemporaryDirectory() as scratch:
        for count in parser.parse_args().lines:
            print(json.dumps(measure(count, Path(scratch))), flush=True)
