"""The models in other processes: under `datasets.map`, and on Spark. The texts are model-written."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
import torch
from datasets import Dataset

from modeling_hit import TextClassifier, Transliterator, WordTagger

TEXTS = ["mujhe ghar jaana hai bro", "", "मुझे यह किताब चाहिए 😂", "what a bakwas movie yaar! " * 20]
EXAMPLE = Path(__file__).parents[2] / "examples" / "tag_parquet_on_spark.py"


def results(texts, lid, pos, classifier, transliterator):
    return {
        "languages": [[word.label for word in words] for words in lid(texts)],
        "parts": [[word.label for word in words] for words in pos(texts)],
        "sentiment": [found.label for found in classifier(texts)],
        "devanagari": [found.text for found in transliterator.to_devanagari(texts)],
        "roman": [found.text for found in transliterator.to_roman(texts)],
    }


def test_the_models_pickle_and_run_in_two_processes_after_running_on_two_threads():
    """A process that is forked after OpenMP has started threads would wait for them for ever."""
    models = {
        "lid": (lid := WordTagger.from_pretrained()),
        "pos": WordTagger.from_pretrained("hit-hinglish-pos"),
        "classifier": TextClassifier.from_pretrained(),
        "transliterator": Transliterator.from_pretrained(tagger=lid),
    }
    models, threads = pickle.loads(pickle.dumps(models)), torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        rows = Dataset.from_dict({"text": TEXTS})
        expected = results(TEXTS, **models)
        # With a fingerprint given, `map` does not spend seconds hashing the transliterator's word lists.
        mapped = rows.map(
            results, input_columns="text", fn_kwargs=models, batched=True, num_proc=2, new_fingerprint="any"
        )
    finally:
        torch.set_num_threads(threads)
    assert mapped.to_dict() == {"text": TEXTS, **expected}


def test_the_example_tags_a_folder_of_parquet_files_on_spark(tmp_path):
    pytest.importorskip("pyspark")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    rows = pandas.DataFrame({"id": range(5), "text": [*TEXTS, None]})
    (tmp_path / "in").mkdir()
    rows[:2].to_parquet(tmp_path / "in" / "a.parquet", index=False)
    rows[2:].to_parquet(tmp_path / "in" / "b.parquet", index=False)
    subprocess.run([sys.executable, EXAMPLE, "in", "out"], cwd=tmp_path, check=True, timeout=600)
    tagged = pandas.read_parquet(tmp_path / "out").sort_values("id")
    assert list(tagged.columns) == ["id", "text", "tokens", "tags"]
    assert [list(zip(*own, strict=True)) for own in zip(tagged.tokens, tagged.tags, strict=True)] == [
        [(word.word, word.label) for word in words] for words in WordTagger.from_pretrained()([*TEXTS, ""])
    ]
