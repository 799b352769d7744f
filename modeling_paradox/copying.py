"""A pointer into the history, for the names and spellings that an author repeats."""

from modeling_hit.pointer import Pointer


class HistoryCopy(Pointer):
    """Its source is the author's history."""
