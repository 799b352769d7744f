import doctest
import os
import subprocess
import sys
from pathlib import Path

import evaluate
import pytest
from huggingface_hub import SpaceCard

import evaluate_metrics
from evaluate_metrics.bare_names import METRIC_NAMES, register_bare_names

FOLDER = Path(evaluate_metrics.__file__).parent


def test_one_import_makes_the_name_work_in_later_processes(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(tmp_path), "HF_EVALUATE_OFFLINE": "1", "HF_HUB_OFFLINE": "1"}
    score = "import evaluate; print(evaluate.load('cmi').compute(predictions='hi en', tagged=True)['cmi'])"
    for code in ("import evaluate_metrics", score):
        finished = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert finished.returncode == 0, finished.stderr
    assert finished.stdout == "0.5\n"


def test_the_name_works_when_the_hub_fails(monkeypatch):
    def fail(*args, **kwargs):
        raise FileNotFoundError("404")

    monkeypatch.setattr(evaluate.loading, "HubEvaluationModuleFactory", fail)
    assert evaluate.load("cm_ks").name == "cm_ks"


def test_a_cache_that_cannot_be_written_only_warns(monkeypatch, tmp_path, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setattr(evaluate.config, "HF_MODULES_CACHE", tmp_path / "file" / "modules")
    register_bare_names()
    assert "HF_MODULES_CACHE" in caplog.text


@pytest.mark.parametrize("name", METRIC_NAMES)
def test_the_folder_is_a_space_whose_card_tells_the_truth(name, monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)
    card = SpaceCard.load(FOLDER / name / "README.md").data
    assert (FOLDER / name / card.app_file).is_file()
    assert len(card["short_description"]) <= 60  # the Hub refuses a longer one
    outcome = doctest.testfile(str(FOLDER / name / "README.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
