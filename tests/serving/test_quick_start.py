"""The commands without torch, and the cache of graphs behind them. The texts are model-written."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from modeling_hit import TextClassifier, WordTagger
from modeling_hit.onnx_models import OnnxTagger
from modeling_hit.released import released_checkpoint
from paradox_hit.serving import graph_cache
from paradox_hit.serving.handover import QuickClassifier, QuickTagger
from paradox_hit.serving.loading import load_classifier, load_tagger

TEXTS = ["mujhe ghar jaana hai bro", "", "मुझे यह किताब पढ़नी है 😂", "what a bakwas movie yaar! " * 20]
LID = Path(released_checkpoint("hit-hinglish-lid"))
RUN_AND_LIST_IMPORTS = """
import sys
from paradox_hit.cli import main
main(sys.argv[1:])
print(*sorted({"torch", "transformers", "datasets"} & sys.modules.keys()), file=sys.stderr)
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """It has every graph but the language tagger's, which the first command must make."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PARADOX_HIT_CACHE", str(folder := tmp_path_factory.mktemp("graphs")))
        patch.delenv("PARADOX_HIT_RUNTIME", raising=False)
        for name in ("pos", "sentiment", "translit"):
            graph_cache.make_graph(LID.with_name(f"hit-hinglish-{name}"))
        yield folder


def close_to(value):
    if isinstance(value, dict):
        return {key: close_to(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(close_to, value))
    return pytest.approx(value, abs=2e-4) if isinstance(value, float) else value


@pytest.mark.parametrize(("name", "imports"), [("tag", ""), ("classify", ""), ("stats", "datasets")])
def test_a_command_gives_torchs_results_without_importing_it(cache, command, name, imports, tmp_path):
    (file := tmp_path / "texts.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    line = [sys.executable, "-c", RUN_AND_LIST_IMPORTS, name, file, "--json"]
    quick = subprocess.run(line, capture_output=True, encoding="utf-8", check=True)
    assert quick.stderr.splitlines()[-1] == imports
    split = (lambda printed: [printed]) if name == "stats" else str.splitlines
    expected = list(map(json.loads, split(command(name, file, "--json"))))  # this process has torch
    assert list(map(json.loads, split(quick.stdout))) == close_to(expected)


@pytest.mark.parametrize(("kind", "name"), [(QuickTagger, "lid"), (QuickClassifier, "sentiment")])
def test_torch_takes_over_a_long_input_and_the_labels_stay(cache, kind, name, monkeypatch):
    monkeypatch.setattr("paradox_hit.serving.handover.WORDS_BEFORE_TORCH", 200)
    folder = LID.with_name(f"hit-hinglish-{name}")
    model = pickle.loads(pickle.dumps(kind(graph_cache.cached_graph(folder), folder)))
    before = model(TEXTS)
    assert model.successor is None
    model(TEXTS)
    model.graph = None
    for ours, expected in zip(model(TEXTS), before, strict=True):
        assert np.ravel(np.array(ours, object)).tolist() == close_to(
            np.ravel(np.array(expected, object)).tolist()
        )


def test_a_graph_is_made_once(cache, monkeypatch):
    monkeypatch.setenv("PARADOX_HIT_RUNTIME", "onnx")
    assert isinstance(load_tagger(), OnnxTagger)
    monkeypatch.setattr(subprocess, "run", None)
    assert load_tagger().signature == WordTagger.from_pretrained().signature


def test_two_writers_mend_a_damaged_graph_and_leave_one_file(cache, monkeypatch, tmp_path):
    whole = graph_cache.make_graph(LID)
    monkeypatch.setenv("PARADOX_HIT_CACHE", str(tmp_path))
    monkeypatch.setattr(graph_cache, "_export", lambda _: whole.read_bytes())
    (tmp_path / whole.name).write_bytes(whole.read_bytes()[:-1000])
    with ThreadPoolExecutor() as threads:
        list(threads.map(graph_cache.make_graph, [LID, LID]))
    assert [file.read_bytes() == whole.read_bytes() for file in tmp_path.iterdir()] == [True]


def test_other_weights_or_other_code_get_another_graph(monkeypatch, tmp_path):
    folder = Path(shutil.copytree(LID, tmp_path / LID.name))
    names = [graph_cache._file_of(folder)]
    assert names == [graph_cache._file_of(LID)]
    with (folder / "model.safetensors").open("r+b") as weights:
        weights.seek(-4, os.SEEK_END)
        weights.write(b"\1\2\3\4")
    names.append(graph_cache._file_of(folder))
    (tmp_path / "fame.py").write_text("# a new release")
    monkeypatch.setattr(graph_cache, "files", lambda _: tmp_path)
    assert len({*names, graph_cache._file_of(folder)}) == 3


def test_only_a_models_newest_graphs_are_kept(monkeypatch, tmp_path):
    monkeypatch.setenv("PARADOX_HIT_CACHE", str(tmp_path))
    monkeypatch.setattr(graph_cache, "_export", lambda _: b"")
    old = [tmp_path / f"{LID.name}.{age:016x}.onnx" for age in range(4)]
    others = [tmp_path / f"{LID.name}.mine.onnx", tmp_path / f"hit-hinglish-pos.{0:016x}.onnx"]
    for age, file in enumerate([*old, *others]):
        file.touch()
        os.utime(file, (0, 1000 - age))
    assert {graph_cache.make_graph(LID), *old[:2], *others} == set(tmp_path.iterdir())


def test_torch_takes_over_where_the_cache_cannot_be_written(monkeypatch, tmp_path, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PARADOX_HIT_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setenv("PARADOX_HIT_RUNTIME", "onnx")
    assert isinstance(load_classifier(), TextClassifier)
    assert "cannot be written" in caplog.text


def test_classify_adds_a_label_and_a_score_to_each_row(command, tmp_path):
    rows = [{"text": "bahut acchi movie hai, love you sir", "score": 5}, {"text": " ", "score": 1}]
    (file := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    first, blank = map(json.loads, command("classify", file, "--json").splitlines())
    assert (first["prediction"], first["input_score"]) == ("Positive", 5) and 1 / 3 < first["score"] <= 1
    assert (blank["prediction"], blank["score"]) == (None, None)
    assert command("classify", file) == f"Positive\t{rows[0]['text']}\n\n"
    with pytest.raises(SystemExit, match="needs a text classifier"):
        command("classify", file, "--model", "hit-hinglish-lid")


@pytest.mark.parametrize("first", ["transformers", "modeling_hit.configuration_hit"])
def test_the_registration_waits_for_transformers(first, tmp_path):
    """A stand-in for `registration.py` shows the order without the seconds that torch takes to import."""
    (package := tmp_path / "modeling_hit").mkdir()
    for name in ("__init__", "deferred", "moved"):
        shutil.copy(Path(sys.modules["modeling_hit"].__file__).with_name(f"{name}.py"), package)
    (tmp_path / "transformers.py").touch()
    (package / "configuration_hit.py").write_text("import transformers\nHitConfig = 'registered'")
    (package / "registration.py").write_text("from .configuration_hit import HitConfig\nprint(HitConfig)")
    script = f"import modeling_hit; print('imported'); import {first}; print('done')"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["imported", "registered", "done"]
