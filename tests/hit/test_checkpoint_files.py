"""A folder with a missing, cut or foreign file is refused by name, whichever way it is opened."""

import shutil
from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

from evaluate_metrics import LanguageTagger
from modeling_hit import HitForSequenceClassification, HitForTokenClassification, HitTokenizer, WordTagger
from modeling_hit.released import released_checkpoint
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.errors import is_bad_input

STORED = Path(__file__).parents[1] / "compatibility" / "format-1"
COMMON = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
FILES = {
    "token-classification": COMMON,
    "text-classification": [*COMMON, "tfidf.json"],
    "seq2seq": [*COMMON, "generation_config.json"],
    "paradox": [*COMMON, "generation_config.json"],
}


def assert_refused(name, load, *arguments):
    """With an error that the command shows as one line."""
    with pytest.raises((ValueError, OSError), match=name.replace(".", r"\.")) as caught:
        load(*arguments)
    assert is_bad_input(caught.value) or isinstance(caught.value, OSError)


@pytest.mark.parametrize("fault", ["missing", "cut", "empty"])
@pytest.mark.parametrize(("task", "name"), [(task, name) for task in FILES for name in FILES[task]])
def test_a_missing_or_cut_file_is_named(task, name, fault, tmp_path):
    file = Path(shutil.copytree(STORED / task, tmp_path / "model"), name)
    if fault == "missing":
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[:-20] if fault == "cut" else b"")
    assert_refused(name, load_checkpoint, str(file.parent), "paradox" if task == "paradox" else "hit")
    if task == "token-classification":
        assert_refused(name, WordTagger.from_pretrained, file.parent)
        assert_refused(name, LanguageTagger, file.parent)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "tokenizer_config.json"])
@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("hit-hinglish-pos", "hit-hinglish-lid"),
        ("hit-hinglish-lid", "hit-hinglish-pos"),
        ("hit-hinglish-pos", "paradox-hinglish"),
        ("paradox-hinglish", "hit-hinglish-lid"),
    ],
)
def test_another_models_file_is_named(own, other, name, tmp_path):
    folder = shutil.copytree(released_checkpoint(own), tmp_path / "model")
    shutil.copyfile(Path(released_checkpoint(other), name), folder / name)
    assert_refused(name, load_checkpoint, str(folder), own.partition("-")[0])
    if own.startswith("hit"):
        assert_refused(name, WordTagger.from_pretrained, folder)


def test_weights_of_another_head_are_refused_unless_that_was_asked_for(make_model, tmp_path):
    make_model(HitForTokenClassification).save_pretrained(tmp_path)
    assert HitForTokenClassification.from_pretrained(tmp_path, use_crf=True).crf is not None
    assert HitForSequenceClassification.from_pretrained(tmp_path).classifier.out_features == 2
    with pytest.raises(ValueError, match="ignore_mismatched_sizes"):
        HitForTokenClassification.from_pretrained(tmp_path, num_labels=7)
    model = HitForTokenClassification.from_pretrained(tmp_path, num_labels=7, ignore_mismatched_sizes=True)
    assert model.classifier.out_features == 7

    weights = load_file(tmp_path / "model.safetensors")
    save_file(
        {name: weights[name].clone() for name in weights if "classifier" not in name},
        tmp_path / "model.safetensors",
    )
    assert_refused("model.safetensors", HitForTokenClassification.from_pretrained, tmp_path)
    shutil.copyfile(STORED / "paradox" / "model.safetensors", tmp_path / "model.safetensors")
    assert_refused("model.safetensors", HitForSequenceClassification.from_pretrained, tmp_path)


@pytest.mark.parametrize("content", ["[]", '{"other": 1}'])
@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "tokenizer_config.json", "tfidf.json"])
def test_json_of_another_kind_is_named(name, content, tmp_path):
    folder = shutil.copytree(STORED / "text-classification", tmp_path / "model")
    (folder / name).write_text(content)
    assert_refused(name, load_checkpoint, str(folder), "hit")


def test_another_models_generation_settings_are_named(tmp_path):
    folder = shutil.copytree(STORED / "paradox", tmp_path / "model")
    shutil.copy(STORED / "seq2seq" / "generation_config.json", folder)
    assert_refused("generation_config.json", load_checkpoint, str(folder), "paradox")


def test_the_tokenizer_alone_needs_its_characters(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path)
    (tmp_path / "tokenizer_config.json").unlink()
    assert_refused("tokenizer_config.json", HitTokenizer.from_pretrained, tmp_path)
