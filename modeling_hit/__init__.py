"""HIT, and the FAME layers that PARADOX shares. The import registers HIT with the Auto classes."""

from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

from modeling_hit.configuration_hit import HitConfig
from modeling_hit.modeling_hit import (
    HitForConditionalGeneration,
    HitForMaskedLM,
    HitForSequenceClassification,
    HitForTokenClassification,
    HitModel,
)
from modeling_hit.modeling_transliteration import (
    HitForTransliteration,
    HitTransliterationConfig,
    HitTransliterationPipeline,
)
from modeling_hit.moved import keep_old_modules
from modeling_hit.tagging import TaggedWord, WordTagger
from modeling_hit.tokenization_hit import HitTokenizer
from modeling_hit.transliteration import Conversion, Transliterator

__all__ = [
    "Conversion",
    "HitConfig",
    "HitForConditionalGeneration",
    "HitForMaskedLM",
    "HitForSequenceClassification",
    "HitForTokenClassification",
    "HitForTransliteration",
    "HitModel",
    "HitTokenizer",
    "HitTransliterationConfig",
    "HitTransliterationPipeline",
    "TaggedWord",
    "Transliterator",
    "WordTagger",
]

AutoConfig.register(HitConfig.model_type, HitConfig)
AutoTokenizer.register(HitConfig, HitTokenizer)
AutoModel.register(HitConfig, HitModel)
AutoModelForMaskedLM.register(HitConfig, HitForMaskedLM)
AutoModelForSeq2SeqLM.register(HitConfig, HitForConditionalGeneration)
AutoModelForSequenceClassification.register(HitConfig, HitForSequenceClassification)
AutoModelForTokenClassification.register(HitConfig, HitForTokenClassification)
AutoConfig.register(HitTransliterationConfig.model_type, HitTransliterationConfig)
AutoModel.register(HitTransliterationConfig, HitForTransliteration)
keep_old_modules(
    __name__,
    fame="positions",
    hit_encoder="character_encoder neighbours",
    hit_heads="crf label_matcher word_ngrams",
    layers="dropout pointer",
    layout="windows",
    outer_attention="outer_blockwise",
    outer_oracle="outer_checks",
    remote_code="hub",
    text_features="alphabet tfidf",
)
