"""The report of `paradox-hit evaluate`: whether a system writes like the authors of the references."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from datasets import Dataset

from evaluate_metrics import LanguageTagger
from evaluate_metrics.adapters import Tagger
from evaluate_metrics.formulas import DISPLAY_NAMES, sign
from evaluate_metrics.input_checks import as_texts
from paradox_hit.errors import InputError
from paradox_hit.reports.comparison import (
    PAIR_METRICS,
    RESAMPLES,
    SCORES,
    TRIVIAL_SYSTEMS,
    Comparison,
    ScoredOutputs,
    trivial_outputs,
    with_seed_words,
)
from paradox_hit.reports.plots import (
    LENGTH_NOTE,
    draw_correlations,
    draw_distributions,
    draw_real_against_generated,
)
from paradox_hit.reports.report import Cell, Estimate, FrequentWords, Plot, Report, Samples, Section, Table
from paradox_hit.reports.tagged_texts import (
    authors_and_texts,
    counted,
    frequent_words,
    hindi_word_sections,
    sample_places,
    top_hindi_words,
)

_CONDITIONS = ("unseeded", "seeded")


def generation_report(
    references: Dataset,
    training: Dataset | None,
    outputs: Mapping[str, Sequence[str]],
    *,
    name: str,
    tagger: Tagger = None,
    likelihood: Mapping[str, float] | None = None,
    seed: int = 0,
    device: str = "cpu",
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
        device: Where the Hindi words get their parts of speech.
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
        baselines = {
            baseline: comparison.score(with_seed_words(written, real_texts) if seeded else written, seeded)
            for baseline, written in trivial.items()
        }
        scored[condition] = comparison.score(texts, seeded)
        conditions[condition] = comparison.condition_results(scored[condition], baselines, seeded)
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
        "top_hindi_words": {source: top_hindi_words(texts, seed, device) for source, texts in tagged.items()},
        "conditions": conditions,
    }
    generated_languages = [language for found in conditions.values() for language in found["frequent_words"]]
    return Report(
        title=f"Does {name} write like its authors?",
        summary=_summary(results),
        signature=sign("evaluate", unit=comparison.unit, resamples=RESAMPLES, seed=seed, **tagger.settings),
        languages=list(dict.fromkeys(comparison.languages + generated_languages)),
        sections=_sections(results, comparison, scored, seed),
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


_CONDITION_TITLES = {"unseeded": "without a seed word", "seeded": "with the reference's first word"}
_STANDINGS = {"ahead": "ahead on", "behind": "behind on", "unclear": "no clear difference on"}
_FEWEST_FOR_INTERVALS = 30
_MOST_NAMED = 12  # authors in a plot
_VARIETY = {
    "distinct_texts": "Distinct texts",
    "distinct_1": "Distinct words",
    "distinct_2": "Distinct pairs",
    "copy_share": "Copied",
    "empty_share": "Empty",
    "mean_cmi": "Mean CMI",
    "mean_words": "Mean length",
}


def _summary(results: dict[str, Any]) -> str:
    written_by = f" by {counted(results['authors'], 'author')}" if results["authors"] else ""
    sentences = [f"{counted(results['texts'], 'real text')}{written_by}."]
    if results["bits_per_character"] is not None:
        sentences.append(f"Bits per character: {results['bits_per_character']:.3f}.")
    if results["perplexity"] is not None:
        sentences.append(f"Perplexity: {results['perplexity']:,.1f}.")
    units = f"{results['unit']}s"
    caveat = ", which are too narrow with so few" if results[units] < _FEWEST_FOR_INTERVALS else ""
    sentences.append(f"Brackets hold 95% bootstrap intervals over {units}{caveat}.")
    if not results["training_texts"]:
        sentences.append("Without training texts there are no trivial systems to compare with.")
    elif lacking := results["authors_without_history"]:
        sentences.append(f"A random training text stands in for the history of {counted(lacking, 'author')}.")
    return " ".join(sentences)


def _sections(
    results: dict[str, Any], comparison: Comparison, scored: Mapping[str, ScoredOutputs], seed: int
) -> list[Section]:
    first, *others = scored
    words = {condition: found["frequent_words"] for condition, found in results["conditions"].items()}
    samples = [
        (
            comparison.authors[place],
            [comparison.real[place], *(outputs.texts[place] for outputs in scored.values())],
        )
        for place in sample_places(results["texts"], seed)
    ]
    return [
        _score_table(results, first),
        *_mixing_plots(comparison, scored),
        *(_score_table(results, condition) for condition in others),
        *(_variety_table(results, condition) for condition in scored),
        *_correlation_plots(scored, results["unit"]),
        FrequentWords({"real": results["frequent_words"], **words}),
        *hindi_word_sections(results["top_hindi_words"]),
        Samples(["Real", *map(str.title, scored)], samples),
    ]


def _systems(results: dict[str, Any], condition: str) -> list[tuple[str, dict]]:
    found = results["conditions"][condition]
    trivial = [(TRIVIAL_SYSTEMS[name], scores) for name, scores in found["trivial_systems"].items()]
    return [(results["name"], found["system"]), *trivial]


def _score_table(results: dict[str, Any], condition: str) -> Table:
    language = results["share_language"]
    labels = [
        *(DISPLAY_NAMES[name] for name in (*PAIR_METRICS, "cm_ks")),
        "r of CMI",
        f"r of {language} share",
    ]
    rows: list[list[Cell]] = [
        [label, *(Estimate(**scores[name]) for name in SCORES)]
        for label, scores in _systems(results, condition)
    ]
    note = "Higher is better, except for CM KS. r correlates each author's real and generated mean."
    finding = ""
    if results["training_texts"]:
        margins = results["conditions"][condition]["margins"].values()
        leads = [margin and Estimate(margin["value"], margin["interval"], signed=True) for margin in margins]
        rows.append(["lead over best trivial", *leads])
        finding = _finding(dict(zip(labels, margins, strict=True)))
        note += " The trivial systems need no model."
        if condition == "seeded":
            note += " They get the seed word too, which alone gives away part of an author's mixing."
    title = f"Scores {_CONDITION_TITLES[condition]}"
    return Table(title, note, ["", *labels], rows, emphasized_rows=1, finding=finding)


def _finding(margins: Mapping[str, dict | None]) -> str:
    """The answer to the report's question, so far as the intervals give one."""
    standings = {label: margin["standing"] for label, margin in margins.items() if margin}
    clauses = [
        f"{phrase} {', '.join(labels)}"
        for standing, phrase in _STANDINGS.items()
        if (labels := [label for label, found in standings.items() if found == standing])
    ]
    return f"Against each score's best trivial system: {'; '.join(clauses)}."


def _variety_table(results: dict[str, Any], condition: str) -> Table:
    systems = [*_systems(results, condition), ("real texts", results["conditions"][condition]["real"])]
    rows = [[label, *(scores[key] for key in _VARIETY)] for label, scores in systems]
    note = "A copy has the same words as a training text."
    if condition == "seeded":
        note += " Only the two means count the seed word."
    title = f"Diversity and copying {_CONDITION_TITLES[condition]}"
    return Table(title, note, ["", *_VARIETY.values()], rows, emphasized_rows=1)


def _mixing_plots(comparison: Comparison, scored: Mapping[str, ScoredOutputs]) -> list[Plot]:
    texts = {"real": comparison.real_by_text, **{key: outputs.by_text for key, outputs in scored.items()}}
    plots = [Plot("Real and generated texts", LENGTH_NOTE, partial(draw_distributions, texts))]
    if comparison.unit == "author":
        authors = {condition: outputs.by_unit for condition, outputs in scored.items()}
        note = "Each point is an author. A system that mixes as each author does keeps to the line."
        named = _MOST_NAMED if len(set(comparison.authors)) <= _MOST_NAMED else 0
        draw = partial(draw_real_against_generated, authors, comparison.languages[0], named=named)
        plots.append(Plot("Each author's real and generated mixing", note, draw))
    return plots


def _correlation_plots(scored: Mapping[str, ScoredOutputs], unit: str) -> list[Plot]:
    """None unless two measures vary, over three authors or texts at least."""
    matrices = {
        condition: matrix
        for condition, outputs in scored.items()
        if (matrix := outputs.metric_correlations()).notna().any().sum() > 1
    }
    labels = [*(DISPLAY_NAMES[name] for name in PAIR_METRICS), "CMI gap", "length gap"]
    note = (
        f"Pearson's r over {unit}s: at 1 two measures rise together, and at 0 they are unrelated. "
        "A gap is the distance between the real and the generated mean."
    )
    draw = partial(draw_correlations, matrices, labels)
    return [Plot("How the metrics correlate", note, draw)] if matrices else []
