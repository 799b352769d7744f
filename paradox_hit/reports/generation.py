"""The report of `paradox-hit evaluate`: whether a system writes like the authors of the references."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import Dataset

from evaluate_metrics import LanguageTagger
from evaluate_metrics.inputs import as_texts
from evaluate_metrics.signature import sign
from paradox_hit.errors import InputError
from paradox_hit.reports.comparison import Comparison
from paradox_hit.reports.generation_sections import generation_sections, summary
from paradox_hit.reports.hindi_parts import top_hindi_words
from paradox_hit.reports.intervals import RESAMPLES
from paradox_hit.reports.report import Report
from paradox_hit.reports.texts import authors_and_texts, frequent_words
from paradox_hit.reports.trivial_systems import trivial_outputs, with_seed_words

_CONDITIONS = ("unseeded", "seeded")


def generation_report(
    references: Dataset,
    training: Dataset | None,
    outputs: Mapping[str, Sequence[str]],
    *,
    name: str,
    tagger: Any = None,
    likelihood: Mapping[str, float] | None = None,
    seed: int = 0,
) -> Report:
    """Score a system's outputs, beside those of trivial systems.

    Args:
        references: The real texts, with columns `author` and `text`.
        training: The same columns, in time order for each author. Without it there are no trivial systems.
        outputs: A text for each reference, under "unseeded", "seeded" or both. A seeded text was made to
            begin with the first word of its reference, and includes that word.
        name: What the report calls the system.
        tagger: A LanguageTagger, or anything that one takes.
        likelihood: The system's `perplexity` and `bits_per_character` on the references.
        seed: For the trivial systems, the intervals and the choice of samples.
    """
    authors, real_texts = authors_and_texts(references)
    training_authors, training_texts = ([], []) if training is None else authors_and_texts(training)
    outputs = _checked(outputs, len(real_texts))
    tagger = LanguageTagger.of(tagger)
    comparison = Comparison(real_texts, authors, training_texts, tagger, seed)
    trivial = trivial_outputs(authors, training_authors, training_texts, tagger, seed)
    scored, conditions = {}, {}
    for condition, texts in outputs.items():
        seeded = condition == "seeded"
        rivals = {
            rival: comparison.score(with_seed_words(written, real_texts) if seeded else written, seeded)
            for rival, written in trivial.items()
        }
        scored[condition] = comparison.score(texts, seeded)
        conditions[condition] = comparison.condition_results(scored[condition], rivals, seeded)
    tagged = {"real": comparison.real, **{condition: outputs.texts for condition, outputs in scored.items()}}
    named_authors = set(authors) - {""}
    results = {
        "name": name,
        "texts": len(real_texts),
        "authors": len(named_authors),
        "authors_without_history": len(named_authors - set(training_authors)),
        "training_texts": len(training_texts),
        "unit": comparison.unit,
        "share_language": comparison.languages[0],
        **{key: _finite((likelihood or {}).get(key)) for key in ("perplexity", "bits_per_character")},
        "fixed_text": trivial["fixed_text"][0] if trivial else None,
        "frequent_words": frequent_words(comparison.real),
        "top_hindi_words": {source: top_hindi_words(texts, seed) for source, texts in tagged.items()},
        "conditions": conditions,
    }
    generated_languages = [language for found in conditions.values() for language in found["frequent_words"]]
    return Report(
        title=f"Does {name} write like its authors?",
        summary=summary(results),
        signature=sign("evaluate", unit=comparison.unit, resamples=RESAMPLES, seed=seed, **tagger.settings),
        languages=list(dict.fromkeys(comparison.languages + generated_languages)),
        sections=generation_sections(results, comparison, scored, seed),
        results=results,
    )


def _checked(outputs: Mapping[str, Sequence[str]], count: int) -> dict[str, list[str]]:
    if count == 0:
        raise InputError("There is nothing to score: there are no references.")
    if not isinstance(outputs, Mapping) or not outputs or not set(outputs) <= set(_CONDITIONS):
        raise InputError(f"outputs must map 'unseeded', 'seeded' or both to texts, not {repr(outputs)[:60]}.")
    checked = {key: as_texts(outputs[key], f"outputs[{key!r}]") for key in _CONDITIONS if key in outputs}
    for condition, texts in checked.items():
        if len(texts) != count:
            raise InputError(f"There are {len(texts)} {condition} outputs but {count} references.")
    return checked


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
