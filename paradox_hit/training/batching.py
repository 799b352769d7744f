"""Length-bucketed batches in an order that depends only on the seed, so that a run can resume anywhere."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

_BATCHES_PER_POOL = 64  # a larger pool saves more padding, and makes batches less random


class Batch(NamedTuple):
    rows: list[int]
    ends_epoch: bool


class BatchPlan:
    """Batches hold `size` rows on average, and about equally many labels. `Task` explains the arguments."""

    def __init__(
        self,
        lengths: Sequence[int],
        size: int,
        seed: int,
        epochs_of: Sequence[int | None] | None = None,
        label_counts: Sequence[int] | None = None,
    ) -> None:
        self.lengths, self.size, self.seed = np.asarray(lengths), size, seed
        self.epochs_of = np.array(
            [np.inf if last is None else last for last in epochs_of or [None] * len(lengths)]
        )
        self.label_counts = np.asarray(label_counts or [1] * len(lengths))

    def steps_in(self, epochs: int) -> int:
        return sum(math.ceil(len(self._rows(epoch)) / self.size) for epoch in range(epochs))

    def __iter__(self) -> Iterator[Batch]:
        for epoch in count():
            random = np.random.default_rng([self.seed, epoch])
            rows, pool_size = random.permutation(self._rows(epoch)), self.size * _BATCHES_PER_POOL
            pools = np.split(rows, range(pool_size, len(rows), pool_size))
            batches = [batch for pool in pools for batch in self._batches(pool)]
            for place, number in enumerate(random.permutation(len(batches)), start=1):
                yield Batch(batches[number].tolist(), place == len(batches))

    def _rows(self, epoch: int) -> np.ndarray:
        return np.flatnonzero(self.epochs_of > epoch)

    def _batches(self, pool: np.ndarray) -> list[np.ndarray]:
        pool = pool[np.argsort(self.lengths[pool], kind="stable")]
        labels, batches = self.label_counts[pool].cumsum(), math.ceil(len(pool) / self.size)
        cuts = [0]
        for number in range(1, batches):
            even = int(np.searchsorted(labels, labels[-1] * number / batches, side="right"))
            cuts.append(min(max(even, cuts[-1] + 1), len(pool) - batches + number))  # no batch is empty
        return np.split(pool, cuts[1:])
