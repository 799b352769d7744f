"""Write files so that a reader sees the old content or the new, never a part."""

import errno
import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import TextIO

from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_standard_output(path: str | Path) -> bool:
    return str(path) in ("-", "/dev/stdout")


def is_stream(path: str | Path) -> bool:
    """Whether `path` is standard output, a pipe or a device, which can be neither replaced nor read back."""
    file = Path(path)
    return is_standard_output(path) or (file.exists() and not (file.is_file() or file.is_dir()))


def check_writable(path: str | Path, folder: bool = False) -> None:
    """Refuse a file, or a folder, that could not be written once the work is done. Nothing is created."""
    try:
        if not folder and is_stream(path):
            return
        target = Path(os.path.realpath(path))
        if not folder and (target.is_dir() or str(path).endswith(os.sep)):
            raise InputError(f"{path} is a folder. Give the name of a file.")
        if folder and target.is_file():
            raise InputError(f"{path} is a file. Give the name of a folder.")
        if target.is_file() and not os.access(target, os.W_OK):
            raise InputError(f"{path} is read-only. Choose another name, or make it writable.")
        nearest = next(place for place in (target, *target.parents)[not folder :] if place.exists())
        # Only trying shows a read-only disk, or a name that the file system does not allow.
        with TemporaryDirectory(prefix=".", dir=nearest) as trial:
            Path(trial, target.relative_to(nearest)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from error


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has ended well.

    A link keeps pointing at the file, and a file keeps its permissions. A pipe or a device is yielded itself.
    """
    with naming_a_full_disk(path):
        if is_stream(path):
            yield Path(path)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f".{token_hex(8)}.partial")
        try:
            if target.exists():
                scratch.touch(0o600)  # so that nobody can read the new content of a private file
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def output_file(path: str | Path) -> Iterator[Path]:
    """`atomic_file` for a name that a user gave, who is told if an older file is replaced."""
    check_writable(path)
    replaces = not is_stream(path) and Path(os.path.realpath(path)).is_file()
    with atomic_file(path) as scratch:
        yield scratch
    if replaces:
        logger.warning("%s existed already, and was replaced.", path)


@contextmanager
def output_text(path: str | Path) -> Iterator[TextIO]:
    """An `output_file` that is open for UTF-8 text, or standard output for "-"."""
    if is_standard_output(path):
        yield sys.stdout
        return
    with (
        output_file(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


@contextmanager
def naming_a_full_disk(name: str | Path) -> Iterator[None]:
    """The error of a failed write does not say which file was being written."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            error.filename = str(name)
        raise
