"""Keep the finished part of a long job beside its output, so that a killed run goes on from there."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import safetensors.torch
from torch import Tensor

from paradox_hit.atomic import atomic_file, naming_a_full_disk
from paradox_hit.corpora import Row
from paradox_hit.corpora.writing import RowWriter
from paradox_hit.errors import InputError

FORMAT_VERSION = 1  # of FILE.settings

Results = list[dict[str, object]]


class Progress:
    """Lines gather in `FILE.partial`, and `FILE.settings` says what they were written with.

    A run `resumes` under the same `weights` and `settings`, which must be fit for JSON.
    """

    def __init__(
        self, output: Path, weights: Mapping[str, Tensor], settings: Mapping[str, Any], overwrite: bool
    ) -> None:
        self.partial, self._record = _scratch_files(output)
        digest = hashlib.sha256(safetensors.torch.save(dict(weights))).hexdigest()
        self._stamp = {"format_version": FORMAT_VERSION, "weights": digest, **settings}
        earlier = unfinished_settings(output)
        self.resumes = earlier is not None and _given(earlier) == _given(json.loads(json.dumps(self._stamp)))
        self.overwrite = overwrite or bool(self.resumes and earlier and earlier.get("overwrite"))
        if earlier is not None and not (self.resumes or overwrite):
            raise InputError(
                f"{self.partial} was begun with another model, another persona or other settings "
                f"(see {self._record}). Pass --overwrite to start anew."
            )

    @contextmanager
    def appending(self, size: int) -> Iterator[BinaryIO]:
        """`FILE.partial`, cut to its first `size` bytes."""
        self.partial.parent.mkdir(parents=True, exist_ok=True)
        with naming_a_full_disk(self.partial), self.partial.open("ab") as file:
            file.truncate(size)
            with atomic_file(self._record) as scratch:
                record = {**self._stamp, "overwrite": self.overwrite}
                scratch.write_text(json.dumps(record, indent=2), encoding="utf-8")
            yield file

    def row_results(
        self, batches: Iterable[Sequence[Row]], work: Callable[[Sequence[Row]], Iterable[Results]]
    ) -> Iterator[Results]:
        """What `work` gives for each row. Saved results serve up to the first row that has changed."""
        size = self.partial.stat().st_size if self.resumes else 0
        with self.appending(size) as file, self.partial.open("rb") as saved:
            is_saved = True
            for rows in batches:
                done = 0
                while is_saved and done < len(rows):
                    start = saved.tell()
                    if (results := _saved_results(saved.readline(), rows[done])) is None:
                        is_saved = False
                        file.truncate(start)
                    else:
                        done += 1
                        yield results
                fresh = list(work(rows[done:]))
                file.write(b"".join(map(_line, rows[done:], fresh)))
                file.flush()
                yield from fresh

    def finish(self) -> None:
        self.partial.unlink()
        self._record.unlink()


def unfinished_settings(path: Path) -> dict[str, Any] | None:
    """The settings of a killed run that was writing `path`, if there is one."""
    partial, record = _scratch_files(path)
    with suppress(OSError, json.JSONDecodeError):
        return json.loads(record.read_text(encoding="utf-8")) if partial.stat().st_size else None
    return None


def _scratch_files(path: Path) -> tuple[Path, Path]:
    return path.with_name(f"{path.name}.partial"), path.with_name(f"{path.name}.settings")


def _given(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Without the flags that are off, so that a release that adds one resumes the runs of the one before."""
    return {
        name: value
        for name, value in settings.items()
        if name != "overwrite" and value is not None and value is not False
    }


def _line(row: Row, results: Results) -> bytes:
    RowWriter(line := io.StringIO()).write({"row": _digest(row), "results": results})
    return line.getvalue().encode(errors="backslashreplace")


def _saved_results(line: bytes, row: Row) -> Results | None:
    """None if the line is cut off, or is another row's."""
    with suppress(ValueError):
        if line.endswith(b"\n") and (saved := json.loads(line)).get("row") == _digest(row):
            return saved["results"]
    return None


def _digest(row: Row) -> str:
    return hashlib.sha256(ascii((row.text, dict(row.cells))).encode()).hexdigest()[:16]
