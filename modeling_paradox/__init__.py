"""PARADOX. Importing this package registers it with the Auto classes and `pipeline`."""

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM
from transformers.pipelines import PIPELINE_REGISTRY

from modeling_hit.moved import keep_old_modules
from modeling_paradox.abuse import find_abuse, is_abusive
from modeling_paradox.conditioning import mixing_request
from modeling_paradox.configuration_paradox import UNKNOWN_PERSONA, ParadoxConfig
from modeling_paradox.modeling_paradox import ParadoxForConditionalGeneration
from modeling_paradox.personas import Persona
from modeling_paradox.pipeline_paradox import PIPELINE_TASK, ParadoxPipeline
from modeling_paradox.tokenization_paradox import train_tokenizer

__all__ = [
    "UNKNOWN_PERSONA",
    "ParadoxConfig",
    "ParadoxForConditionalGeneration",
    "ParadoxPipeline",
    "Persona",
    "find_abuse",
    "is_abusive",
    "mixing_request",
    "train_tokenizer",
]

AutoConfig.register(ParadoxConfig.model_type, ParadoxConfig)
AutoModel.register(ParadoxConfig, ParadoxForConditionalGeneration)
AutoModelForSeq2SeqLM.register(ParadoxConfig, ParadoxForConditionalGeneration)
PIPELINE_REGISTRY.register_pipeline(PIPELINE_TASK, ParadoxPipeline, AutoModelForSeq2SeqLM, type="text")
keep_old_modules(
    __name__,
    conditioning="steering",
    logits_processors="constraints",
    inputs="histories",
    modeling_paradox="persona_encoder",
)
