"""An unfinished run goes on, though a model that it began with has been replaced."""

import math
import shutil
from pathlib import Path

import pytest
from accelerate import Accelerator

from paradox_hit.errors import InputError
from paradox_hit.tasks.hit import HitArguments, train_hit
from paradox_hit.training import TrainingArguments

from .first_releases import RUNS, train_from
from .old_rules import train_to_the_end, train_to_the_next_checkpoint, until_the_next_checkpoint

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", RUNS)
def test_a_run_from_a_first_release_is_rebuilt_with_its_sizes_and_its_data(name, tmp_path, monkeypatch):
    """Its state is loaded only if its whole config and the hash of its encoded examples are as recorded."""
    (last := tmp_path / "checkpoints" / "step-000000002").mkdir(parents=True)
    shutil.copy(HERE / "runs-from-first-releases" / f"{name}.json", last / "run.json")

    def load_state(self, folder):
        raise KeyboardInterrupt(folder)

    monkeypatch.setattr(Accelerator, "load_state", load_state)
    with pytest.raises(KeyboardInterrupt, match=last.name):
        train_from(name, tmp_path)


def test_a_run_needs_its_starting_folder_no_more(tmp_path):
    start = shutil.copytree(HERE / "format-1" / "fill-mask", tmp_path / "start")
    *_, whole = train_from("base", tmp_path / "whole", str(start))
    until_the_next_checkpoint(train_from, "base", tmp_path / "killed", str(start))
    shutil.rmtree(start)
    assert train_from("base", tmp_path / "killed", str(start))[-1] == whole


@pytest.mark.parametrize("from_scratch", [True, False])
def test_a_run_that_names_no_start_keeps_the_one_that_it_had(from_scratch, tmp_path, capsys):
    task, rows = "text-classification", str(HERE / "unfinished-hit-runs" / "rows.jsonl")
    training = TrainingArguments(str(tmp_path), max_steps=2, save_steps=1, eval_steps=2)
    until_the_next_checkpoint(train_hit, HitArguments(task, rows, from_scratch=from_scratch), training)
    capsys.readouterr()
    train_hit(HitArguments(task, rows), training)
    assert "1/2" in capsys.readouterr().err.partition("training:")[2].partition("]")[0]
    start = "From random weights" if from_scratch else "From `hit-hinglish-base`"
    assert start in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize("is_old", [True, False])
def test_a_steered_generator_goes_on_under_another_tagger(is_old, tmp_path, monkeypatch, caplog):
    stored = HERE / "unfinished-runs-on-old-rules"
    if is_old:
        shutil.copytree(stored / "generation", tmp_path, dirs_exist_ok=True)
    else:
        train_to_the_next_checkpoint("generation", stored, tmp_path)
    monkeypatch.setattr(
        "paradox_hit.generation.training.measure_mixing", lambda texts, *_: [(0.123, 0.1, 0)] * len(texts)
    )
    assert math.isfinite(train_to_the_end("generation", stored, tmp_path)["training_loss"])
    assert ("another language tagger" in caplog.text) == is_old


def test_a_steered_generator_still_refuses_other_texts(tmp_path):
    stored = HERE / "unfinished-runs-on-old-rules"
    train_to_the_next_checkpoint("generation", stored, tmp_path / "run")
    shutil.copytree(stored / "data", tmp_path / "data")
    lines = (posts := tmp_path / "data" / "posts.csv").read_text(encoding="utf-8").splitlines()
    texts = [line.rpartition(",") for line in lines[1:]]
    swapped = [
        f"{start},{other[2]}"
        for (start, *_), other in zip(texts, [texts[2], texts[1], texts[0], *texts[3:]], strict=True)
    ]
    posts.write_text("\n".join([lines[0], *swapped]), encoding="utf-8")
    with pytest.raises(InputError, match="with other data"):
        train_to_the_end("generation", tmp_path, tmp_path / "run")
