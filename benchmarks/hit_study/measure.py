"""Make the runs that have no result yet."""

import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from baselines.interface import Experiment
from filelock import FileLock, Timeout

from hit_study.plan import folder_of, source_of, system_of
from hit_study.results import Results, Run
from hit_study.sets import metric_of, scores_of, splits_of
from hit_study.thesis import ZERO_SHOT
from paradox_hit.corpora import NAMED_SETS
from paradox_hit.corpora.splits import Record, unseen_places
from paradox_hit.tasks.hit import evaluate_hit, parse_arguments, train_hit

_ZERO_SHOT_FLAGS = (
    "--task zero-shot-classification --data sentiment-hindi --more_data sarcasm-hindi humour-hindi "
    "--exclude intent-hindi --num_train_epochs 2 --from_scratch"
)


def measure_missing(runs: Sequence[Run], results: Results, root: Path) -> None:
    """A run that another process is making is left to it."""
    for number, run in enumerate(runs, start=1):
        with suppress(Timeout), _lock(run, root).acquire(blocking=False):
            if run not in results.read():
                print(
                    f"Run {number} of {len(runs)}: {run.system} on {run.data}, seed {run.seed}",
                    file=sys.stderr,
                )
                results.add(run, _measure(run, root))


def _lock(run: Run, root: Path) -> FileLock:
    return FileLock(folder_of(run, root).with_suffix(".lock"))


def _measure(run: Run, root: Path) -> dict[str, Any]:
    folder = folder_of(run, root)
    if run.system == "zero-shot":
        return _zero_shot(folder)
    if source := source_of(run):
        with _lock(source, root):
            if not (folder_of(source, root) / "config.json").exists():
                _measure(source, root)
    splits, is_resumed, start = splits_of(run.data), folder.exists(), time.perf_counter()

    def score(predictions: list[Any]) -> float:
        return scores_of(splits["validation"], predictions)[metric_of(run.data)]

    experiment = Experiment(
        NAMED_SETS[run.data].task, splits["train"], splits["validation"], score, run.seed, folder
    )
    trained = system_of(run, root)(experiment)
    seconds = None if is_resumed else round(time.perf_counter() - start)
    scores = held_out_scores(run.data, lambda split: trained.predict(splits[split]))
    if run.system not in ("hit", "source"):
        shutil.rmtree(folder, ignore_errors=True)
    return {
        "seconds": seconds,
        "parameters": trained.parameters,
        "linear_share": trained.linear_share,
        **scores,
    }


def held_out_scores(name: str, predict: Callable[[str], list[Any]]) -> dict[str, Any]:
    splits, predicted = splits_of(name), {split: predict(split) for split in ("validation", "test")}
    parts: dict[str, tuple[list[Record], list[Any]]] = {
        split: (splits[split], predicted[split]) for split in predicted
    }
    if NAMED_SETS[name].keep_repeats:
        places = unseen_places(splits["test"], splits["train"])
        parts["unseen"] = (
            [splits["test"][place] for place in places],
            [predicted["test"][place] for place in places],
        )
    kept = (metric_of(name), "accuracy", "rouge_l", "meteor")
    return {
        part: {metric: round(value, 4) for metric, value in scores_of(*pair).items() if metric in kept}
        for part, pair in parts.items()
    }


def _zero_shot(folder: Path) -> dict[str, Any]:
    if not (folder / "config.json").exists():
        train_hit(*parse_arguments([*_ZERO_SHOT_FLAGS.split(), "--output_dir", str(folder)]))
    kept = ("macro_f1", "accuracy", "two_way_accuracy")
    return {
        split: {
            name: {
                metric: round(value, 4)
                for metric, value in evaluate_hit(folder, name, split).items()
                if metric in kept
            }
            for name in ZERO_SHOT
        }
        for split in ("validation", "test")
    }
