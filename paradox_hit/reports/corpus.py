"""The report of `paradox-hit stats`: how a corpus and each of its authors mix languages."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

import pandas as pd
from datasets import Dataset

from evaluate_metrics import LanguageTagger
from evaluate_metrics.adapters import Tagger
from evaluate_metrics.formulas import DISPLAY_NAMES, cmi, mixing_statistics, script_shares, sign
from evaluate_metrics.tagging import TaggedText
from paradox_hit.errors import InputError
from paradox_hit.languages.names import language_name
from paradox_hit.reports.plots import LENGTH_NOTE, draw_author_habits, draw_distributions
from paradox_hit.reports.report import Cell, FrequentWords, Plot, Report, Samples, Section, Table
from paradox_hit.reports.tagged_texts import (
    authors_and_texts,
    counted,
    frequent_words,
    hindi_word_sections,
    languages_by_frequency,
    mixing_table,
    sample_places,
    top_hindi_words,
)

_MEASURES = {
    "mean_cmi": "Mean CMI",
    "mixed_share": "Mixed texts",
    **{
        name: DISPLAY_NAMES[name]
        for name in ("m_index", "switch_point_fraction", "burstiness", "span_entropy")
    },
}
_MOST_LANGUAGE_COLUMNS = 4
_MOST_NAMED, _NAMED_IN_A_CROWD = 30, 10


def corpus_report(
    corpus: Dataset, *, name: str, tagger: Tagger = None, seed: int = 0, device: str = "cpu"
) -> Report:
    """Describe the `text` column of `corpus` and, if it has an `author` column, each author.

    `tagger` is a LanguageTagger or anything that one takes. `seed` chooses the samples on the page.
    `device` is where the Hindi words get their parts of speech.
    """
    if len(corpus) == 0:
        raise InputError(f"{name} has no text to describe.")
    tagger = LanguageTagger.of(tagger)
    authors, written = authors_and_texts(corpus)
    texts = tagger.annotate(written)
    languages = languages_by_frequency(texts, name)
    describe = partial(_describe, language_count=len(tagger.languages or languages))
    by_author = {author: describe(group) for author, group in _most_prolific_first(texts, authors)}
    results = {
        "name": name,
        "authors": len(by_author),
        **describe(texts),
        "script_shares": script_shares(word for text in texts for word, _ in text.words()),
        "frequent_words": frequent_words(texts),
        "top_hindi_words": top_hindi_words(texts, seed, device),
        "by_author": by_author,
    }
    written_by = f" by {counted(len(by_author), 'author')}" if by_author else ""
    words = counted(results["words"], "word")
    samples = [(authors[place], [texts[place]]) for place in sample_places(len(texts), seed)]
    sections = [
        *_corpus_tables(results),
        *_plots(texts, by_author, languages[0]),
        FrequentWords({"": results["frequent_words"]}),
        *hindi_word_sections({"": results["top_hindi_words"]}),
        Samples(["Text"], samples),
        *([_author_table(by_author, languages[:_MOST_LANGUAGE_COLUMNS])] if by_author else []),
    ]
    return Report(
        title=f"How {name} mixes languages",
        summary=f"{counted(len(texts), 'text')}{written_by}, with {words} in a language.",
        signature=sign("stats", **tagger.settings),
        languages=languages,
        sections=sections,
        results=results,
    )


def _most_prolific_first(
    texts: Sequence[TaggedText], authors: Sequence[str]
) -> list[tuple[str, list[TaggedText]]]:
    groups = defaultdict(list)
    for author, text in zip(authors, texts, strict=True):
        if author:
            groups[author].append(text)
    return sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))


def _describe(texts: Sequence[TaggedText], language_count: int) -> dict[str, Any]:
    indices = [cmi(text.tags) for text in texts]
    return {
        "texts": len(texts),
        "words": sum(len(text.tags) for text in texts),
        "mean_cmi": fmean(indices),
        "mixed_share": fmean(index > 0 for index in indices),
        **mixing_statistics((text.tags for text in texts), language_count),
    }


def _corpus_tables(results: dict[str, Any]) -> list[Section]:
    note = (
        "CMI is the share of a text's words outside its main language. The M-index is 1 where the languages "
        "are equally frequent. The switch-point fraction is the share of neighbouring words that differ in "
        "language."
    )
    measures = [["All texts", *(results[key] for key in _MEASURES)]]
    tables: list[Section] = [Table("Mixing", note, ["", *_MEASURES.values()], measures)]
    for title, key in {"Languages": "language_shares", "Scripts": "script_shares"}.items():
        tables.append(Table(title, "", ["", *results[key]], [["Share of words", *results[key].values()]]))
    return tables


def _plots(texts: Sequence[TaggedText], by_author: dict[str, dict], language: str) -> list[Section]:
    table = mixing_table([text.tags for text in texts], language)
    plots: list[Section] = [
        Plot("CMI and length of the texts", LENGTH_NOTE, partial(draw_distributions, {"real": table}))
    ]
    # The points are the rows of the table of authors, so that the two cannot disagree.
    points = {
        author: (_share(own, language), own["mean_cmi"], own["texts"])
        for author, own in by_author.items()
        if own["words"]
    }
    if len(points) > 1:
        named = len(points) if len(points) <= _MOST_NAMED else _NAMED_IN_A_CROWD
        authors = pd.DataFrame.from_dict(points, orient="index", columns=["share", "cmi", "texts"])
        note = (
            "Each point is an author who has a word in a language. Higher up, they mix more within a text. "
            f"Further right, they use more {language_name(language)} (left plot) or wrote more (right plot)."
        )
        note += f" The {named} with the most texts are named." if named < len(points) else ""
        draw = partial(draw_author_habits, authors, language, named=named)
        plots.append(Plot("How the authors differ", note, draw, max(3.0, 0.8 + 0.17 * named)))
    return plots


def _share(described: dict[str, Any], language: str) -> float | None:
    """Of the words that have a language, so that a text without one counts for nothing."""
    return described["language_shares"].get(language, 0.0) if described["words"] else None


def _author_table(by_author: dict[str, dict], languages: Sequence[str]) -> Table:
    header = ["Author", "Texts", "Words", *_MEASURES.values(), *languages]
    rows: list[list[Cell]] = [
        [
            author,
            *(described[key] for key in ("texts", "words", *_MEASURES)),
            *(_share(described, language) for language in languages),
        ]
        for author, described in by_author.items()
    ]
    return Table("Authors", "Those with the most texts come first.", header, rows)
