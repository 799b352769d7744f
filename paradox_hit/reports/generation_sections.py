"""Lay out the results of a generation report as tables, plots and samples."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from paradox_hit.reports.comparison import Comparison, ScoredOutputs
from paradox_hit.reports.hindi_parts import hindi_word_sections
from paradox_hit.reports.intervals import SCORES
from paradox_hit.reports.plots import (
    LENGTH_NOTE,
    draw_correlations,
    draw_distributions,
    draw_real_against_generated,
)
from paradox_hit.reports.sections import Cell, Estimate, FrequentWords, Plot, Samples, Section, Table
from paradox_hit.reports.texts import counted, sample_places
from paradox_hit.reports.trivial_systems import TRIVIAL_SYSTEMS

_CONDITION_TITLES = {"unseeded": "without a seed word", "seeded": "with the reference's first word"}
_STANDINGS = {"ahead": "ahead on", "behind": "behind on", "unclear": "no clear difference on"}
_FEWEST_FOR_INTERVALS = 30
_VARIETY = {
    "distinct_texts": "Distinct texts",
    "distinct_1": "Distinct words",
    "distinct_2": "Distinct pairs",
    "copy_share": "Copied",
    "empty_share": "Empty",
    "mean_cmi": "Mean CMI",
    "mean_words": "Mean length",
}


def summary(results: dict[str, Any]) -> str:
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


def generation_sections(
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
        _correlation_plot(scored, results["unit"]),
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
    labels = ["CM BLEU", "CM Rouge-1", "CM Rouge-L", "CM KS", "r of CMI", f"r of {language} share"]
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
        draw = partial(draw_real_against_generated, authors, comparison.languages[0])
        plots.append(Plot("Each author's real and generated mixing", note, draw))
    return plots


def _correlation_plot(scored: Mapping[str, ScoredOutputs], unit: str) -> Plot:
    matrices = {condition: outputs.metric_correlations() for condition, outputs in scored.items()}
    labels = ["CM BLEU", "CM Rouge-1", "CM Rouge-L", "CMI gap", "length gap"]
    note = f"Pearson's r over {unit}s. A gap is the distance between the real and the generated mean."
    return Plot("How the metrics correlate", note, partial(draw_correlations, matrices, labels))
