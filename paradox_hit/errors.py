"""The error that users can mend themselves, and how a program ends on one."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import regex

_CONTROLS = regex.compile(r"[^\P{Cc}\t\n]")


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and needs no traceback."""


def is_bad_input(error: BaseException) -> bool:
    """Whether `error` is one of ours. Any other ValueError is a bug, and keeps its traceback."""
    # By name, because the code that is saved in a checkpoint has its own copy of ModelInputError.
    return any(kind is InputError or kind.__name__ == "ModelInputError" for kind in type(error).__mro__)


def printable(text: str) -> str:
    """`text` with the control codes that a terminal would obey spelt out, as JSON spells them."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    """End a program with one message and a non-zero status when its input or a file is at fault.

    Ctrl-C and SIGTERM end it quietly with the shell's usual status, once its scratch files are removed.
    """
    try:
        with _exit_on_sigterm():
            yield
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename and error.strerror else str(error)
        sys.exit(printable(f"error: {cause}"))
    except ValueError as error:
        if not is_bad_input(error):
            raise
        sys.exit(printable(f"error: {error}"))


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Python's own response to SIGTERM is to die without running any `finally` block."""
    if threading.current_thread() is not threading.main_thread():  # the only one that may set a handler
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
