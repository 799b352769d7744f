"""`paradox-hit train` on a file of 100 to 500 rows, against linear models on the same rows.

The rows are drawn from a named set's training split. As of any file, 70% are trained on and 10% validate.
The models are scored on the set's own held-out split.
"""

import argparse
import json
import random
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import torch
from baselines.interface import Experiment
from baselines.linear import crf, tfidf_svm
from hit_study.sets import metric_of, scores_of, splits_of

from paradox_hit.corpora import NAMED_SETS
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit import parse_arguments, train_hit
from paradox_hit.tasks.hit.model_setup import HEADS

SETS = [
    "sentiment-hindi",
    "sentiment-hindi-reviews",
    "humour-hindi",
    "intent-hindi",
    "pos-hindi",
    "ner-hindi",
]
SIZES = [100, 250, 500]
_MOST_SCORED = 1000


def distinct(rows: list[Record]) -> list[Record]:
    columns = ("tokens", "tags") if "tags" in rows[0] else ("text", "label")
    return list({str(row[columns[0]]): {name: row[name] for name in columns} for row in rows}.values())


@torch.no_grad()
def predictions(model, tokenizer, task: str, rows: list[Record]) -> list:
    head = HEADS[task](model.config, tokenizer)
    return head.predict(model, [head.prepare(head.read(row)) for row in rows])


def measure(name: str, size: int, seed: int, split: str, folder: Path) -> tuple[float, float]:
    """The scores of HIT and of the baseline, which takes its best setting on the file's validation rows."""
    task, rng = NAMED_SETS[name].task, random.Random(f"{name} {size} {seed}")
    rows = rng.sample(distinct(splits_of(name)["train"]), size)
    # Split here, since the rule for a single file would put all of a training split into training again.
    train, validation = rows[: size * 7 // 10], rows[-size // 10 :]
    (data := folder / "rows").mkdir()
    for part, own in [("train", train), ("validation", validation)]:
        (data / f"{part}.jsonl").write_text("\n".join(map(json.dumps, own)), encoding="utf-8")
    flags = ["--task", task, "--data", data, "--output_dir", folder / "hit", "--seed", seed]
    model, tokenizer, _ = train_hit(*parse_arguments(list(map(str, flags))))

    def score(rows: list[Record], predicted: list) -> float:
        return scores_of(rows, predicted).get(metric_of(name), 0.0)  # a few rows may hold no name

    experiment = Experiment(task, train, validation, lambda found: score(validation, found), seed, folder)
    baseline = (tfidf_svm if task == "text-classification" else crf)(experiment)
    scored = distinct(splits_of(name)[split])[:_MOST_SCORED]
    return score(scored, predictions(model, tokenizer, task, scored)), score(scored, baseline.predict(scored))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--draws", type=int, default=2, help="files of each set and size")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    args = parser.parse_args()
    print("| Set |", *(f"{size} rows |" for size in SIZES))
    print("|---" * (1 + len(SIZES)) + "|")
    wins = 0
    for name in args.sets:
        cells = []
        for size in SIZES:
            pairs = []
            for seed in range(args.draws):
                with TemporaryDirectory() as folder:
                    pairs.append(measure(name, size, seed, args.split, Path(folder)))
            wins += sum(ours > theirs for ours, theirs in pairs)
            ours, theirs = map(fmean, zip(*pairs, strict=True))
            cells.append(f"{ours:.3f}, {theirs:.3f}{', loses' * (ours < theirs)} |")
        print(f"| `{name}` |", *cells, flush=True)
    print(f"\nHIT is ahead on {wins} of {len(args.sets) * len(SIZES) * args.draws} files.")


if __name__ == "__main__":
    main()
