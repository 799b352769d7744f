"""Register HIT with the Auto classes. The package imports this as soon as transformers is there."""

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
from modeling_hit.modeling_transliteration import HitForTransliteration, HitTransliterationConfig
from modeling_hit.tokenization_hit import HitTokenizer

AutoConfig.register(HitConfig.model_type, HitConfig)
AutoTokenizer.register(HitConfig, HitTokenizer)
AutoModel.register(HitConfig, HitModel)
AutoModelForMaskedLM.register(HitConfig, HitForMaskedLM)
AutoModelForSeq2SeqLM.register(HitConfig, HitForConditionalGeneration)
AutoModelForSequenceClassification.register(HitConfig, HitForSequenceClassification)
AutoModelForTokenClassification.register(HitConfig, HitForTokenClassification)
AutoConfig.register(HitTransliterationConfig.model_type, HitTransliterationConfig)
AutoModel.register(HitTransliterationConfig, HitForTransliteration)
