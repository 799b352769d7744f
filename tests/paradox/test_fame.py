import pytest
import torch
from torch.testing import assert_close

from modeling_hit.configuration_fame import FameConfig
from modeling_hit.fame import AttentionMask, FameSelfAttention
from modeling_hit.layers import dropout
from modeling_hit.layout import Layout
from modeling_hit.outer_oracle import naive_outer_attention


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("activation", ["softmax", "tanh"])
@pytest.mark.parametrize("form", ["elementwise", "outer"])
def test_fame_is_the_weighted_sum_of_its_two_branches(form, activation, causal):
    torch.manual_seed(0)
    fame = FameSelfAttention(FameConfig(outer_form=form, outer_activation=activation), width=12, heads=3)
    fame.branch_logits.data = torch.tensor([0.4, -0.3])
    hidden, layout = torch.randn(5, 12), Layout(1, 5)

    q1, q2, k1, k2, v1, v2 = fame.qkv_proj(hidden).view(1, 5, 6, 3, 4).permute(2, 0, 3, 1, 4)
    hidden_keys = torch.ones(5, 5, dtype=torch.bool).triu(1) & causal
    dot = (q1 @ k1.mT / 2).masked_fill(hidden_keys, -torch.inf).softmax(-1) @ v1
    outer = naive_outer_attention(q2, k2, v2, causal=causal, form=form, activation=activation, scale=0.5)
    outer = fame.outer_proj(outer) if form == "outer" else outer
    first, second = fame.branch_logits.softmax(0)
    expected = fame.out_proj((first * dot + second * outer)[0].transpose(0, 1).flatten(1))

    assert_close(fame(hidden, AttentionMask(layout, layout, hidden.device, causal)), expected)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = dropout(torch.ones(333, 601), rate, training=True)
    assert (dropped == 0).float().mean() == pytest.approx(rate, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
