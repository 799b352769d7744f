import math

import pytest
import torch
from torch.testing import assert_close

from modeling_paradox import ParadoxConfig
from modeling_paradox.conditioning import habitual_mixing

REGISTERS = {"registers": ["tweet", "chat"], "fluency": 0.75}
SCORES = {"max_new_tokens": 1, "return_dict_in_generate": True, "output_logits": True}


def first_logits(model, **arguments):
    return model.generate(**arguments, **SCORES).logits[0]


def test_generate_asks_for_the_first_register_and_the_config_s_fluency(make_model, batch, labels):
    model = make_model(**REGISTERS)
    asked = model(**batch, labels=labels, register_ids=torch.tensor([0]), fluency=0.75).logits[:, 0]
    assert_close(first_logits(model, **batch), asked)
    assert not torch.allclose(model(**batch, labels=labels).logits[:, 0], asked)


def test_a_register_is_named_or_numbered_and_each_row_has_its_own(make_model, batch):
    model = make_model(**REGISTERS)
    tweets, chat = (first_logits(model, **batch, register=name) for name in ("tweet", "chat"))
    assert not torch.allclose(tweets, chat)
    mixed = first_logits(model, **batch, register_ids=torch.tensor([1, 0, 1]))
    assert_close(mixed, torch.stack([chat[0], tweets[1], chat[2]]))


@pytest.mark.parametrize(
    ("settings", "arguments", "cause"),
    [
        ({}, {"register": "chat"}, "without registers"),
        ({}, {"fluency": 1}, "without registers"),
        (REGISTERS, {"register": "poem"}, "one of: tweet, chat"),
        (REGISTERS, {"register_ids": [2]}, "Register id 2"),
        (REGISTERS, {"register": "chat", "register_ids": [1]}, "not both"),
        (REGISTERS, {"fluency": math.nan}, "between 0 and 1"),
    ],
)
def test_a_bad_register_or_fluency_names_its_cause(make_model, settings, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        make_model(**settings).generate(**arguments, max_new_tokens=1)


@pytest.mark.parametrize("contrast", [None, 2.0])
def test_generate_steers_to_the_habits_only_with_a_contrast(make_model, batch, contrast):
    model = make_model(steered_language="hi", habit_contrast=contrast)
    habits = model.encoder.embed_mixing.habits
    habits[1] = torch.tensor([0.75, 0.2, 0.1])
    unsteered = first_logits(model, **batch, mixing=torch.full((1, 3), math.nan))
    steered = first_logits(model, **batch, mixing=habitual_mixing(habits[batch["persona_ids"]], model.config))
    assert not torch.allclose(steered, unsteered)
    assert_close(first_logits(model, **batch), steered if contrast else unsteered)


def test_a_contrast_multiplies_the_log_odds_and_picks_one_script():
    habits = torch.tensor([[0.75, 0.2, 0.1], [1, 0, 0.8], [math.nan] * 3])
    expected = torch.tensor([[0.9, math.nan, 0], [1, math.nan, 1], [math.nan] * 3])
    assert_close(habitual_mixing(habits, ParadoxConfig(habit_contrast=2.0)), expected, equal_nan=True)
