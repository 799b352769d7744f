"""HIT, and the FAME layers that PARADOX shares. The import registers HIT with the Auto classes.

torch and transformers take seconds to import, and ONNX models need neither. So each name is imported when
it is first used, and the registration waits until something imports transformers.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from modeling_hit.deferred import import_after
from modeling_hit.moved import keep_old_modules

if TYPE_CHECKING:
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
    from modeling_hit.predictors import Entity, Prediction, TaggedWord, entities
    from modeling_hit.tagging import TextClassifier, WordTagger
    from modeling_hit.tokenization_hit import HitTokenizer
    from modeling_hit.transliteration import Conversion, Transliterator

__all__ = [
    "Conversion",
    "Entity",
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
    "Prediction",
    "TaggedWord",
    "TextClassifier",
    "Transliterator",
    "WordTagger",
    "entities",
]
# Where `__getattr__` looks for those names, the quickest to import first.
_HOMES = ("predictors", "modeling_hit", "tagging", "transliteration", "modeling_transliteration")


def __getattr__(name: str) -> object:
    if name in __all__:
        homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
        return next(getattr(home, name) for home in homes if hasattr(home, name))
    if name.isidentifier() and not name.startswith("_") and find_spec(f"{__name__}.{name}"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


import_after("transformers", "modeling_hit.registration")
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
