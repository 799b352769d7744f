"""The signature that tells whether two scores can be compared."""

from collections.abc import Iterable, Sized

# Raised whenever a change to the code changes a score.
DEFINITIONS_VERSION = 1


def sign(name: str, **settings: object) -> str:
    """`name|setting:value|...`, in the manner of sacrebleu."""
    fields = {**settings, "version": DEFINITIONS_VERSION}
    return "|".join([name, *(f"{key}:{value}" for key, value in fields.items())])


def reference_count(groups: Iterable[Sized]) -> int | str:
    counts = set(map(len, groups))
    return counts.pop() if len(counts) == 1 else "varying"
