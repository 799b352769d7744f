"""Runs that release 0.1 left unfinished go on with the heads of their time, which today's defaults are not.

`unfinished-hit-runs` holds them after two of four updates, and the losses with which that release ended them.
"""

import json
import shutil
from pathlib import Path

import pytest

from paradox_hit.tasks.hit import HitArguments, train_hit
from paradox_hit.training import TrainingArguments

STORED = Path(__file__).with_name("unfinished-hit-runs")
SIZES = (
    "d_model=8 encoder_ffn_dim=8 decoder_ffn_dim=8 encoder_layers=1 decoder_layers=1 character_dim=8 "
    "character_ffn_dim=8 character_layers=1 init_std=0.3 dropout=0 word_dropout=0"
)


def arguments(task, folder):
    args = HitArguments(task, str(STORED / "rows.jsonl"), config_overrides=SIZES.split(), tfidf_features=20)
    return args, TrainingArguments(str(folder), max_steps=4, save_steps=2, eval_steps=4)


@pytest.mark.parametrize("task", ["text-classification", "token-classification", "seq2seq"])
def test_a_run_ends_as_it_would_have(task, tmp_path, capsys):
    shutil.copytree(STORED / task, tmp_path, dirs_exist_ok=True)
    *_, result = train_hit(*arguments(task, tmp_path))
    expected = json.loads((STORED / "expected.json").read_text())[task]
    assert result.history[-1]["training_loss"] == pytest.approx(expected, rel=1e-3)
    assert "2/4" in capsys.readouterr().err.partition("training:")[2].partition("]")[0]  # it did resume
