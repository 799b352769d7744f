"""What only the C kernel does: its series, its threads and its floating-point mode."""

from collections.abc import Iterator

import pytest
import torch

from modeling_hit.kernels import cpu
from modeling_hit.outer_attention import ACTIVATIONS, FORMS, outer_attention, use_outer_attention_backend

from .cases import Case


@pytest.fixture(autouse=True, params=cpu.BACKENDS)
def instruction_set(request: pytest.FixtureRequest) -> Iterator[None]:
    with use_outer_attention_backend(request.param):
        yield


@pytest.mark.parametrize("magnitude", [1e-20, 1e-3, 0.3, 1.0, 1.5, 2.0, 2.5, 4.0])
def test_long_texts_on_both_sides_of_the_series_limit(magnitude):
    case = Case(batch=1, queries=90, keys=121, channels=19, magnitude=magnitude)
    case.assert_matches_oracle(case.tensors())


@pytest.mark.parametrize("distance", [0.0, 2.0, 5.0, 10.0, 30.0])
def test_one_key_far_from_the_rest_where_the_series_would_cancel(distance):
    case = Case(batch=1, queries=60, keys=200, channels=8, real_keys=None)
    tensors = case.tensors()
    tensors[2].mul_(0.01 * distance).add_(100)[:, :, 0] += distance
    case.assert_matches_oracle(tensors)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("poisoned", ["query", "key", "value"])
def test_a_nan_reaches_its_channel_and_no_other(activation, poisoned):
    _, query, key, value, *_ = Case(batch=1, queries=40, keys=40, magnitude=0.3).tensors()
    inputs = {"query": query, "key": key, "value": value}
    inputs[poisoned][0, 0, 4, 1] = torch.nan
    out = outer_attention(**inputs, activation=activation)
    assert out[0, 0, 4, 1].isnan()
    assert out[..., ::2].isfinite().all()


@pytest.mark.parametrize("form", FORMS)
def test_threads_change_no_bit(form):
    case = Case(batch=5, heads=3, queries=30, keys=31, channels=17, form=form)
    threads, results = torch.get_num_threads(), []
    try:
        for count in 1, 3:
            torch.set_num_threads(count)
            results.append(case.results(case.tensors()))
    finally:
        torch.set_num_threads(threads)
    torch.testing.assert_close(*results, rtol=0, atol=0)


def test_denormals_work_again_after_a_call():
    outer_attention(*Case().tensors()[1:])
    assert torch.tensor(1e-30) * 1e-10 > 0
