import pytest
import torch

from modeling_paradox import ParadoxConfig, ParadoxForConditionalGeneration
from paradox_hit.generation import load_generator, parse_arguments, train_paradox

# All sample texts in this folder are model-written.
SIZES = {
    "vocab_size": 40,
    "d_model": 16,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 24,
    "decoder_ffn_dim": 24,
    "num_personas": 5,
    "dropout": 0.0,
    "init_std": 0.3,  # large, so that every part moves the output
}
ARCHITECTURES = {
    "paper": {},
    "outer-tanh": {"outer_form": "outer", "outer_activation": "tanh", "scale_outer": False},
    "beyond": {**ParadoxConfig.presets["tiny"], **SIZES, "steered_language": "hi"},
    "large": {
        **ParadoxConfig.presets["large"],
        **SIZES,
        "steered_language": "hi",
        "project_persona": True,
        "registers": ["tweet", "chat"],
    },
}


@pytest.fixture
def make_model():
    def make_model(**settings):
        torch.manual_seed(0)
        return ParadoxForConditionalGeneration(ParadoxConfig(**{**SIZES, **settings})).eval()

    return make_model


@pytest.fixture(params=ARCHITECTURES)
def model(request, make_model):
    return make_model(**ARCHITECTURES[request.param])


@pytest.fixture
def batch():
    ids = torch.tensor([[5, 6, 7, 8, 2], [9, 10, 2, 0, 0], [2, 0, 0, 0, 0]])
    return {"input_ids": ids, "attention_mask": (ids != 0).long(), "persona_ids": torch.tensor([1, 4, 0])}


@pytest.fixture
def labels():
    return torch.tensor([[5, 6, 11, 12, 13, 2], [14, 9, 2, -100, -100, -100], [15, 16, 17, 2, -100, -100]])


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """A steerable model, trained for a moment on the sample corpus."""
    folder = tmp_path_factory.mktemp("paradox")
    flags = f"--output_dir {folder} --max_steps 120 --steered_language hi"
    train_paradox(*parse_arguments([*flags.split(), "--config_overrides", "max_position_embeddings=32"]))
    return str(folder)


@pytest.fixture
def generator(checkpoint):
    return load_generator(checkpoint, device="cpu")
