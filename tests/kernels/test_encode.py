"""The compiled encoder against the encoder's own operators."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_hit.configuration_fame import FameConfig
from modeling_hit.kernels import cpu
from modeling_hit.layers import FameEncoder
from modeling_hit.layout import Layout
from modeling_hit.outer_attention import use_outer_attention_backend

pytestmark = pytest.mark.skipif(not cpu.BACKENDS, reason="needs the C kernel")

SETTINGS = st.fixed_dictionaries(
    {
        "use_outer_attention": st.booleans(),
        "outer_activation": st.sampled_from(["softmax", "tanh"]),
        "scale_outer": st.booleans(),
        "pre_norm": st.booleans(),
        "gated_ffn": st.booleans(),
        "activation_function": st.sampled_from(["relu", "silu"]),
        "position_encoding": st.sampled_from(["sinusoidal", "rotary"]),
    }
)


def encode(lengths, heads=2, head_size=6, padding=(0, 0), **fields):
    torch.manual_seed(0)
    encoder = FameEncoder(FameConfig(**fields), heads * head_size, 2, heads, 40).eval()
    for weight in encoder.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    mask = torch.nn.functional.pad(torch.arange(max(lengths)) < torch.tensor(lengths)[:, None], padding)
    layout = Layout(*mask.shape, mask)
    return encoder(torch.randn(sum(lengths), heads * head_size), layout)


@pytest.mark.parametrize("backend", cpu.BACKENDS)
@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    SETTINGS,
    st.lists(st.integers(0, 40), min_size=1, max_size=6).filter(any),
    st.integers(1, 3),
    st.sampled_from([2, 6, 16, 22, 64]),
)
def test_it_gives_the_states_of_the_operators(backend, fields, lengths, heads, head_size):
    with torch.no_grad(), use_outer_attention_backend("torch"):
        expected = encode(lengths, heads, head_size, **fields)
    with torch.no_grad(), use_outer_attention_backend(backend), pytest.MonkeyPatch.context() as patch:
        patch.setattr("modeling_hit.fame.scaled_dot_product_attention", None)
        torch.testing.assert_close(
            encode(lengths, heads, head_size, **fields), expected, atol=2e-4, rtol=1e-4
        )


@pytest.mark.parametrize("padding", [(3, 0), (0, 3)])
@pytest.mark.parametrize("lengths", [[5], [5, 2]])
def test_padding_on_either_side_changes_nothing(lengths, padding):
    with torch.no_grad():
        states = [encode(lengths, padding=own, position_encoding="rotary") for own in (padding, (0, 0))]
    torch.testing.assert_close(*states, atol=2e-4, rtol=1e-4)


def test_texts_across_many_groups_get_the_same_bits_on_any_number_of_threads():
    lengths, threads, states = [200, 0, 56, 1, 256, 127, *[3] * 90, 0], torch.get_num_threads(), []
    with torch.no_grad():
        for count in (1, 3):
            torch.set_num_threads(count)
            try:
                states.append(encode(lengths, position_encoding="rotary"))
            finally:
                torch.set_num_threads(threads)
        with use_outer_attention_backend("torch"):
            torch.testing.assert_close(
                states[0], encode(lengths, position_encoding="rotary"), atol=2e-4, rtol=1e-4
            )
    assert torch.equal(*states)


def test_a_hook_is_still_called():
    encoder, seen = FameEncoder(FameConfig(), 8, 1, 2, 8).eval(), []
    encoder.layers[0].ffn.up_proj.register_forward_hook(lambda *call: seen.append(call))
    with torch.no_grad():
        encoder(torch.randn(3, 8), Layout(1, 3))
    assert seen


def test_training_keeps_its_gradients(monkeypatch):
    monkeypatch.setattr("modeling_hit.kernels.encode.encode", None)
    assert encode([3, 5]).requires_grad
