"""What protects a user's files and terminal, around every command."""

import argparse
import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from stat import S_ISREG
from typing import TextIO

from paradox_hit.atomic import check_writable, is_standard_output, is_stream, naming_a_full_disk
from paradox_hit.errors import InputError, printable

# Commands name their flags alike, so that these serve them all.
_OUTPUT_FLAGS = ("output", "html")
_DATA_FLAGS = ("data", "outputs")
_MODEL_FLAGS = ("model", "tagger")
_MODEL_SUFFIXES = (".json", ".safetensors", ".bin", ".py", ".md", ".model", ".onnx")


def check_outputs(args: argparse.Namespace) -> None:
    """Before any work, refuse an output that cannot be written, or that would destroy or join an input."""
    flags = vars(args)
    sources = [str(flags[name]) for name in _DATA_FLAGS if flags.get(name)]
    for source in sources:
        # After `>> input.txt`, a command that streams would read its own output without end.
        if "line_buffered" in flags and _identity(sys.stdout) in _identities(_files_of(source)):
            raise InputError(f"Standard output goes to the input {source}. Send it to another file.")
    for flag in _OUTPUT_FLAGS:
        if not (output := flags.get(flag)) or is_standard_output(output):
            continue
        check_writable(output)
        if flag == "output":
            from paradox_hit.corpora.writing import check_format

            check_format(output)
        if not is_stream(output):
            _check_against_data(output, sources, flag)
            _check_against_models(output, [flags[name] for name in _MODEL_FLAGS if flags.get(name)], flag)


def _check_against_data(output: str, sources: list[str], flag: str) -> None:
    for source in sources:
        if _identity(output) in _identities(_files_of(source)):
            raise InputError(f"{output} is the input, which would be lost. Give another --{flag}.")
        if _would_be_read(Path(output), source):
            raise _in_the_input_folder(output, source, flag)


def check_output_dir(output_dir: str, sources: Iterable[str | None]) -> None:
    """A training run that is resumed would read the JSON files of its own checkpoints as data."""
    for source in filter(None, sources):
        if _would_be_read(Path(output_dir, "config.json"), source):
            raise _in_the_input_folder(output_dir, source, "output_dir")


def _would_be_read(file: Path, source: str) -> bool:
    from paradox_hit.corpora import NAMED_SETS
    from paradox_hit.corpora.sources import is_data_file, local_path

    if source in NAMED_SETS or not local_path(source).is_dir():
        return False
    folder = local_path(source).resolve()
    target, link = Path(os.path.realpath(file)), Path(os.path.realpath(file.parent), file.name)
    return any(
        folder in place.parents and is_data_file(place.relative_to(folder)) for place in (target, link)
    )


def _in_the_input_folder(output: str, source: str, flag: str) -> InputError:
    return InputError(
        f"{output} is in the input folder {source}, and would be read as a part of it. Give an --{flag} "
        "outside that folder."
    )


def _check_against_models(output: str, models: list[str], flag: str) -> None:
    from modeling_hit.released import released_checkpoint

    for model in models:
        files = Path(released_checkpoint(str(model))).glob("*")
        if _identity(output) in _identities(file for file in files if file.suffix in _MODEL_SUFFIXES):
            raise InputError(
                f"{output} is a file of the model {model}, which would be lost. Give another --{flag}."
            )


def _files_of(source: str) -> Sequence[Path | TextIO]:
    from paradox_hit.corpora.sources import data_files, local_path

    if source == "-":
        return [sys.stdin]
    path = local_path(source)
    return [*data_files(path), *path.rglob("*.arrow")] if path.is_dir() else [path]


def _identities(files: Iterable[Path | TextIO]) -> set[tuple[int, int]]:
    return {identity for identity in map(_identity, files) if identity}


def _identity(file: str | Path | TextIO) -> tuple[int, int] | None:
    """What all the names and links of a regular file share. None for anything else."""
    with suppress(OSError, ValueError):  # it does not exist, or the stream is no file
        # As `atomic_file` resolves it: absent/../a.csv leads nowhere yet, but would be written as a.csv.
        status = (
            Path(os.path.realpath(file)).stat() if isinstance(file, str | Path) else os.fstat(file.fileno())
        )
        if S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


class _StandardOutput:
    """Standard output, where a terminal shows the control codes in users' texts and does not obey them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._is_terminal = stream, stream.isatty()

    def write(self, text: str) -> int:
        with naming_a_full_disk("standard output"):
            return self._stream.write(printable(text) if self._is_terminal else text)

    def flush(self) -> None:
        with naming_a_full_disk("standard output"):
            self._stream.flush()

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


@contextmanager
def standard_output() -> Iterator[None]:
    """Pipes and files get UTF-8 whatever the locale, and a reader that stops early is no error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    try:
        # A closed pipe is what `paradox-hit generate | head` gives.
        with suppress(BrokenPipeError), redirect_stdout(_StandardOutput(sys.stdout)):
            yield
            sys.stdout.flush()
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python would try once more as it exits, and print the failure
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
