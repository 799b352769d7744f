"""The model and tokenizer that a run starts from: new ones, or a checkpoint's."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from modeling_paradox import UNKNOWN_PERSONA, ParadoxConfig, ParadoxForConditionalGeneration, train_tokenizer
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.errors import InputError

_PERSONAS = "encoder.embed_personas.weight"
_HABITS = "encoder.embed_mixing.habits"


def starting_point(
    config: ParadoxConfig, checkpoint: str | None, texts: Sequence[str], authors: Iterable[str]
) -> tuple[Any, Any]:
    """Completes `config`. A checkpoint keeps its tokenizer and personas, and gains the new authors."""
    if checkpoint:
        base, tokenizer = load_checkpoint(checkpoint, "paradox", AutoModelForSeq2SeqLM)
    else:
        base, tokenizer = None, train_tokenizer(texts, config.vocab_size)
        config.vocab_size = len(tokenizer)
    for author in authors:
        if author not in config.persona2id:
            config.persona2id[author] = config.num_personas
            config.num_personas += 1
    model = ParadoxForConditionalGeneration(config)
    # Without top_k=0, transformers would sample from the 50 likeliest tokens alone.
    model.generation_config.update(max_length=config.max_position_embeddings + 1, do_sample=True, top_k=0)
    if base is not None:
        _take_weights(model, base)
    return model, tokenizer


def _take_weights(model: Any, base: Any) -> None:
    """Parts that the config has switched on start anew; parts that it has switched off are left out."""
    own, weights = model.state_dict(), base.state_dict()
    for name in {_PERSONAS, _HABITS} & own.keys() & weights.keys():
        known = weights[name]
        newcomers = known[UNKNOWN_PERSONA].expand(len(own[name]) - len(known), -1)
        weights[name] = torch.cat([known, newcomers])
    for name in own.keys() & weights.keys():
        if own[name].shape != weights[name].shape:
            raise InputError(f"config_overrides change the shape of {name}. A checkpoint's sizes must stay.")
    model.load_state_dict(weights, strict=False)
