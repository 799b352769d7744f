"""`train` from the released base, on a file that is too small to choose anything on."""

import json
from itertools import product

import pytest
import torch

from modeling_hit import TextClassifier
from paradox_hit.tasks.hit import HitArguments, parse_arguments

TASK = ["--task", "text-classification"]
THINGS = ["phone", "khana", "movie", "gaana", "hotel", "kitaab", "dukaan", "kursi", "ghadi", "chai"]
VERDICTS = {"good": ["accha", "badhiya", "shandaar"], "bad": ["bekar", "kharab", "ghatiya", "bura", "ganda"]}


def test_a_small_file_gives_a_classifier_and_the_svms_scores(command, tmp_path):
    rows = [
        f"yeh {thing} {word} hai,{label}"
        for label in VERDICTS
        for thing, word in product(THINGS, VERDICTS[label])
    ]
    (file := tmp_path / "rows.csv").write_text("\n".join(["text,label", *rows]))
    result = json.loads(command("train", *TASK, "--data", file, "--output_dir", tmp_path / "model", "--json"))
    assert result["best_step"] == result["steps"]
    assert result["validation"]["accuracy"] == result["baseline"]["accuracy"] == 1
    card = (tmp_path / "model" / "README.md").read_text()
    assert "From `hit-hinglish-base`" in card and "A linear SVM" in card
    classifier = TextClassifier.from_pretrained(tmp_path / "model")
    assert classifier.model.config.linear_share == 0.5
    inputs = classifier.tokenizer(["yeh bag badhiya hai", "yeh bag ghatiya hai"], return_tensors="pt")
    with torch.no_grad():  # a dozen updates are enough for the network alone
        assert classifier.model(**inputs, network_only=True).logits.argmax(-1).tolist() == [1, 0]

    flags = ["--model_name_or_path", tmp_path / "model", "--output_dir", tmp_path / "again", "--max_steps", 1]
    assert "SVM on n-grams, on the same rows: accuracy 1," in command("train", *TASK, "--data", file, *flags)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, True),
        (
            {"task": "token-classification", "config_overrides": ["use_crf=true"], "freeze_encoder": True},
            True,
        ),
        ({"data": "sentiment-hindi"}, True),
        ({"data": "sentiment-tamil"}, False),
        ({"task": "seq2seq"}, False),
        ({"from_scratch": True}, False),
        ({"preset": "default"}, False),
        ({"lowercase": False}, False),
        ({"config_overrides": ["encoder_layers=1"]}, False),
    ],
)
def test_the_base_is_the_start_unless_another_is_asked_for(settings, expected):
    assert HitArguments(**{"task": TASK[1], "data": "rows.csv", **settings}).starts_from_base == expected


@pytest.mark.parametrize(
    ("flags", "rate", "epochs"),
    [("", 1e-3, 4), ("--from_scratch", 3e-3, 10), ("--learning_rate 3e-3 --num_train_epochs 10", 3e-3, 10)],
)
def test_the_base_is_tuned_gently_unless_flags_say_otherwise(flags, rate, epochs):
    _, training = parse_arguments([*TASK, "--data", "rows.csv", *flags.split()])
    assert (training.learning_rate, training.num_train_epochs) == (rate, epochs)


def test_labels_alone_make_the_base_a_zero_shot_classifier(command, tmp_path, caplog):
    (file := tmp_path / "texts.txt").write_text("kya kal baarish hogi\nkoi accha sa gaana bajao\n")
    lines = command("classify", file, "--labels", "music", "weather").splitlines()
    assert [line.partition("\t")[0] for line in lines] == ["weather", "music"]
    assert "near chance" in caplog.text
