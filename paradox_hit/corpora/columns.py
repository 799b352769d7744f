"""Find the columns that a command needs among those that a file has."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from paradox_hit.errors import InputError

# Tried in this order when no column has our own name.
_OTHER_NAMES = {
    "author": ["author_id"],
    "time": ["timestamp", "datetime", "date", "created_at", "year", "posted_time_in_years"],
    "tokens": ["words"],
    "tags": ["ner_tags", "pos_tags", "labels"],
}


class MissingColumnError(InputError):
    """A needed column is absent, so that a caller may try other columns."""


@dataclass(frozen=True)
class Columns:
    """The columns to read, and the file's names for those that it calls something else."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.renamed:
            if name not in self.names:
                raise InputError(f"{name!r} is not a column to map. Choose from: {', '.join(self.names)}.")

    @property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    @property
    def needed(self) -> list[str]:
        """An optional column that the user has named must be there too."""
        return [name for name in self.names if name in self.required or name in self.renamed]

    def matches(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each of our columns that `header` has, the positions that could hold it."""
        plain_header = [_plain(cell) for cell in header]
        found = {}
        for name in self.names:
            spellings = [self.renamed[name]] if name in self.renamed else [name, *_OTHER_NAMES.get(name, [])]
            for spelling in spellings:
                if positions := [i for i, cell in enumerate(plain_header) if cell == _plain(spelling)]:
                    exact = [i for i in positions if header[i] == spelling]
                    found[name] = exact or positions
                    break
        return found

    def fit(self, header: Sequence[str]) -> bool:
        return self.matches(header).keys() >= set(self.needed)

    def locate(self, header: Sequence[str], place: str) -> dict[str, int]:
        """The position in `header` of each of our columns that it has."""
        found = self.matches(header)
        for name in self.needed:
            if name not in found:
                raise MissingColumnError(
                    f"{place}: no column {self.renamed.get(name, name)!r} among {_listed(header)}. Name the "
                    f"columns in a header, or say which one holds the {name} with the columns option "
                    f"({name}=NAME)."
                )
        for name, positions in found.items():
            if len(positions) > 1:
                raise InputError(f"{place}: {len(positions)} columns could be {name!r}. Rename all but one.")
        return {name: positions[0] for name, positions in found.items()}


def parse_columns(settings: Iterable[str]) -> dict[str, str]:
    """The `columns` argument of the readers, from settings such as `text=Tweet`."""
    columns = {}
    for setting in settings:
        name, _, column = setting.partition("=")
        if not (name and column):
            raise InputError(f"--columns takes NAME=COLUMN, as in text=Tweet, not {setting!r}.")
        columns[name] = column
    return columns


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _listed(header: Iterable[str]) -> str:
    return ", ".join([repr(cell[:40]) for cell in header if cell][:20]) or "none"
