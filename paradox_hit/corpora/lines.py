"""Turn a file's bytes into lines of text."""

import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from paradox_hit.corpora.limits import MAX_LINE_CHARACTERS
from paradox_hit.errors import InputError

# Undecodable bytes arrive as lone surrogates, which keeps their line known. NUL betrays UTF-16.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_BUFFER_BYTES = 1 << 16


def stream_lines(path_or_dash: str | Path) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, or of standard input for "-", without their line ends."""
    if path_or_dash == "-":
        yield from _decode(sys.stdin.buffer, "standard input")
        return
    try:
        stream = Path(path_or_dash).open("rb", buffering=_BUFFER_BYTES)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path_or_dash}: {error.strerror}. Give the path of a readable file.") from error
    with stream:
        yield from _decode(stream, str(path_or_dash))


def _decode(stream: BinaryIO, name: str) -> Iterator[str]:
    # A carriage return ends a line only in files without line feeds. Elsewhere it is part of a text.
    head = stream.peek() if isinstance(stream, io.BufferedReader) else b""
    newline = "\r" if b"\r" in head[:-1] and b"\n" not in head else "\n"
    text = io.TextIOWrapper(stream, "utf-8", "surrogateescape", newline)
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 2), ""), 1):
            if _NOT_TEXT.search(line):
                raise InputError(f"{name}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
            line = line.rstrip("\r\n") if len(line) < MAX_LINE_CHARACTERS + 2 else line
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{name}, line {number}: longer than the limit of {MAX_LINE_CHARACTERS:,} characters. "
                    "Put each text on a line of its own."
                )
            # Files that were joined end to end have byte-order marks past the first line.
            yield line.removeprefix("\ufeff")
    finally:
        if not text.closed:
            text.detach()  # or collecting the wrapper would close standard input
