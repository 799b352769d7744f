"""Bring every kind of tagger to one form, and load each once.

torch and transformers are imported late, since ready tags and functions need neither.
"""

import sys
from collections.abc import Hashable, Iterator
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from evaluate_metrics.function_tagger import place_answer
from evaluate_metrics.labeler import Labeler, Span
from modeling_hit.released import released_checkpoint


def load_labeler(tagger: Any) -> Labeler:
    """The Labeler for `tagger`: the same one as last time, unless the tagger's weights have changed."""
    if isinstance(tagger, str | PathLike):
        folder = Path(released_checkpoint(str(tagger))).expanduser()
        tagger = str(folder.resolve() if folder.is_dir() else tagger)
    return _adapt_once(tagger, _revision(tagger)) if isinstance(tagger, Hashable) else _adapt(tagger)


def _revision(tagger: Any) -> Hashable:
    """Something that changes when a model is trained further, or its folder is written again."""
    if isinstance(tagger, str):
        return max((file.stat().st_mtime_ns for file in Path(tagger).glob("*.*")), default=None)
    parts = tagger if isinstance(tagger, tuple) else (tagger, getattr(tagger, "model", None))
    for part in parts:
        if _is_instance(part, "torch.nn", "Module"):
            return tuple(weight.detach().sum().item() for weight in part.parameters())
    return None


@lru_cache(maxsize=4)
def _adapt_once(tagger: Any, revision: Hashable) -> Labeler:
    return _adapt(tagger)


def _adapt(tagger: Any) -> Labeler:
    if tagger is None or isinstance(tagger, str):
        return _load(tagger)
    if _is_instance(tagger, "modeling_hit.tagging", "WordTagger"):
        return _adapt_hit(tagger)
    if _is_instance(tagger, "transformers.pipelines", "Pipeline"):
        return _adapt_model(tagger.model, tagger.tokenizer)
    if _is_instance(tagger, "transformers.modeling_utils", "PreTrainedModel"):
        from evaluate_metrics.token_classifier import load_tokenizer_of

        return _adapt_model(tagger, load_tokenizer_of(tagger))
    if isinstance(tagger, tuple) and len(tagger) == 2 and hasattr(tagger[0], "config"):
        return _adapt_model(*tagger)
    if callable(tagger):
        name = getattr(tagger, "signature", None) or getattr(tagger, "__name__", type(tagger).__name__)
        return Labeler(partial(map, lambda text: place_answer(tagger(text), text)), f"function={name}")
    raise ValueError(
        "tagger must be a model's folder or Hub id, a model, (model, tokenizer), a pipeline or a function, "
        f"not {repr(tagger)[:60]}."
    )


def _is_instance(value: Any, module: str, class_name: str) -> bool:
    """A class whose module was never imported has no instances."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], class_name))


def _load(name: str | None) -> Labeler:
    if name is not None:
        from evaluate_metrics.token_classifier import load_classifier, model_type

        if model_type(name) != "hit":
            return _adapt_model(*load_classifier(name))
    from modeling_hit.tagging import WordTagger

    return _adapt_hit(WordTagger.from_pretrained(name))


def _adapt_model(model: Any, tokenizer: Any) -> Labeler:
    if model.config.model_type == "hit":
        from modeling_hit.tagging import WordTagger

        return _adapt_hit(WordTagger(model, tokenizer))
    from evaluate_metrics.token_classifier import TokenClassifier

    classifier = TokenClassifier(model, tokenizer)
    return Labeler(classifier, classifier.signature)


def _adapt_hit(word_tagger: Any) -> Labeler:
    def label_batch(texts: list[str]) -> Iterator[list[Span]]:
        return ([(word.start, word.end, word.label) for word in words] for words in word_tagger.stream(texts))

    return Labeler(label_batch, word_tagger.signature)
