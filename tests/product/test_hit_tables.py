"""The benchmark behind the HIT tables, on a toy set."""

import os
import random
from pathlib import Path

import pytest
from filelock import FileLock

from paradox_hit.tasks.hit.training import held_out_texts
from paradox_hit.tasks.pretraining.corpus import load_held_out

ROOT = Path(__file__).parents[2]


def toy_splits(name):
    rng = random.Random(0)

    def row():
        words = [*rng.sample(["ek", "do", "teen", "char"], 3), rng.choice(["Agra", "mast"])]
        if name.startswith("sentiment"):
            return {"text": " ".join(words), "label": words[-1]}
        if name.startswith("phinc"):
            return {"source": " ".join(words), "target": " ".join(words)}
        return {"tokens": words, "tags": ["B-PLACE" if word == "Agra" else "O" for word in words]}

    return {split: [row() for _ in range(20)] for split in ("train", "validation", "test")}


@pytest.fixture
def study(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import hit_study.measure
    import hit_study.tables

    monkeypatch.setattr(hit_study.measure, "splits_of", toy_splits)
    monkeypatch.setattr(hit_study.networks, "updates_for", lambda *_: 2)
    return hit_study


def test_runs_are_made_once_and_shared_between_processes(study, tmp_path, monkeypatch):
    run, results = study.results.Run, study.results.Results(tmp_path / "results.jsonl", tmp_path)
    solved = [
        run("sentiment-hindi", "svm"),
        run("ner-hindi", "crf"),
        run("ner-hindi", "hit"),
        run("phinc", "copy"),
    ]
    runs = [*solved, run("ner-hindi", "bilstm"), run("phinc", "plain"), run("phinc", "nearest")]
    with FileLock(study.plan.folder_of(runs[-1], tmp_path).with_suffix(".lock")):
        study.measure.measure_missing(runs, results, tmp_path)
    tables = study.tables.Tables(results.read(), "test")
    assert tables.results.keys() == set(runs[:-1])
    assert [tables.score(*one) for one in solved] == [1] * 4
    monkeypatch.setattr(study.measure, "_measure", lambda *_: {"made": "again"})
    study.measure.measure_missing(runs, results, tmp_path)
    assert [one for one, result in results.read().items() if "made" in result] == runs[-1:]


def test_the_manual_shows_the_recorded_results(study, tmp_path):
    results = study.results.Results(ROOT / "benchmarks/hit_results.jsonl", tmp_path).read()
    assert results.keys() == set(study.plan.all_runs())
    rows = [line for line in str(study.tables.Tables(results, "test")).splitlines() if line.startswith("|")]
    assert not set(rows) - set((ROOT / "docs/hit-results.md").read_text(encoding="utf-8").splitlines())


@pytest.mark.skipif(not os.environ.get("PARADOX_HIT_DATA"), reason="PARADOX_HIT_DATA names no folder")
def test_the_base_is_kept_from_the_held_out_texts_of_the_sets_that_start_from_it(study):
    excluded = load_held_out()
    scored = [words for name in study.plan.FROM_BASE for words in held_out_texts(name)]
    assert scored and [words for words in scored if words not in excluded] == []
