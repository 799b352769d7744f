"""Take an uploaded file through the project's reader, and give it back with new columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp

from paradox_hit.corpora import Row, stream_rows, write_rows
from paradox_hit.corpora.writing import TABLE_SUFFIXES
from paradox_hit.demo.actions import LONGEST_INPUT
from paradox_hit.demo.results import Result
from paradox_hit.errors import InputError
from paradox_hit.reports.tagged_texts import counted

LARGEST_FILE = 2**20  # bytes
MOST_ROWS = 1000
_ROWS_PER_STEP = 25
_ROWS_SHOWN = 5

Progress = Callable[[float], object]  # is told the share of the work that is done


@dataclass(frozen=True)
class Upload:
    """`column` names the one with the texts, and may be empty."""

    path: Path
    column: str
    progress: Progress

    def rows(self, most: int = MOST_ROWS) -> list[Row]:
        if (size := self.path.stat().st_size) > LARGEST_FILE:
            raise InputError(
                f"{self.path.name} has {size:,} bytes, and {LARGEST_FILE:,} fit. Upload a part of it."
            )
        with self.named_in_errors():
            rows = list(islice(stream_rows(self.path, self._columns), most + 1))
            if len(rows) > most:
                raise InputError(
                    f"{self.path} has more than the {most:,} rows that fit. Upload a part of it."
                )
            if not any(row.text.strip() for row in rows):
                raise InputError(f"{self.path} has no text in it.")
            if long := next((row for row in rows if len(row.text) > LONGEST_INPUT), None):
                raise InputError(
                    f"{long.place}: a text may have {LONGEST_INPUT:,} characters. Split this one."
                )
        return rows

    def authors(self) -> dict[str, str | None]:
        """The author at each row's `place`. Times are ignored, so they need not be valid."""
        with self.named_in_errors():
            rows = stream_rows(self.path, {**self._columns, "time": ""}, by_time=True)
            return {row.place: row.values.get("author") for row in rows}

    @property
    def _columns(self) -> dict[str, str]:
        return {"text": self.column} if self.column else {}

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """The visitor knows the file by its name, and not by the server's folder."""
        try:
            yield
        except InputError as error:
            raise InputError(str(error).replace(str(self.path), self.path.name)) from error

    def in_steps(self, rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
        for start in range(0, len(rows), _ROWS_PER_STEP):
            self.progress(start / len(rows))
            yield rows[start : start + _ROWS_PER_STEP]

    def result(
        self, rows: Sequence[Mapping[str, object]], verb: str, note: str, notices: Iterable[str]
    ) -> Result:
        """The download has the upload's format if that is written, and is a CSV file otherwise."""
        suffix = self.path.suffix.lower()
        name = f"{self.path.stem[:50]}-{verb}{suffix if suffix in (*TABLE_SUFFIXES, '.jsonl') else '.csv'}"
        download = Path(mkdtemp(dir=self.path.parent), name)
        write_rows(rows, download)
        first = f"These are the first {_ROWS_SHOWN} rows. " if len(rows) > _ROWS_SHOWN else ""
        return Result(
            f"{counted(len(rows), 'row')} of {self.path.name}, {verb}",
            notices=list(notices),
            preview=rows[:_ROWS_SHOWN],
            notes=[f"{first}{note} Your other columns are kept."],
            download=download,
        )
