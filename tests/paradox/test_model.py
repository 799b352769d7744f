import pytest
import torch
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import cross_entropy
from torch.testing import assert_close

from modeling_hit.layers import Pointer
from modeling_paradox import ParadoxConfig, mixing_request
from modeling_paradox.conditioning import ContextualPersona

ABLATIONS = {
    "use_speaker_id": False,
    "contextual_persona": "none",
    "use_alignment": False,
    "use_outer_attention": False,
}


@pytest.mark.parametrize("place", range(5))
def test_the_decoder_cannot_see_its_target(model, batch, labels, place):
    changed = labels.clone()
    changed[0, place:] = 30
    before, after = (model(**batch, labels=target).logits[0] for target in (labels, changed))
    assert_close(before[: place + 1], after[: place + 1])
    assert not torch.allclose(before[place + 1], after[place + 1], atol=1e-3)


@pytest.mark.parametrize(
    "way",
    [{"contextual_persona": "none"}, {"use_speaker_id": False}, {**ABLATIONS, "persona_in_decoder": True}],
)
def test_a_changed_persona_changes_the_output(make_model, batch, labels, way):
    model = make_model(**way)
    first = model(**batch, labels=labels).logits
    second = model(**{**batch, "persona_ids": torch.tensor([2, 4, 0])}, labels=labels).logits
    assert not torch.allclose(first[0], second[0], atol=1e-3)
    assert_close(first[1:], second[1:])


def test_with_every_switch_off_it_is_a_plain_transformer(make_model, batch, labels):
    model = make_model(**ABLATIONS)
    names = " ".join(model.state_dict())
    assert not any(part in names for part in ("persona", "contextual", "alignment", "branch"))
    other = {**batch, "persona_ids": torch.tensor([2, 3, 1])}
    assert_close(model(**batch, labels=labels).logits, model(**other, labels=labels).logits)


def test_the_unknown_persona_is_the_default(model, batch, labels):
    batch.pop("persona_ids")
    unknown = model(**batch, persona_ids=torch.zeros(3, dtype=torch.long), labels=labels)
    assert_close(model(**batch, labels=labels).logits, unknown.logits)


def test_a_text_alone_and_in_a_padded_batch_has_the_same_logits(model, batch, labels):
    together = model(**batch, labels=labels).logits
    alone = model(batch["input_ids"][1:2, :3], persona_ids=torch.tensor([4]), labels=labels[1:2, :3]).logits
    assert_close(together[1:2, :3], alone, atol=1e-4, rtol=1e-4)


def test_the_loss_weighs_the_kl_term_against_the_summed_cross_entropy(make_model, batch, labels):
    output = make_model(kl_weight=0.25)(**batch, labels=labels)
    summed = cross_entropy(output.logits.flatten(0, 1), labels.flatten(), reduction="sum")
    assert (output.kl > 0).all()
    assert_close(output.loss, (summed + 0.25 * output.kl.sum()) / (labels != -100).sum())


def test_the_randomized_persona_is_the_gaussian_of_its_kl_term():
    torch.manual_seed(0)
    module, persona = ContextualPersona(4, randomized=True), torch.randn(1, 4)
    draws, kl = module(persona.expand(100_000, -1))
    expected = kl_divergence(Normal(draws.mean(0), draws.std(0)), Normal(0, 1)).sum()
    assert_close(kl[0], expected, atol=0.02, rtol=0.02)
    assert_close(module.eval()(persona)[0], module.mean(persona))


def test_every_weight_gets_a_gradient(model, batch, labels):
    steering = {"mixing": mixing_request(0.3, 0.2, "roman")} if model.config.steered_language else {}
    fluency = 0.5 if model.config.registers else None
    model.train()(**batch, **steering, fluency=fluency, labels=labels).loss.backward()
    assert [name for name, weight in model.named_parameters() if not weight.grad.any()] == []


def test_bf16_autocast_stays_near_fp32(make_model, batch, labels):
    model = make_model(init_std=0.05, copy_from_history=True)
    exact = model(**batch, labels=labels).loss
    with torch.autocast("cpu", torch.bfloat16):
        rough = model(**batch, labels=labels).loss
    rough.backward()
    assert_close(rough, exact, atol=0.05, rtol=0)
    assert all(weight.grad.isfinite().all() for weight in model.parameters())


def test_copying_is_one_softmax_over_the_vocabulary_and_the_history():
    torch.manual_seed(0)
    copy, logits = Pointer(8), torch.randn(1, 1, 10)
    hidden, memory, ids = torch.randn(1, 1, 8), torch.randn(1, 4, 8), torch.tensor([[3, 5, 3, 7]])
    found = copy(logits, hidden, torch.tensor([[9]]), memory, ids, torch.tensor([[1, 1, 1, 0]]))
    scores = copy.k_proj(memory)[0, :3] @ copy.q_proj(hidden)[0, 0, :-1] / 32**0.5
    assert_close(found[0, 0], logits[0, 0].exp().index_add(0, ids[0, :3], scores.exp()).log())


@pytest.mark.parametrize("persona", [5, -1])
def test_a_persona_id_out_of_range_is_named(make_model, batch, labels, persona):
    with pytest.raises(ValueError, match=f"Persona id {persona} is out of range"):
        make_model()(**{**batch, "persona_ids": torch.tensor([0, persona, 1])}, labels=labels)


def test_a_model_without_steering_refuses_a_mixing(make_model, batch, labels):
    with pytest.raises(ValueError, match="without steering"):
        make_model()(**batch, mixing=mixing_request(0.5), labels=labels)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"d_model": 15}, "multiple"),
        ({"outer_form": "inner"}, "outer_form"),
        ({"format_version": 99}, "Upgrade"),
    ],
)
def test_settings_that_cannot_work_are_refused(make_model, settings, cause):
    with pytest.raises(ValueError, match=cause):
        make_model(**settings)


def test_the_paper_preset_has_nothing_beyond_the_paper():
    config = ParadoxConfig.from_preset("paper")
    assert (config.d_model, config.encoder_layers, config.decoder_layers) == (768, 6, 6)
    assert (config.contextual_persona, config.kl_weight, config.history_size) == ("randomized", 0.5, 1)
    assert not (config.copy_from_history or config.persona_in_decoder or config.pre_norm or config.gated_ffn)


def test_each_layer_gives_its_attention_weights(model, batch, labels):
    output = model(**batch, labels=labels, output_attentions=True)
    assert [weights.shape for weights in output.encoder_attentions] == [(3, 2, 5, 5)] * 2
    assert [weights.shape for weights in output.decoder_attentions] == [(3, 2, 6, 6)] * 2
    assert output.cross_attentions[-1].shape == (3, 2, 6, 5)
    assert not output.decoder_attentions[0].triu(1).any()
