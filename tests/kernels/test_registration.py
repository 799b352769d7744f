"""The kernels as torch operators: autograd, autocast, tracing and torch.compile."""

import pytest
import torch
from torch.autograd import forward_ad

from modeling_hit.kernels import cpu
from modeling_hit.outer_attention import FORMS, outer_attention, use_outer_attention_backend
from modeling_hit.outer_oracle import naive_outer_attention

from .cases import Case

needs_kernel = pytest.mark.skipif(not cpu.BACKENDS, reason="the C kernel is not built")


@needs_kernel
@pytest.mark.parametrize("form", FORMS)
def test_opcheck(form):
    grad_out, *tensors = Case(heads=2, form=form).tensors()
    settings = True, form == "outer", True, 0.5, cpu.BACKENDS[0]
    torch.library.opcheck(torch.ops.paradox_hit.outer_attention_backward, (grad_out, *tensors, *settings))
    for tensor in tensors[:3]:
        tensor.requires_grad_()
    torch.library.opcheck(torch.ops.paradox_hit.outer_attention, (*tensors, *settings))


@needs_kernel
def test_one_compiled_graph_serves_every_length():
    compiled = torch.compile(outer_attention, backend="aot_eager", fullgraph=True, dynamic=True)
    for keys, stance in (7, "default"), (11, "fail_on_recompile"):
        case = Case(heads=4, keys=keys, causal=True)
        with torch.compiler.set_stance(stance):
            ours = case.results(case.tensors(), compiled)
        torch.testing.assert_close(ours, case.results(case.tensors(), naive_outer_attention))


@needs_kernel
def test_export_records_the_operator_though_nothing_needs_a_gradient():
    class Attend(torch.nn.Module):
        def forward(self, *tensors):
            return outer_attention(*tensors)

    exported = torch.export.export(Attend(), tuple(Case().tensors()[1:]))
    tensors = Case(seed=1).tensors()[1:]
    torch.testing.assert_close(exported.module()(*tensors), naive_outer_attention(*tensors))


@pytest.mark.parametrize("form", FORMS)
def test_autocast_takes_the_widest_input_and_sums_in_single_precision(form, device):
    case = Case(batch=1, form=form, dtype=torch.bfloat16)
    tensors = case.tensors(device)
    widened = [tensor.float() for tensor in tensors[:4]] + tensors[4:]
    expected = case.results(widened, naive_outer_attention)
    with torch.autocast(device, torch.bfloat16):
        case.assert_matches_oracle(tensors)
        mixed = case.results(widened[:2] + tensors[2:])
    torch.testing.assert_close(mixed[:2], expected[:2])
    assert [grad.dtype for grad in mixed[2:]] == [torch.bfloat16] * 2


def test_a_second_derivative_is_an_error(device):
    _, query, *rest = Case(batch=1).tensors(device)
    out = outer_attention(query.requires_grad_(), *rest)
    (grad,) = torch.autograd.grad(out.square().sum(), query, create_graph=True)
    with pytest.raises(RuntimeError, match=r"second derivative|differentiate twice"):
        grad.sum().backward()


def test_a_forward_mode_derivative_is_an_error(device):
    tangent, query, *rest = Case(batch=1).tensors(device)
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward"):
        outer_attention(forward_ad.make_dual(query, tangent), *rest)


@pytest.mark.parametrize("form", FORMS)
def test_float64_takes_the_torch_path_and_passes_gradcheck(form):
    case = Case(batch=1, queries=3, keys=4, channels=2, form=form, causal=True, dtype=torch.float64)
    _, *tensors = case.tensors()
    inputs = [tensor.requires_grad_() for tensor in tensors[:3]]
    assert torch.autograd.gradcheck(
        lambda *rows: outer_attention(*rows, *tensors[3:], **case.options), inputs
    )


@pytest.mark.parametrize("name", ["auto", "torch"])
def test_no_weights_are_kept_for_the_backward_pass(name):
    _, *tensors = Case(queries=50, keys=50).tensors()
    saved = []
    with (
        use_outer_attention_backend(name),
        torch.autograd.graph.saved_tensors_hooks(lambda tensor: saved.append(tensor.numel()), lambda _: None),
    ):
        outer_attention(tensors[0].requires_grad_(), *tensors[1:])
    assert max(saved) == tensors[0].numel()
