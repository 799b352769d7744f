"""Every path gives the oracle's outputs and gradients."""

import math
from dataclasses import replace
from itertools import product

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from modeling_hit.outer_attention import ACTIVATIONS, FORMS, outer_attention
from modeling_hit.outer_oracle import naive_outer_attention

from .cases import LAYOUTS, TOLERANCES, Case

each_variant = pytest.mark.parametrize(
    "case",
    [Case(form=form, activation=activation) for form, activation in product(FORMS, ACTIVATIONS)],
    ids=lambda case: f"{case.form}-{case.activation}",
)


def changes(longest: int, most_heads: int) -> st.SearchStrategy[dict]:
    lengths, shares = st.integers(1, longest), st.sampled_from([0.8, None, 0.3, 0.0])
    return st.fixed_dictionaries(
        {
            "batch": st.integers(1, most_heads),
            "heads": st.integers(1, most_heads),
            "queries": lengths,
            "keys": lengths,
            "channels": st.sampled_from([3, 1, 4, 8, 13, 16, 17, 32, 35]),
            "causal": st.booleans(),
            "scale": st.sampled_from([0.25, 1.0, -0.7]),
            "magnitude": st.sampled_from([1.0, 0.01, 0.4, 3.0, 1e4, 1e12]),
            "real_keys": shares,
            "real_queries": shares,
            "layout": st.sampled_from(list(LAYOUTS)),
            "seed": st.integers(0, 1000),
        }
    )


@each_variant
def test_random_sizes_strides_masks_and_magnitudes(case, backend, device):
    slow = backend == "triton-interpreted"

    @settings(
        max_examples=4 if slow else 40,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(changes(longest=9, most_heads=1) if slow else changes(longest=37, most_heads=3))
    def check(changed):
        drawn = replace(case, **changed)
        drawn.assert_matches_oracle(drawn.tensors(device))

    check()


@each_variant
def test_the_causal_mask_across_tiles(case, device):
    case = replace(case, batch=1, queries=17, keys=19, causal=True, layout="sliced")
    case.assert_matches_oracle(case.tensors(device))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", [dtype for dtype in TOLERANCES if dtype.itemsize == 2], ids=str)
def test_half_precision(form, dtype, device):
    case = Case(batch=1, heads=2, form=form, dtype=dtype)
    case.assert_matches_oracle(case.tensors(device))


@each_variant
def test_large_values(case, device):
    case = replace(case, batch=1, magnitude=1e15)
    case.assert_matches_oracle(case.tensors(device))


@each_variant
def test_masked_rows_give_zeros_whatever_they_hold(case, device):
    tensors = _, query, key, value, key_mask, query_mask = case.tensors(device)
    key_mask[0], key_mask[1, 2], query_mask[1, 3] = False, False, False
    clean = case.results(tensors, naive_outer_attention)
    for rows, mask in (query, query_mask), (key, key_mask), (value, key_mask):
        rows.masked_fill_(~mask[:, None, :, None], torch.nan)

    results = case.results(tensors)
    torch.testing.assert_close(results, clean)
    for result, mask in zip(results, (query_mask, query_mask, key_mask, key_mask), strict=True):
        assert not result[0].any()
        assert not result[1, :, ~mask[1]].any()


@pytest.mark.parametrize("form", FORMS)
def test_a_decoding_step_is_the_last_row_of_causal_attention(form, device):
    case = Case(form=form, queries=7, causal=True)
    _, query, key, value, key_mask, _ = case.tensors(device)
    step = outer_attention(query[:, :, -1:], key, value, key_mask, **case.options)
    whole = naive_outer_attention(query, key, value, key_mask, **case.options)
    torch.testing.assert_close(step, whole[:, :, -1:])
    assert step.transpose(1, 2).is_contiguous()


@pytest.mark.parametrize("empty", ["batch", "heads", "queries", "keys", "channels"])
def test_empty_tensors(empty, device):
    case = Case(form="outer", **{empty: 0})
    tensors = case.tensors(device)
    torch.testing.assert_close(case.results(tensors), [torch.zeros_like(tensor) for tensor in tensors[:4]])


def test_tanh_keeps_its_precision_near_zero(device):
    scores = torch.logspace(-12, 1.5, 32, device=device).view(1, 1, 2, 16)
    ones = torch.ones_like(scores[:, :, :1])
    out = outer_attention(scores, -ones, ones, activation="tanh")
    torch.testing.assert_close(out, -scores.tanh(), rtol=2e-6, atol=0)


def test_the_oracle_on_a_worked_example():
    query, key, value = (
        torch.tensor([[rows]]) for rows in ([[1.0, 0.0]], [[0, 5], [math.log(3), 9]], [[4.0, 8], [0, 4]])
    )
    # The weights are 1/4 and 3/4 in the first channel, and equal in the second.
    assert naive_outer_attention(query, key, value).flatten().tolist() == pytest.approx([1, 6])
    assert naive_outer_attention(query, key, value, form="outer").flatten().tolist() == pytest.approx(
        [1, 5, 2, 6]
    )
