"""Bits per character, with intervals from resampling authors."""

from collections.abc import Sequence

import pandas as pd
from datasets import Dataset
from scipy.stats import bootstrap


def by_author(rows: Dataset, bits: Sequence[float]) -> pd.DataFrame:
    table = pd.DataFrame({"bits": bits, "characters": [len(text) + 1 for text in rows["text"]]})
    return table.groupby(pd.Series(rows["author"][:])).sum()


def rate(rows: Dataset, bits: Sequence[float], sign: str = "") -> str:
    """`bits` has a number for each row. Differences between two systems' bits give a paired interval."""
    table = by_author(rows, bits)
    low, high = bootstrap(
        (table.bits, table.characters),
        lambda bits, characters, axis: bits.sum(axis) / characters.sum(axis),
        paired=True,
        n_resamples=1000,
        method="percentile",
        random_state=0,
    ).confidence_interval
    return f"{table.bits.sum() / table.characters.sum():{sign}.3f} [{low:{sign}.3f}, {high:{sign}.3f}]"
