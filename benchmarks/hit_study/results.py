"""The finished runs, one JSON object a line. Several processes may share the file."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from paradox_hit.atomic import atomic_file


class Run(NamedTuple):
    data: str
    system: str
    seed: int = 0


class Results:
    def __init__(self, file: Path, locks: Path) -> None:
        self.file, self.lock = file, FileLock(locks / "results.lock")

    def read(self) -> dict[Run, dict[str, Any]]:
        lines = self.file.read_text(encoding="utf-8").splitlines() if self.file.exists() else []
        return {Run(*(one[name] for name in Run._fields)): one for one in map(json.loads, lines)}

    def add(self, run: Run, result: dict[str, Any]) -> None:
        with self.lock, atomic_file(self.file) as scratch:
            results = {**self.read(), run: {**run._asdict(), **result}}
            lines = (json.dumps(results[key]) + "\n" for key in sorted(results))
            scratch.write_text("".join(lines), encoding="utf-8")
