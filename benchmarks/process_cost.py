"""The time and memory of a Python process, from its start to its end."""

import os
import subprocess
import sys
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_seconds: float
    peak_megabytes: int


def cost_of(*arguments: object) -> Cost:
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(round(usage.ru_utime + usage.ru_stime, 2), round(megabytes))
