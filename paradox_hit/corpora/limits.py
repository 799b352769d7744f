"""How much input is accepted. A corpus is held in memory, at about 15 times its size on disk."""

from pathlib import Path

from paradox_hit.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_LINE_BYTES = 2_000_000
MAX_TEXT_CHARACTERS = 100_000


def check_size(source: str | Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source}: {size:,} bytes of data, past the limit of {MAX_FILE_BYTES:,} bytes. Use a part of it."
        )
