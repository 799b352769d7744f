import pytest

from modeling_hit import HitConfig
from paradox_hit.errors import InputError
from paradox_hit.generation import ParadoxArguments
from paradox_hit.training.arguments import parse_overrides


@pytest.mark.parametrize("setting", ["d_model=-8", f"vocab_size={10**20}", "init_std=1e999", "init_std=-1"])
def test_a_number_out_of_range_gets_the_range(setting):
    with pytest.raises(InputError, match="between 0 and"):
        parse_overrides([setting], HitConfig)


def test_pretraining_epochs_cannot_be_negative():
    with pytest.raises(InputError, match="0 or more"):
        ParadoxArguments(pretraining_epochs=-1)
