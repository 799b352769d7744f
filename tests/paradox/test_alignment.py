import pytest
import torch
from torch.testing import assert_close

from modeling_paradox import ParadoxConfig
from modeling_paradox.alignment import Alignment


def make(size, **settings):
    torch.manual_seed(size)
    return Alignment(ParadoxConfig(d_model=16, **settings)).double(), torch.randn(size, 16).double().div(4)


def naive(alignment, weight):
    """Eq. 5 and 6 with the whole V × V matrix. The decoder's embeddings are the weights times √16."""
    queries, keys = alignment.q_proj(weight * 4), alignment.k_proj(weight * 4)
    return (torch.eye(len(weight)) + (queries @ keys.T / 4).softmax(-1)).T @ weight


def gradients(fold, alignment, weight):
    probe = torch.randn(weight.shape, generator=torch.Generator().manual_seed(1)).double()
    return torch.autograd.grad(fold(weight.requires_grad_()), [weight, *alignment.parameters()], probe)


@pytest.mark.parametrize("size", [1, 7, 256, 601])
def test_blocks_give_the_whole_matrix_and_its_gradients(size):
    alignment, weight = make(size)
    assert_close(alignment(weight), naive(alignment, weight))
    expected = gradients(lambda weight: naive(alignment, weight), alignment, weight)
    assert_close(gradients(alignment, alignment, weight), expected)


def test_a_sampled_gradient_is_unbiased():
    alignment, weight = make(20, alignment_gradient_share=0.25)
    exact = gradients(lambda weight: naive(alignment, weight), alignment, weight)
    draws = [gradients(alignment, alignment, weight) for _ in range(1500)]
    for truth, drawn in zip(exact, map(torch.stack, zip(*draws, strict=True)), strict=True):
        assert (drawn[0] - truth).norm() > 0.2 * truth.norm()
        assert (drawn.mean(0) - truth).norm() < 0.08 * truth.norm()


def test_nothing_of_size_v_squared_is_kept_for_the_backward_pass():
    alignment, weight = make(1000)
    sizes = []
    with torch.autograd.graph.saved_tensors_hooks(
        lambda kept: sizes.append(kept.numel()) or kept, lambda kept: kept
    ):
        alignment(weight.requires_grad_())
    assert max(sizes) == weight.numel()


@torch.no_grad()
def test_the_folded_matrix_is_reused():
    alignment, weight = make(30)
    assert alignment(weight) is alignment(weight)


def update(model):
    for weight in model.parameters():
        weight.grad = torch.randn_like(weight)
    torch.optim.AdamW(model.parameters(), lr=0.1, fused=True).step()


def load(model):
    model.load_state_dict({name: weight.flip(0) for name, weight in model.state_dict().items()})


def write_to_data(model):
    model.alignment.k_proj.weight.data.mul_(3)


@pytest.mark.parametrize("change", [update, load, write_to_data, torch.nn.Module.double])
def test_the_folded_matrix_is_never_stale(make_model, batch, labels, change):
    model = make_model()
    with torch.inference_mode():
        model(**batch, labels=labels)
    change(model)
    with torch.no_grad():
        reused = model(**batch, labels=labels).logits
    assert_close(reused, model(**batch, labels=labels).logits.detach(), atol=1e-4, rtol=1e-4)
