"""Turn a file's bytes into lines of text, within the limits on input."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from paradox_hit.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_LINE_BYTES = 2_000_000
MAX_TEXT_CHARACTERS = 100_000


def check_size(source: str | Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source}: {size:,} bytes of data, past the limit of {MAX_FILE_BYTES:,} bytes. Use a part of it."
        )


def stream_lines(path_or_dash: str | Path) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, or of standard input for "-", without their line ends."""
    if path_or_dash == "-":
        yield from _lines(sys.stdin.buffer, "standard input")
        return
    try:
        with Path(path_or_dash).open("rb") as stream:
            yield from _lines(stream, path_or_dash)
    except OSError as error:
        raise InputError(f"{path_or_dash}: {error.strerror}. Give the path of a readable file.") from error


def decode(data: bytes, name: str | Path, first_line: int = 1) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = first_line + error.object.count(b"\n", 0, error.start)
        raise InputError(f"{name}, line {number}: this is not UTF-8 text. Save the file as UTF-8.") from error


def _lines(stream: BinaryIO, name: str | Path) -> Iterator[str]:
    for number, data in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES + 1), b""), 1):
        if len(data) > MAX_LINE_BYTES:
            raise InputError(
                f"{name}, line {number}: longer than the limit of {MAX_LINE_BYTES:,} bytes. "
                "Put each text on a line of its own, ended by LF or CRLF."
            )
        line = decode(data, name, number)
        if "\0" in line:
            raise InputError(f"{name}, line {number}: a NUL character. Remove it, or save the file as UTF-8.")
        # A carriage return ends a line only in a file without line feeds. Elsewhere it is part of a text.
        if number == 1 and not line.endswith("\n"):
            yield from line.removesuffix("\r").split("\r")
        else:
            yield line.rstrip("\r\n")
