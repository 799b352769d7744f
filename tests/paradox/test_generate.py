from copy import deepcopy

import pytest
import torch
from torch.testing import assert_close
from transformers.generation import BaseStreamer

from modeling_paradox import ParadoxConfig
from modeling_paradox.logits_processors import ScoreDraws

STRATEGIES = {
    "greedy": {},
    "sampling": {"do_sample": True, "top_k": 10, "num_return_sequences": 2, "repetition_penalty": 1.3},
    "beams": {"num_beams": 3, "num_return_sequences": 2},
    "sampled beams": {"num_beams": 2, "do_sample": True},
}
SEEDS = torch.tensor([[20, 21, 22, 2], [23, 2, 0, 0], [2, 0, 0, 0]])


def generate(model, **arguments):
    torch.manual_seed(1)
    return model.generate(**{"max_new_tokens": 10, **arguments})


def words(row):
    return [token for token in row.tolist() if token > 2]


@pytest.mark.parametrize("seeds", [{}, {"decoder_input_ids": SEEDS}])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_cached_equals_uncached(model, batch, strategy, seeds):
    arguments = {**batch, **STRATEGIES[strategy], **seeds}
    assert torch.equal(generate(model, **arguments), generate(model, **arguments, use_cache=False))


def test_cached_logits_are_those_of_a_whole_pass(model, batch):
    output = generate(model, **batch, return_dict_in_generate=True, output_logits=True, min_new_tokens=10)
    whole = model(**batch, decoder_input_ids=output.sequences[:, :-1]).logits
    assert_close(torch.stack(output.logits, 1), whole, atol=1e-3, rtol=1e-3)


def test_dropping_finished_rows_keeps_the_tokens_of_the_stock_loop(model, batch):
    arguments = {
        "do_sample": True,
        "temperature": 9.0,
        "num_return_sequences": 8,
        "eos_token_id": [2, 3, 4, 5],
    }
    rows = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0])))
    lean = generate(model, **batch, **arguments, decoder_input_ids=SEEDS)
    assert rows[-1] < max(rows)
    stock = generate(model, **batch, **arguments, decoder_input_ids=SEEDS, return_dict_in_generate=True)
    assert torch.equal(lean, stock.sequences)


@pytest.mark.parametrize("least", [{"min_length": 7}, {"min_new_tokens": 3}])
def test_a_least_length_holds_as_in_the_stock_loop(model, batch, least):
    ends = list(range(2, model.config.vocab_size - 3))
    arguments = {**batch, "do_sample": True, "eos_token_id": ends, "decoder_input_ids": SEEDS}
    lean = generate(model, **arguments, **least)
    assert torch.equal(lean, generate(model, **arguments, **least, return_dict_in_generate=True).sequences)
    assert not torch.equal(lean, generate(model, **arguments))


def test_a_deep_copy_of_the_config_shares_nothing():
    config = ParadoxConfig(persona2id={"asha": 1}, registers=["tweet"])
    twin = deepcopy(config)
    assert twin.to_dict() == config.to_dict()
    twin.persona2id.clear()
    twin.registers.clear()
    assert (config.persona2id, config.registers) == ({"asha": 1}, ["tweet"])


@pytest.mark.parametrize("beams", [1, 3])
def test_rows_with_other_personas_and_seeds_get_what_they_get_alone(model, batch, beams):
    options = {"num_beams": beams, "min_new_tokens": 10}
    together = generate(model, **batch, decoder_input_ids=SEEDS, **options)
    for row, seed in enumerate(SEEDS):
        history = batch["input_ids"][row : row + 1, : batch["attention_mask"][row].sum()]
        alone = generate(
            model,
            input_ids=history,
            persona_ids=batch["persona_ids"][row : row + 1],
            decoder_input_ids=seed[None, seed > 0],
            **options,
        )
        assert words(together[row]) == words(alone[0])
        assert words(together[row])[: len(words(seed))] == words(seed)


def test_a_hook_in_the_decoder_sees_every_token(model, batch):
    calls = []
    model.decoder.layers[0].ffn.up_proj.register_forward_hook(lambda *_: calls.append(None))
    generate(model, **batch, min_new_tokens=10)
    assert len(calls) == 10


def test_a_streamer_gets_every_token(model):
    class Listener(BaseStreamer):
        def __init__(self):
            self.tokens, self.ended = [], False

        def put(self, value):
            self.tokens += value.flatten().tolist()

        def end(self):
            self.ended = True

    listener = Listener()
    ids = generate(model, persona_ids=torch.tensor([1]), streamer=listener)
    assert listener.ended
    assert listener.tokens == ids[0].tolist()


def test_without_a_history_each_persona_gets_a_row(model):
    personas = torch.tensor([1, 2, 3])
    empty = generate(model, input_ids=torch.full((3, 1), 2), persona_ids=personas)
    assert torch.equal(generate(model, persona_ids=personas), empty)


def test_personas_for_another_batch_size_are_an_error(make_model, batch):
    with pytest.raises(ValueError, match="2 rows for a batch of 3"):
        generate(make_model(), **{**batch, "persona_ids": torch.tensor([1, 2])})


@pytest.mark.parametrize("beams", [1, 3])
def test_the_length_limit_does_not_count_the_padding_of_other_seeds(model, beams):
    options = {"num_beams": beams, "max_length": 7, "suppress_tokens": [0, 1, 2]}
    together = model.generate(decoder_input_ids=SEEDS, **options)
    for row, seed in zip(together, SEEDS, strict=True):
        [alone] = model.generate(decoder_input_ids=seed[None], **options)
        assert words(row) == words(alone)
        assert len(words(row)) == 6


def test_a_draw_s_score_is_its_mean_log_probability_less_its_tokens_frequency(make_model, batch):
    model, frequencies = make_model(), torch.linspace(-6, -1, 40)
    scorer = ScoreDraws(frequencies, pad_token_id=0)
    options = {"do_sample": True, "eos_token_id": [2, 3, 4, 5, 6, 7], "suppress_tokens": [0]}
    ids = generate(model, **batch, **options, logits_processor=[scorer])
    drawn = ids[:, 1:]
    assert (drawn == 0).any()  # some rows end before others
    logits = model(**batch, decoder_input_ids=ids[:, :-1]).logits.index_fill(2, torch.tensor(0), -torch.inf)
    is_new = torch.tensor([[row[n] not in row[:n] for n in range(1, len(row))] for row in ids.tolist()])
    assert not is_new[drawn != 0].all()
    gains = logits.log_softmax(-1).gather(2, drawn[..., None])[..., 0] - 0.7 * frequencies[drawn] * is_new
    assert_close(
        scorer.scores(ids), gains.masked_fill(drawn == 0, torch.nan).nanmean(1), atol=1e-3, rtol=1e-3
    )
