"""`torch.export` and ONNX against the model itself. The texts are model-written."""

import pickle
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from transformers import pipeline

from modeling_hit import (
    HitConfig,
    HitForSequenceClassification,
    HitForTokenClassification,
    HitTokenizer,
    TextClassifier,
    WordTagger,
)
from modeling_hit.errors import ModelInputError
from modeling_hit.hit_heads import word_features
from modeling_hit.onnx_models import OnnxClassifier, OnnxTagger
from modeling_hit.words import word_spans
from paradox_hit.cli import main
from paradox_hit.serving.onnx_export import pattern_for_re
from paradox_hit.tasks.hit.classification import fit_tfidf

EXAMPLE = Path(__file__).parents[2] / "examples" / "run_onnx_folder.py"
WORDS = "kya hua yaar too GOOD मुझे ज़रा 😂 ! bahuuuuut antidisestablishmentarianism 10:30 [MASK] x.org/a"
SIZES = {"d_model": 32, "encoder_layers": 1, "encoder_ffn_dim": 128, "max_position_embeddings": 8}
SIZES |= {"character_dim": 8, "character_layers": 1, "character_attention_heads": 2, "character_ffn_dim": 8}
# Between them they have every optional part.
TAGGERS = {
    "crf": {"use_crf": True, "ngram_size": 100, "linear_share": 0.4, "word_embedding_dim": 8},
}
CLASSIFIERS = {
    "tfidf": {"outer_form": "outer", "outer_activation": "tanh", "position_encoding": "sinusoidal"},
    "plain": {"use_characters": False, "outer_form": "outer", "pre_norm": False, "gated_ffn": True},
    "zero-shot": {"use_characters": False, "use_outer_attention": False, "match_labels": True},
}


def texts_of(*lengths, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS.split(), k=length)) for length in lengths]


def build(name):
    torch.manual_seed(0)
    tokenizer = HitTokenizer.from_texts(WORDS.split()[:8], min_count=1)
    if name == "tfidf":
        tokenizer.tfidf = fit_tfidf([text.split() for text in texts_of(*[3] * 20)], 100)
    labels = ["contradiction", "entailment"] if name == "zero-shot" else "abc"
    config = HitConfig(
        **SIZES,
        **{**TAGGERS, **CLASSIFIERS}[name],
        vocab_size=len(tokenizer),
        character_vocab_size=tokenizer.character_vocab_size,
        tfidf_size=tokenizer.tfidf_size,
        id2label=dict(enumerate(labels)),
        label2id={label: id for id, label in enumerate(labels)},
    )
    model = (HitForTokenClassification if name in TAGGERS else HitForSequenceClassification)(config).eval()
    for weight in model.parameters():
        weight.data += 0.3 * torch.randn_like(weight)
    if config.ngram_size:
        inputs = tokenizer(texts_of(20), return_tensors="pt")
        keys = word_features(inputs.character_ids, inputs.attention_mask.bool())[0].unique()
        model.ngram_tagger.keys.copy_(keys[torch.randperm(len(keys))[: config.ngram_size]].sort().values)
    return (WordTagger if name in TAGGERS else TextClassifier)(model, tokenizer)


def batches(predictor):
    """One text and many, empty ones, several windows, and padding on either side."""
    for seed, lengths in enumerate([(1,), (8,), (3, 0, 9, 5), (0, 0), (40, 2, 14), (2,) * 33]):
        texts, side = texts_of(*lengths, seed=seed), ("right", "left")[seed % 4 == 0]
        pairs = [texts_of(*[2] * len(texts))] if predictor.settings.match_labels else []
        inputs = predictor.tokenizer(texts, *pairs, padding=True, padding_side=side, return_tensors="pt")
        yield {name: one if name == "tfidf_values" else one.long() for name, one in inputs.items()}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Gives the model of a name in torch, and the folder that the command exports from its checkpoint."""
    root, made = tmp_path_factory.mktemp("exported"), {}

    def exported(name, *flags):
        if (key := "".join([name, *flags])) not in made:
            made[key] = predictor = build(name)
            for part in (predictor.model, predictor.tokenizer):
                part.save_pretrained(root / name)
            main(
                ["export", str(root / name), "--format", "onnx", "--output_dir", f"{root / key}.onnx", *flags]
            )
        return made[key], root / f"{key}.onnx"

    return exported


@pytest.mark.parametrize("name", [*TAGGERS, *CLASSIFIERS])
def test_the_graph_takes_the_tokenizers_batches_and_gives_the_models_logits(exported, name):
    predictor, folder = exported(name)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    for inputs in batches(predictor):
        (logits,) = session.run(None, {one.name: inputs[one.name].numpy() for one in session.get_inputs()})
        with torch.no_grad():
            expected = predictor.model(**inputs).logits
        real = inputs["attention_mask"].bool() if name in TAGGERS else slice(None)
        torch.testing.assert_close(torch.from_numpy(logits)[real], expected[real], atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["crf", "zero-shot"])
def test_torch_export_serves_other_batches_and_lengths(name):
    predictor = build(name)
    example = list(batches(predictor))[2]
    shapes = {name: {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC} for name in example}
    program = torch.export.export(predictor.model, (), example, dynamic_shapes=shapes).module()
    with torch.no_grad():
        for inputs in filter(lambda inputs: inputs["attention_mask"].any(), batches(predictor)):
            torch.testing.assert_close(program(**inputs).logits, predictor.model(**inputs).logits)


def test_int8_is_smaller_and_close(exported):
    (predictor, full), (_, small) = exported("plain"), exported("plain", "--int8")
    assert (small / "model.onnx").stat().st_size < (full / "model.onnx").stat().st_size - 50_000
    classifier, texts = OnnxClassifier.from_pretrained(small), texts_of(*range(1, 20))
    errors = np.subtract(*([found.score for found in model(texts)] for model in (classifier, predictor)))
    assert 0 < np.abs(errors).max() < 0.03
    assert classifier.signature.endswith("+int8")


@pytest.mark.parametrize("name", ["tfidf", "zero-shot"])
def test_a_classifier_gives_the_stock_pipelines_label_and_score(exported, name):
    (predictor, folder), texts = exported(name), [text.replace("[MASK]", "ok") for text in texts_of(1, 4, 20)]
    if labels := ["kya hua", "too", "yaar"] if name == "zero-shot" else None:
        stock = pipeline(
            "zero-shot-classification", predictor.model, tokenizer=predictor.tokenizer, device="cpu"
        )
        expected = [(found["labels"][0], found["scores"][0]) for found in stock(texts, labels)]
    else:
        stock = pipeline("text-classification", predictor.model, tokenizer=predictor.tokenizer, device="cpu")
        expected = [(found["label"], found["score"]) for found in stock(texts)]
    for model in (predictor, pickle.loads(pickle.dumps(OnnxClassifier.from_pretrained(folder)))):
        assert model(texts, labels) == [(label, pytest.approx(score, abs=1e-4)) for label, score in expected]
        assert model(texts[0], labels).label == expected[0][0] and model([], labels) == []
        with pytest.raises(ModelInputError, match="zero-shot"):
            model(texts, None if labels else ["a", "b"])


ONLY_THE_RUNTIME = """
import runpy, sys

allowed = {*sys.stdlib_module_names, "numpy", "onnxruntime", "hit_onnx"}

class Refuse:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in allowed:
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Refuse())
runpy.run_path(sys.argv.pop(1))
"""


@pytest.mark.parametrize("name", ["crf", "tfidf"])
def test_the_example_runs_a_folder_with_onnxruntime_alone(exported, name):
    (predictor, folder), texts = exported(name), [*texts_of(3, 30), "", "𝐤𝐲𝐚 a@b.com hai.kal"]
    command = [sys.executable, "-X", "utf8", "-c", ONLY_THE_RUNTIME, EXAMPLE, folder, *texts]
    lines = subprocess.check_output(command, encoding="utf-8").splitlines()
    assert lines == [
        " ".join(f"{word.word}/{word.label}" for word in found)
        if name in TAGGERS
        else "{} {:.3f}".format(*found)
        for found in predictor(texts)
    ]


def test_the_pattern_for_re_finds_the_same_words():
    rng, pattern = random.Random(0), re.compile(pattern_for_re())
    pieces = [
        *WORDS.split(),
        *"  \n\x1c\xa0.,:'’@#_/-)D5५½𝐤Ⓐ🇮🇳\u200d\ufe0f\ud83d",
        "http://",
        "www.",
        ".com",
        ".IN",
    ]
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=8))
        assert [match.span() for match in pattern.finditer(text)] == word_spans(text)


def test_the_commands_take_an_exported_folder(exported, command, tmp_path):
    (file := tmp_path / "texts.txt").write_text("\n".join(texts_of(3, 12)), encoding="utf-8")
    for name, line in [("crf", ["tag"]), ("zero-shot", ["classify", "--labels", "kya", "too"])]:
        folder = exported(name)[1]
        on_onnx, on_torch = (
            command(line[0], file, *line[1:], "--model", one) for one in (folder, folder.with_suffix(""))
        )
        assert on_onnx == on_torch != ""
    with pytest.raises(SystemExit, match="is a HitForSequenceClassification, and not a HitForToken"):
        command("tag", file, "--model", folder)


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json", "tokenizer_config.json", "tfidf.json"])
@pytest.mark.parametrize("fault", ["missing", "cut"])
def test_a_missing_or_cut_file_is_named(exported, name, fault, tmp_path):
    file = Path(shutil.copytree(exported("tfidf")[1], tmp_path / "model"), name)
    file.unlink() if fault == "missing" else file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(ModelInputError, match=name):
        OnnxClassifier.from_pretrained(file.parent)


def test_an_output_cannot_replace_the_graph(exported, command, tmp_path):
    folder = shutil.copytree(exported("plain")[1], tmp_path / "model")
    (file := tmp_path / "texts.txt").write_text("kya hua")
    graph = (folder / "model.onnx").read_bytes()
    with pytest.raises(SystemExit, match="Give another --output"):
        command("tag", file, "--model", folder, "--output", folder / "model.onnx")
    assert (folder / "model.onnx").read_bytes() == graph


def test_another_models_file_is_named(exported, tmp_path):
    folder = shutil.copytree(exported("crf")[1], tmp_path / "model")
    shutil.copy(exported("tfidf")[1] / "tfidf.json", folder)
    with pytest.raises(ModelInputError, match="another model's"):
        OnnxTagger.from_pretrained(folder)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("hit-hinglish-base --format onnx", "Only HIT's classifiers and taggers"),
        ("paradox-hinglish --format onnx", "needs a hit model"),
        ("hit-hinglish-lid --int8", "--int8 needs --format onnx"),
    ],
)
def test_what_cannot_be_exported_is_refused_and_leaves_nothing(command, line, message, tmp_path):
    with pytest.raises(SystemExit, match=message):
        command("export", *line.split(), "--output_dir", tmp_path / "out")
    assert not list(tmp_path.iterdir())
