"""The PARADOX paper's Tables 3 and 4 and Figure 3, on our split. Run it again to resume."""

import argparse
import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from bit_rates import by_author, rate
from datasets import Dataset, DatasetDict
from generator_systems import SYSTEMS, Result
from matplotlib.figure import Figure

from evaluate_metrics import LanguageTagger
from evaluate_metrics.formulas import DISPLAY_NAMES
from paradox_hit.atomic import atomic_file
from paradox_hit.corpora import Cleaner
from paradox_hit.generation.corpus import load_corpus
from paradox_hit.reports.comparison import Comparison, Resampled, ScoredOutputs

METRICS = {name: DISPLAY_NAMES[name] for name in ("cm_bleu", "cm_rouge1", "cm_rougeL", "cm_ks")}


def result_of(name: str, corpus: DatasetDict, folder: Path) -> Result:
    path = folder / f"{name}.json"
    if not path.exists():
        result = SYSTEMS[name](corpus, folder / name)
        with atomic_file(path) as scratch:
            scratch.write_text(json.dumps(result))
    return json.loads(path.read_text())


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(cells), "|")
    print()


def likelihood_row(name: str, result: Result, full: Result, corpus: DatasetDict) -> list[str]:
    gap = rate(corpus["test"], np.subtract(result["bits"], full["bits"]), "+")
    return [
        name,
        f"{result['parameters'] / 1e6:.2f}M" if "parameters" in result else "",
        f"{2 ** (sum(result['bits']) / result['tokens']):.1f}" if "tokens" in result else "",
        re.sub(r" .*", "", rate(corpus["validation"], result["validation_bits"])),
        rate(corpus["test"], result["bits"]),
        "" if result is full else gap,
    ]


def score(result: Result, test: Dataset, tagger: LanguageTagger) -> ScoredOutputs:
    rows = test.select(result.get("rows", range(len(test))))
    return Comparison(rows["text"][:], rows["author"][:], [], tagger, 0).score(result["texts"], seeded=True)


def with_margin(score: Resampled, sign: str = "") -> str:
    low, high = score.to_dict()["interval"]
    return f"{score.value:{sign}.3f} ± {(high - low) / 2:.3f}"


def mixing_row(name: str, scored: ScoredOutputs, full: ScoredOutputs) -> list[str]:
    is_paired = scored is not full and len(scored.texts) == len(full.texts)
    gap = with_margin(scored.scores["cm_bleu"] - full.scores["cm_bleu"], "+") if is_paired else ""
    return [name, *(with_margin(scored.scores[metric]) for metric in METRICS), gap]


def draw_figure(results: dict[str, Result], scored: dict[str, ScoredOutputs], test: Dataset) -> Figure:
    pair = {"linear": "linear-persona", "randomized": "full"}
    tables = [by_author(test, results[name]["bits"]) for name in pair.values()]
    panels = {"Bits per character": [table.bits / table.characters for table in tables]}
    for metric in ("cm_bleu", "cm_rouge1", "cm_rougeL"):
        panels[METRICS[metric]] = [scored[name].by_unit[metric] for name in pair.values()]
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        axes.boxplot(values, tick_labels=list(pair), showfliers=False, widths=0.5)
        axes.set_title(title, fontsize=10)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output_dir", type=Path, default="outputs/paper-tables")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS), help="beside full")
    args = parser.parse_args()
    corpus, tagger = load_corpus("persona-twitter", Cleaner(), None, history_size=1), LanguageTagger()
    results = {name: result_of(name, corpus, args.output_dir) for name in ["full", *args.systems]}
    print_table(
        ["System", "Parameters", "Perplexity", "Validation", "Test", "Test, less the full model's"],
        (
            likelihood_row(name, one, results["full"], corpus)
            for name, one in results.items()
            if "bits" in one
        ),
    )
    scored = {name: score(result, corpus["test"], tagger) for name, result in results.items()}
    print_table(
        ["System", *METRICS.values(), "CM BLEU, less the full model's"],
        (mixing_row(name, one, scored["full"]) for name, one in scored.items()),
    )
    if "linear-persona" in results:
        draw_figure(results, scored, corpus["test"]).savefig(args.output_dir / "personas.png", dpi=110)


if __name__ == "__main__":
    main()
