"""PARADOX. Importing this package registers it with the Auto classes."""

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM

from modeling_paradox.configuration_paradox import UNKNOWN_PERSONA, ParadoxConfig
from modeling_paradox.modeling_paradox import ParadoxForConditionalGeneration
from modeling_paradox.pipeline_paradox import ParadoxPipeline
from modeling_paradox.steering import mixing_request
from modeling_paradox.tokenization_paradox import train_tokenizer

__all__ = [
    "UNKNOWN_PERSONA",
    "ParadoxConfig",
    "ParadoxForConditionalGeneration",
    "ParadoxPipeline",
    "mixing_request",
    "train_tokenizer",
]

AutoConfig.register(ParadoxConfig.model_type, ParadoxConfig)
AutoModel.register(ParadoxConfig, ParadoxForConditionalGeneration)
AutoModelForSeq2SeqLM.register(ParadoxConfig, ParadoxForConditionalGeneration)
