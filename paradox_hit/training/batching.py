"""Length-bucketed batches in an order that depends only on the seed, so that a run can resume anywhere."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

_BATCHES_PER_POOL = 32  # a larger pool saves more padding, and makes batches less random


class Batch(NamedTuple):
    rows: list[int]
    ends_epoch: bool


class BatchPlan:
    def __init__(
        self, lengths: Sequence[int], size: int, seed: int, epochs_of: Sequence[int | None] | None = None
    ) -> None:
        self.lengths, self.size, self.seed = np.asarray(lengths), size, seed
        self.epochs_of = np.array(
            [np.inf if last is None else last for last in epochs_of or [None] * len(lengths)]
        )

    def steps_in(self, epochs: int) -> int:
        return sum(-(-len(self._rows(epoch)) // self.size) for epoch in range(epochs))

    def __iter__(self) -> Iterator[Batch]:
        for epoch in count():
            random = np.random.default_rng([self.seed, epoch])
            pools = _pieces(random.permutation(self._rows(epoch)), self.size * _BATCHES_PER_POOL)
            by_length = (pool[np.argsort(self.lengths[pool], kind="stable")] for pool in pools)
            batches = [batch for pool in by_length for batch in _pieces(pool, self.size)]
            for place, number in enumerate(random.permutation(len(batches)), start=1):
                yield Batch(batches[number].tolist(), place == len(batches))

    def _rows(self, epoch: int) -> np.ndarray:
        return np.flatnonzero(self.epochs_of > epoch)


def _pieces(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
