"""The error that users can mend themselves."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and needs no traceback."""


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    """End a program with one message and a non-zero status when its input or a file is at fault."""
    try:
        yield
    except (ValueError, OSError, FloatingPointError) as error:
        sys.exit(f"error: {error}")
