"""Tell a named set from a user's own source, and help with a name that is wrong."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from paradox_hit.corpora.named.catalog import NAMED_SETS
from paradox_hit.corpora.named.sets import NamedSet
from paradox_hit.corpora.tables import UnknownSourceError
from paradox_hit.errors import InputError


def find_named(
    source: str | Path, columns: Mapping[str, str] | None, task: str | None = None
) -> NamedSet | None:
    """The set of this name, if there is one. A name wins over a file: write ./name for that."""
    named = NAMED_SETS.get(source) if isinstance(source, str) else None
    if named and task and named.task != task:
        raise InputError(f"{source} is a set for {named.task}, not for {task}. {_choices(task)}")
    if named and columns:
        raise InputError(f"{source} is a named set, whose columns are fixed. Leave out the columns option.")
    return named


@contextmanager
def suggesting_names(task: str | None) -> Iterator[None]:
    try:
        yield
    except UnknownSourceError as error:
        raise InputError(f"{error} {_choices(task)}") from None


def _choices(task: str | None) -> str:
    names = [name for name, named in NAMED_SETS.items() if task in (None, named.task)]
    return f"These sets can be named: {', '.join(names)}."
