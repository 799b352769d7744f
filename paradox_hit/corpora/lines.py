"""Turn a file's bytes into lines of text, within the limits on input."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeVar

from paradox_hit.errors import InputError

MAX_FILE_BYTES = 500_000_000  # of what is held in memory, where it takes about 15 times as much
MAX_LINE_BYTES = 2_000_000
MAX_TEXT_CHARACTERS = 100_000
STANDARD_INPUT = "-"

Item = TypeVar("Item")


def source_name(source: str | Path) -> str:
    """What messages call the source."""
    return "standard input" if source == STANDARD_INPUT else str(source)


def check_size(source: str | Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source}: {size:,} bytes of data, past the limit of {MAX_FILE_BYTES:,} bytes. Use a part of it."
        )


def within_limit(source: str | Path, items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[Item]:
    """The `items`, for as long as their sizes add up to no more than the limit."""
    total = 0
    for item in items:
        total += size(item)
        check_size(source, total)
        yield item


def check_line(name: str, number: int, size: int, limit: int = MAX_LINE_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"{name}, line {number}: longer than the limit of {limit:,} bytes. "
            "Put each text on a line of its own, ended by LF or CRLF."
        )


def stream_lines(path_or_dash: str | Path, longest: int = MAX_LINE_BYTES) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, or of standard input for "-", without their line ends."""
    name = source_name(path_or_dash)
    if path_or_dash == STANDARD_INPUT:
        yield from _decode(sys.stdin.buffer, name, longest)
        return
    try:
        with Path(path_or_dash).open("rb") as stream:
            yield from _decode(stream, name, longest)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Give the path of a readable file.") from error


def _decode(stream: BinaryIO, name: str, longest: int) -> Iterator[str]:
    for number, data in enumerate(iter(partial(stream.readline, longest + 1), b""), 1):
        check_line(name, number, len(data), longest)
        try:
            line = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(
                f"{name}, line {number}: this is not UTF-8 text. Save the file as UTF-8."
            ) from error
        if "\0" in line:
            raise InputError(f"{name}, line {number}: a NUL character. Remove it, or save the file as UTF-8.")
        # A carriage return ends a line only in a file without line feeds. Elsewhere it is part of a text.
        if number == 1 and not line.endswith("\n"):
            yield from line.removesuffix("\r").split("\r")
        else:
            yield line.rstrip("\r\n")


class Lines:
    """A text file, read once so that it may be a pipe. Its `head` can be looked at first, for the format."""

    def __init__(self, source: str | Path, head_size: int, longest: int = MAX_LINE_BYTES) -> None:
        self.name = source_name(source)
        self._source, self._head_size = source, head_size
        self._unread = stream_lines(source, longest)

    @cached_property
    def head(self) -> list[str]:
        return list(islice(self._unread, self._head_size))

    def __iter__(self) -> Iterator[str]:
        yield from chain(self.head, self._unread)

    def limit_size(self) -> None:
        """To be called before the lines are read, by whoever will hold them all in memory."""
        if isinstance(self._source, Path) and self._source.is_file():
            check_size(self.name, self._source.stat().st_size)
        else:
            self._unread = within_limit(self.name, self._unread, lambda line: len(line.encode()) + 1)
