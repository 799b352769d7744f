"""Open a checkpoint by its folder, its Hub id or the name of a released one. None of its code is run."""

from pathlib import Path

from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

import modeling_hit
import modeling_paradox
from modeling_hit.checkpoint_files import check_tokenizer_files, check_tokenizer_fits, read_config
from modeling_hit.released import released_checkpoint
from paradox_hit.errors import InputError

MODEL_PACKAGES = {"hit": modeling_hit, "paradox": modeling_paradox}  # importing them registers the classes


def model_type_of(checkpoint: str) -> str:
    path = released_checkpoint(checkpoint)
    if (Path(path).exists() or path.count("/") != 1) and not Path(path, "config.json").is_file():
        raise InputError(f"{checkpoint} is no finished model. Give a folder with a config.json, or a Hub id.")
    return str(read_config(path)["model_type"])


def load_config(checkpoint: str, model_type: str) -> PreTrainedConfig:
    if (found := model_type_of(checkpoint)) != model_type:
        raise InputError(f"{checkpoint} is a {found} model, but this needs a {model_type} model.")
    return AutoConfig.from_pretrained(released_checkpoint(checkpoint), trust_remote_code=False)


def load_checkpoint(
    checkpoint: str, model_type: str, auto_class: type[PreTrainedModel] | None = None
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """The model and its tokenizer. Without `auto_class`, the model has the class that it was saved from."""
    path, config = released_checkpoint(checkpoint), load_config(checkpoint, model_type)
    saved_class = getattr(MODEL_PACKAGES[model_type], (config.architectures or ["none"])[0], None)
    if (model_class := auto_class or saved_class) is None:
        raise InputError(f"config.json of {checkpoint} names no class of {model_type} under architectures.")
    model = model_class.from_pretrained(path, config=config, trust_remote_code=False)
    check_tokenizer_files(path)
    tokenizer = AutoTokenizer.from_pretrained(path, trust_remote_code=False)
    check_tokenizer_fits(model, tokenizer, path)
    return model, tokenizer
