from itertools import islice

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from paradox_hit.training.batching import BatchPlan


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 500), min_size=1, max_size=300), st.integers(1, 9), st.booleans())
def test_each_epoch_has_every_row_once_in_the_promised_number_of_batches(lengths, size, by_labels):
    plan = BatchPlan(lengths, size, seed=0, label_counts=lengths if by_labels else None)
    batches = list(islice(plan, plan.steps_in(1)))
    assert sorted(row for batch in batches for row in batch.rows) == list(range(len(lengths)))
    assert all(batch.rows for batch in batches)
    assert [batch.ends_epoch for batch in batches] == [False] * (len(batches) - 1) + [True]


def test_batches_have_little_padding_and_equally_many_labels():
    lengths = np.random.default_rng(0).integers(5, 100, 2048)
    plan = BatchPlan(lengths.tolist(), 32, seed=0, label_counts=lengths.tolist())
    batches = [lengths[batch.rows] for batch in islice(plan, 64)]
    assert sum(batch.max() * len(batch) for batch in batches) < 1.05 * lengths.sum()
    assert max(map(sum, batches)) < 1.2 * min(map(sum, batches))


def test_a_row_takes_part_only_in_its_epochs():
    plan = BatchPlan([1, 1, 1], 3, seed=0, epochs_of=[None, 1, 2])
    assert [sorted(batch.rows) for batch in islice(plan, 3)] == [[0, 1, 2], [0, 2], [0]]
