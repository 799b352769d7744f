import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import pipeline

from modeling_hit import TextClassifier
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit import evaluate_hit
from paradox_hit.tasks.hit.calibration import calibrate, expected_calibration_error, fit_temperature
from paradox_hit.training.compact import compact_checkpoint

TASK = "text-classification"


@pytest.fixture(scope="module")
def classifier_folder(train_toy):
    return train_toy(TASK, 10)[0]


@pytest.mark.parametrize("temperature", [0.4, 1, 5])
def test_the_temperature_of_drawn_labels_is_found(temperature):
    torch.manual_seed(0)
    logits = 2 * torch.randn(5000, 3)
    labels = torch.multinomial(logits.softmax(-1), 1)[:, 0]
    assert fit_temperature(logits * temperature, labels) == pytest.approx(temperature, rel=0.06)


def test_a_few_right_rows_give_no_certainty():
    logits = torch.tensor([[1.0, 0], [0, 1]] * 3)
    assert (logits / fit_temperature(logits, logits.argmax(-1))).softmax(-1).max() < 0.95


def test_the_error_is_the_gap_between_score_and_accuracy_in_each_bin():
    scores, is_right = [0.75] * 4 + [1.0] * 4, [True, True, True, False, True, True, False, False]
    assert expected_calibration_error(scores, is_right) == pytest.approx(0.25)


def test_the_temperature_is_folded_into_both_parts_of_the_blend(classifier_folder):
    classifier = TextClassifier.from_pretrained(classifier_folder)
    inputs = classifier.tokenizer(["one mast", "two bakwas", "six"], padding=True, return_tensors="pt")
    before = classifier.model(**inputs).logits
    temperature = calibrate(classifier.model, before, before.argmin(-1))
    assert temperature > 2
    assert torch.allclose(classifier.model(**inputs).logits, before / temperature, atol=1e-5)


def test_training_on_noisy_labels_gives_scores_as_low_as_the_accuracy(train_toy, toy_data, tmp_path):
    rows = list(map(json.loads, toy_data[TASK].read_text().splitlines()))
    for row in rows[::4]:
        row["label"] = {"good": "bad", "bad": "good"}[row["label"]]
    (noisy := tmp_path / "noisy.jsonl").write_text("\n".join(map(json.dumps, rows)))
    folder, *_ = train_toy(TASK, 10, validation_data=str(noisy))
    scores = evaluate_hit(folder, noisy, "all")
    assert scores["accuracy"] == 0.75
    assert scores["calibration_error"] < 0.06
    assert pipeline(TASK, str(folder))("one mast two")[0]["score"] == pytest.approx(0.75, abs=0.12)


def test_a_compact_checkpoint_loads_in_32_bits_and_answers_alike(classifier_folder, tmp_path):
    shutil.copytree(classifier_folder, tmp_path, dirs_exist_ok=True)
    compact_checkpoint(tmp_path)
    for name, share in {"model.safetensors": 0.6, "tokenizer.json": 0.8, "tfidf.json": 0.95}.items():
        assert (tmp_path / name).stat().st_size < share * (classifier_folder / name).stat().st_size
    whole, compact = map(TextClassifier.from_pretrained, (classifier_folder, tmp_path))
    assert compact.model.dtype == torch.float32
    assert compact("one mast").score == pytest.approx(whole("one mast").score, abs=1e-3)


def test_weights_too_large_for_16_bits_are_left_alone(tmp_path):
    save_file({"large": torch.tensor([1e6])}, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="16 bits cannot hold"):
        compact_checkpoint(tmp_path)
    assert load_file(tmp_path / "model.safetensors")["large"] == 1e6
