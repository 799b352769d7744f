"""Peak memory of `paradox-hit tag` on files of growing length. Every line has a word that no other has.

python benchmarks/tagger_memory.py
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

_WORDS = ["kya", "hua", "yaar", "match", "aaj", "office", "nahi", "bahut", "good", "hai"]
_LETTERS = str.maketrans("0123456789", "aeikmnorst")


def measure(lines: int, folder: Path) -> dict[str, float]:
    source, output = folder / "texts.txt", folder / "tags.txt"
    rng = random.Random(0)
    with source.open("w") as stream:
        for number in range(lines):
            print(*rng.choices(_WORDS, k=3), str(number).translate(_LETTERS), file=stream)
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "paradox_hit", "tag", source, "--output", output])
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit("paradox-hit tag failed.")
    with output.open() as stream:
        tagged = sum(1 for _ in stream)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"lines": tagged, "peak_megabytes": round(megabytes), "seconds": round(seconds)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lines", type=int, nargs="+", default=[50_000, 1_000_000])
    with TemporaryDirectory() as scratch:
        for count in parser.parse_args().lines:
            print(json.dumps(measure(count, Path(scratch))), flush=True)
