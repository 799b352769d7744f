"""Keep the rows that are done beside the output, so that a killed run goes on from them."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from paradox_hit.atomic import naming_a_full_disk
from paradox_hit.corpora import Row
from paradox_hit.corpora.writing import RowWriter
from paradox_hit.errors import InputError

FORMAT_VERSION = 1

Results = list[dict[str, object]]


class Progress:
    """`FILE.partial` has a line of settings, and then a line for each row of the input that is done."""

    def __init__(self, output: Path, settings: Mapping[str, object], overwrite: bool) -> None:
        self.path = output.with_name(f"{output.name}.partial")
        self.header = json.dumps({"format_version": FORMAT_VERSION, **settings}) + "\n"
        self.resumes = False
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            first = file.readline()
            self.resumes = first == self.header.encode()
            if not (self.resumes or overwrite) and (file.read(1) or not first.startswith(b'{"format_version"')) and first:
                raise InputError(
                    f"{self.path} was begun with another model or other settings (see its first line). "
                    "Pass --overwrite to start anew."
                )

    def results(
        self, batches: Iterable[Sequence[Row]], work: Callable[[Sequence[Row]], Iterable[Results]]
    ) -> Iterator[Results]:
        """The results of each row. Saved ones are used up to the first row of the input that has changed."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with naming_a_full_disk(str(self.path)):
            if not self.resumes:
                self.path.write_text(self.header, encoding="utf-8")
            with (
                self.path.open("rb") as saved,
                self.path.open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
            ):
                is_reading, size = True, len(saved.readline())
                for rows in batches:
                    done = 0
                    while is_reading and done < len(rows):
                        line = saved.readline()
                        if is_reading := line.endswith(b"\n") and json.loads(line)["row"] == _digest(rows[done]):
                            done, size = done + 1, size + len(line)
                            yield json.loads(line)["results"]
                        else:
                            file.truncate(size)
                    yield from _saved(file, rows[done:], work(rows[done:]))

    def finish(self) -> None:
        self.path.unlink(missing_ok=True)


def _saved(file: TextIO, rows: Sequence[Row], results: Iterable[Results]) -> list[Results]:
    results = list(results)
    for row, own in zip(rows, results, strict=True):
        RowWriter(file).write({"row": _digest(row), "results": own})
    file.flush()
    return results


def _digest(row: Row) -> str:
    return hashlib.sha256(ascii((row.text, dict(row.cells))).encode()).hexdigest()[:16]
