"""The compiled decoding step against the decoder's own modules."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from modeling_hit.configuration_fame import FameConfig
from modeling_hit.kernels import cpu
from modeling_hit.layers import FameDecoder, decoder_cache
from modeling_hit.outer_attention import use_outer_attention_backend
from modeling_hit.stepping import CompiledStepper, Stepper, fastest_stepper

pytestmark = pytest.mark.skipif(not cpu.BACKENDS, reason="needs the C kernel")

SETTINGS = st.fixed_dictionaries(
    {
        "decoder_attention_heads": st.integers(1, 3),
        "decoder_ffn_dim": st.sampled_from([1, 7, 16, 37]),
        "use_outer_attention": st.booleans(),
        "outer_activation": st.sampled_from(["softmax", "tanh"]),
        "scale_outer": st.booleans(),
        "position_encoding": st.sampled_from(["sinusoidal", "rotary"]),
        "activation_function": st.sampled_from(["relu", "silu"]),
        "pre_norm": st.booleans(),
        "gated_ffn": st.booleans(),
        "cross_attention_layers": st.sampled_from([1, None]),
    }
)


def make_decoder(head_size=4, **fields):
    torch.manual_seed(0)
    width = head_size * fields.get("decoder_attention_heads", 8)
    decoder = FameDecoder(FameConfig(d_model=width, decoder_layers=2, **fields)).eval()
    for weight in decoder.parameters():
        if weight.ndim == 1:
            weight.data += 0.3 * torch.randn_like(weight)
    return decoder


@torch.no_grad()
def decode(kind, decoder, batch, steps, padded):
    torch.manual_seed(1)
    output, cache = torch.randn(13, decoder.width), decoder_cache(True)
    mask = torch.arange(3) >= torch.randint(3, (batch, 1)) if padded else None
    memory_mask = torch.arange(19) < torch.arange(batch)[:, None] * 5 if padded else None  # one row is empty
    context = (mask, 3 * torch.randn(batch, 19, decoder.width), memory_mask)
    decoder(torch.randn(batch, 3, decoder.width), *context, cache)
    stepper, results = kind(decoder, output, cache, *context), []
    for number in range(steps):
        if number == 2 and batch > 1:
            batch -= 1
            stepper.keep(torch.arange(batch) + 1)
        results.append(stepper(torch.randn(batch, decoder.width)))
    return results


@pytest.mark.parametrize("backend", cpu.BACKENDS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(SETTINGS, st.sampled_from([6, 16, 22, 32]), st.integers(1, 9) | st.integers(10, 52), st.booleans())
def test_it_gives_the_states_and_logits_of_the_modules(backend, fields, head_size, batch, padded):
    decoder = make_decoder(head_size, **fields)
    with use_outer_attention_backend(backend):
        assert fastest_stepper(decoder, torch.zeros(1, 1), batch) is CompiledStepper
        compiled = decode(CompiledStepper, decoder, batch, 4, padded)
    with use_outer_attention_backend("torch"):
        torch.testing.assert_close(compiled, decode(Stepper, decoder, batch, 4, padded), atol=3e-4, rtol=1e-4)


@pytest.mark.parametrize("positions", ["sinusoidal", "rotary"])
def test_a_long_text_outgrows_the_first_room(positions):
    decoder = make_decoder(position_encoding=positions)
    results = [decode(kind, decoder, 3, 110, True) for kind in (CompiledStepper, Stepper)]
    torch.testing.assert_close(*results, atol=3e-4, rtol=1e-4)


def test_threads_change_no_bit():
    decoder, threads, results = make_decoder(decoder_ffn_dim=8), torch.get_num_threads(), []

    def with_threads(count):
        def build(*arguments):
            torch.set_num_threads(count)
            return CompiledStepper(*arguments)

        return build

    for count in 1, 3:
        try:
            results.append(decode(with_threads(count), decoder, 5, 3, True))
        finally:
            torch.set_num_threads(threads)
    torch.testing.assert_close(*results, atol=0, rtol=0)


class Adapted(nn.Linear):
    pass


@pytest.mark.parametrize(
    "change",
    [
        lambda decoder: decoder.train(),
        lambda decoder: decoder.double(),
        lambda decoder: decoder.layers[1].ffn_norm.register_forward_hook(print),
        lambda decoder: setattr(decoder.layers[0].self_attn, "out_proj", Adapted(32, 32).eval()),
        lambda decoder: setattr(decoder.layers[0].ffn, "activation", nn.Identity().eval()),
    ],
)
def test_a_changed_decoder_runs_its_own_modules(change):
    decoder = make_decoder()
    change(decoder)
    assert fastest_stepper(decoder, torch.zeros(1, 1), 1) is Stepper
