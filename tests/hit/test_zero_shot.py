import json

import pytest
import torch
from transformers import pipeline

from modeling_hit import HitForSequenceClassification
from paradox_hit.corpora import load_task_data
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit import evaluate_hit
from paradox_hit.tasks.hit.head import Example
from paradox_hit.tasks.hit.zero_shot import ZeroShot

TASK = "zero-shot-classification"


@pytest.fixture(scope="module")
def classify(trained):
    return pipeline(TASK, str(trained[TASK][0]), trust_remote_code=True)


@pytest.mark.parametrize(
    "options", [{}, {"hypothesis_template": "{}"}, {"batch_size": 3}, {"multi_label": True}]
)
def test_the_stock_pipeline_chooses_among_labels_given_at_call_time(classify, options):
    found = classify(["one mast two", "bakwas six five four"], candidate_labels=["bad", "good"], **options)
    assert [one["labels"][0] for one in found] == ["good", "bad"]
    assert all(one["scores"][0] > 0.5 > one["scores"][1] for one in found)


def test_scoring_ranks_new_labels_as_the_pipeline_does(classify, trained):
    _, model, tokenizer = trained[TASK]
    labels = ("kuch aur", "good", "मौसम", "five")
    [odds] = ZeroShot(model.config, tokenizer)._log_odds(model, [Example(["mast", "one"], "good", labels)])
    found = classify("mast one", candidate_labels=list(labels))
    wanted = torch.tensor([odds[label] for label in found["labels"]]).softmax(0)
    assert found["scores"] == pytest.approx(wanted.tolist(), abs=1e-4)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_pair_scores_alike_alone_and_in_a_batch(make_model, tokenizer, side):
    model, tokenizer.padding_side = make_model(HitForSequenceClassification, match_labels=True), side
    # Unknown words have one id, so only their characters tell these texts apart.
    pairs = [
        ("kya hua", "good"),
        ("kya hua", "too good"),
        ("kya hya", "good"),
        ("kya aah", "good"),
        ("", "kya"),
    ]
    together = model(**tokenizer(pairs, padding=True, return_tensors="pt")).logits
    alone = torch.cat([model(**tokenizer([pair], return_tensors="pt")).logits for pair in pairs])
    assert torch.allclose(together, alone, atol=1e-4)
    assert len(together[:, 1].unique()) == len(pairs)


def test_a_text_without_a_label_is_refused(trained):
    _, model, tokenizer = trained[TASK]
    with pytest.raises(ValueError, match="zero-shot-classification pipeline"):
        model(**tokenizer("mast", return_tensors="pt"))
    with pytest.raises(ValueError, match="needs character_ids"):
        model(tokenizer("mast", "good", return_tensors="pt").input_ids)


def test_labels_in_another_script_than_the_texts_are_told_apart(train_toy, toy_data, tmp_path):
    text = toy_data[TASK].read_text().replace('"good"', '"सही"').replace('"bad"', '"बही"')
    (data := tmp_path / "rows.jsonl").write_text(text, encoding="utf-8")
    *_, tokenizer = train_toy(TASK, 1, data=str(data))
    assert tokenizer("सही").character_ids != tokenizer("बही").character_ids


def test_the_two_way_figure_is_the_share_of_wrong_labels_beaten(trained, monkeypatch):
    _, model, tokenizer = trained[TASK]
    head = ZeroShot(model.config, tokenizer)
    monkeypatch.setattr(head, "_log_odds", lambda *_: [{"a": 3, "b": 2, "c": 1}] * 2)
    scores = head.score(model, [Example([], "a"), Example([], "b")])
    assert (scores["accuracy"], scores["two_way_accuracy"]) == (0.5, 0.75)


def test_several_sets_train_together_and_each_keeps_its_own_labels(train_toy, toy_data, tmp_path):
    rows = [json.loads(line) for line in toy_data[TASK].read_text().splitlines()]
    other = [{"text": row["text"], "label": "six" if "six" in row["text"] else "not"} for row in rows]
    (more := tmp_path / "more.jsonl").write_text("\n".join(map(json.dumps, other)))
    assert load_task_data(more, TASK)["train"][0]["candidates"] == ["not", "six"]
    folder, *_ = train_toy(TASK, 150, ["dropout=0", "word_dropout=0", "init_std=0.1"], more_data=[str(more)])
    assert min(evaluate_hit(folder, data)["macro_f1"] for data in (toy_data[TASK], more)) > 0.9
    assert "more.jsonl" in (folder / "README.md").read_text()


@pytest.mark.parametrize(("labels", "message"), [("01", "reads labels as words"), ("aa", "two or more")])
def test_labels_that_cannot_be_matched_are_refused(tmp_path, labels, message):
    (data := tmp_path / "rows.csv").write_text(
        "text,label\n" + "".join(f"baat {n},{labels[n % 2]}\n" for n in range(60))
    )
    with pytest.raises(InputError, match=message):
        load_task_data(data, TASK)
