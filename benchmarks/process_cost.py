"""The time and memory of a Python process, from its start to its end."""

import json
import os
import subprocess
import sys
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_seconds: float
    peak_megabytes: int


def cost_of(*arguments: object) -> Cost:
    """A child's peak starts at its parent's size, so a small process in between does the measuring."""
    done = subprocess.run([sys.executable, __file__, *map(str, arguments)], stdout=subprocess.PIPE)
    return sys.exit(done.returncode) if done.returncode else Cost(*json.loads(done.stdout))


def _measure(command: list[str]) -> Cost:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(round(usage.ru_utime + usage.ru_stime, 2), round(megabytes))


if __name__ == "__main__":
    print(json.dumps(_measure([sys.executable, *sys.argv[1:]])))
