"""Time the CM metrics beside their peers: ready tags against an NLTK loop, raw text against tagging alone.

python benchmarks/metrics_speed.py [--pairs 100000] [--data persona-twitter] [--repeats 3]
"""

import argparse
import math
import random
import statistics
import time
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import evaluate
import torch
from nltk.translate.bleu_score import sentence_bleu

import evaluate_metrics
from modeling_hit.tagging import WordTagger
from paradox_hit.corpora import Cleaner, read_authored_texts
from paradox_hit.errors import InputError, exit_on_bad_input


def load(name: str) -> evaluate.EvaluationModule:
    return evaluate.load(str(Path(evaluate_metrics.__file__).parent / name))


def race(title: str, runs: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, Any]:
    """Print each run's median seconds, and return its result. Runs take turns, to share any noise."""
    results = {}
    seconds: dict[str, list[tuple[float, float]]] = {name: [] for name in runs}
    for _ in range(repeats):
        for name, run in runs.items():
            wall, cpu = time.perf_counter(), time.process_time()
            results[name] = run()
            seconds[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    medians = {name: [*map(statistics.median, zip(*pairs, strict=True))] for name, pairs in seconds.items()}
    peer_wall, peer_cpu = next(iter(medians.values()))
    print(f"\n| {title} | Seconds | × the first row | CPU seconds | × the first row |\n|---|---|---|---|---|")
    for name, (wall, cpu) in medians.items():
        print(f"| {name} | {wall:.2f} | {wall / peer_wall:.2f} | {cpu:.2f} | {cpu / peer_cpu:.2f} |")
    return results


def race_ready_tags(pairs: int, repeats: int) -> None:
    chance = random.Random(0)
    lines = [
        " ".join(chance.choices(["hi", "en"], [2, 1], k=chance.randint(3, 37))) for _ in range(2 * pairs)
    ]
    predictions, references = lines[:pairs], lines[pairs:]

    def nltk_loop() -> float:
        with warnings.catch_warnings(action="ignore"):
            return statistics.fmean(
                sentence_bleu([reference.split()], prediction.split())
                for prediction, reference in zip(predictions, references, strict=True)
            )

    runs = {
        name: partial(load(name).compute, predictions=predictions, references=references, tagged=True)
        for name in ("cm_bleu", "cm_rouge", "cm_ks")
    }
    results = race(f"{pairs:,} pairs of random tags", {"NLTK BLEU loop": nltk_loop, **runs}, repeats)
    ours, theirs = results["cm_bleu"]["cm_bleu"], results["NLTK BLEU loop"]
    if not math.isclose(ours, theirs):
        raise SystemExit(f"cm_bleu gave {ours}, but NLTK {theirs}.")


def race_raw_text(data: str, count: int, repeats: int) -> None:
    # Without repeats, which the metrics would skip and the tagger alone would not.
    distinct = list(dict.fromkeys(read_authored_texts(data, cleaner=Cleaner())["text"][:]))
    pairs = min(count, len(distinct)) // 2
    if pairs < 1:
        raise InputError(
            f"A pair needs two distinct texts; got {len(distinct)} from {data}, and --texts {count}."
        )
    texts = random.Random(0).sample(distinct, 2 * pairs)
    shipped = WordTagger.from_pretrained()
    shipped(texts[:100])

    def unused_tagger() -> WordTagger:
        """The metrics remember what a tagger has said."""
        return WordTagger(shipped.model, shipped.tokenizer)

    def scoring(metric: Any) -> Callable[[], Any]:
        return lambda: metric.compute(
            predictions=texts[:pairs], references=texts[pairs:], tagger=unused_tagger()
        )

    runs = {
        "tagging alone": lambda: len(unused_tagger()(texts)),
        "cm_bleu": scoring(load("cm_bleu")),
        "cm_bleu, cm_rouge and cm_ks": scoring(
            evaluate.combine([*map(load, ("cm_bleu", "cm_rouge", "cm_ks"))])
        ),
    }
    race(f"{len(texts):,} raw texts, torch threads: {torch.get_num_threads()}", runs, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pairs", type=int, default=100_000, help="pairs of ready tags")
    parser.add_argument("--data", default="persona-twitter", help="the file or named set of raw texts")
    parser.add_argument("--texts", type=int, default=4000, help="how many of its texts to use")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with exit_on_bad_input():
        race_ready_tags(args.pairs, args.repeats)
        race_raw_text(args.data, args.texts, args.repeats)


if __name__ == "__main__":
    main()
