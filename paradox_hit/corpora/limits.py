"""How much input is accepted. A corpus is held in memory, at several times its size on disk."""

MAX_FILE_BYTES = 500_000_000
MAX_LINE_BYTES = 2_000_000
MAX_TEXT_CHARACTERS = 100_000
