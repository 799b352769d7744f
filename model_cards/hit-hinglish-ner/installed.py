"""The installed classes. `save_pretrained` writes a folder that needs no package."""

from modeling_hit import (  # noqa: F401
    HitConfig,
    HitForConditionalGeneration,
    HitForMaskedLM,
    HitForSequenceClassification,
    HitForTokenClassification,
    HitModel,
    HitTokenizer,
)
