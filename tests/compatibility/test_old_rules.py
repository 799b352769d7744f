import json
import shutil
from pathlib import Path

import pytest

from evaluate_metrics import LanguageTagger
from modeling_hit.words import split_words
from paradox_hit.corpora import Cleaner

from .old_rules import DATA, train_to_the_end, train_to_the_next_checkpoint

STORED = Path(__file__).with_name("unfinished-runs-on-old-rules")
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("task", DATA)
def test_a_run_ends_as_it_would_have_though_it_is_killed_again(task, tmp_path):
    shutil.copytree(STORED / task, tmp_path, dirs_exist_ok=True)
    train_to_the_next_checkpoint(task, STORED, tmp_path)
    assert [folder.name for folder in tmp_path.glob("checkpoints/*")] == ["step-000000004"]
    assert train_to_the_end(task, STORED, tmp_path) == pytest.approx(EXPECTED[task], rel=1e-3)


def test_the_old_rules_end_with_the_run(tmp_path):
    text = (STORED / "data" / "posts.csv").read_text(encoding="utf-8").splitlines()[1].split(",")[-1]
    shutil.copytree(STORED / "generation", tmp_path, dirs_exist_ok=True)
    train_to_the_next_checkpoint("generation", STORED, tmp_path)
    assert split_words("mast youtu.be/xyz") == ["mast", "youtu.be/xyz"]
    assert Cleaner()("mast youtu.be/xyz") == "mast"
    assert LanguageTagger().annotate([Cleaner()(text)])[0].text.isascii()  # not the run's remembered answer


def test_a_new_run_keeps_the_new_rules_when_it_is_resumed(tmp_path):
    task = "text-classification"
    train_to_the_next_checkpoint(task, STORED, tmp_path / "killed")
    scores = train_to_the_end(task, STORED, tmp_path / "killed")
    assert scores == pytest.approx(train_to_the_end(task, STORED, tmp_path / "whole"))
    assert (
        "youtu.be/xyz" in json.loads((tmp_path / "killed" / "tokenizer.json").read_bytes())["model"]["vocab"]
    )
