import json

import numpy as np
import pytest
import torch

from modeling_hit import HitModel
from modeling_hit.attended import attended
from modeling_hit.fame import AttentionMask, FameSelfAttention
from modeling_hit.layout import Layout
from paradox_hit.reports.analysis import analysis_report, analyze_hit, explain_hit
from paradox_hit.tasks.hit import evaluate_hit

LABELLERS = ["text-classification", "token-classification", "zero-shot-classification"]


@pytest.mark.parametrize("outer", [True, False])
def test_the_weights_shown_are_those_that_the_layer_uses(make_model, outer):
    """Where every channel of the values holds the same number, the mean output is the weights' product."""
    torch.manual_seed(0)
    layer = FameSelfAttention(make_model(HitModel, use_outer_attention=outer).config, 32, 4)
    hidden, layout = torch.randn(6, 32), Layout(1, 6)
    with torch.no_grad():
        layer.qkv_proj.bias.zero_()
        layer.qkv_proj.weight[64 * layer.branches :] = torch.eye(32)[0]
        if outer:
            layer.branch_logits[1] = 1.0
    layer.out_proj, mask = torch.nn.Identity(), AttentionMask(layout, layout, hidden.device)
    attentions = []
    output = layer(hidden, mask, attentions=attentions)
    assert torch.allclose(attentions[0][0].mean(0) @ hidden[:, 0], output.mean(1), atol=1e-5)


@pytest.mark.parametrize(
    "settings", [{}, {"outer_activation": "tanh"}, {"use_characters": False}, {"max_position_embeddings": 4}]
)
def test_attention_sums_to_one_for_words_and_characters(make_model, tokenizer, settings):
    words = ["kya", "huaaaaaa", "yaar", "किताब", "too", "good", "x" * 3 + "ab" * 20]
    weights, characters = attended(make_model(HitModel, encoder_layers=2, **settings), tokenizer, words)
    assert torch.allclose(weights.sum(1), torch.ones(7))
    assert weights.argmax(1).tolist() == list(range(7))
    assert (weights[0, -1] == 0) == ("max_position_embeddings" in settings)
    if settings.get("use_characters", True):
        assert "".join(character for character, _ in characters[1]) == "huaaa"
        assert [sum(weight for _, weight in word) for word in characters] == pytest.approx([1] * 7, abs=1e-5)


@pytest.mark.parametrize("task", LABELLERS)
def test_the_confusion_matrix_agrees_with_evaluate(train_toy, toy_data, task):
    folder = train_toy(task, 1, tfidf_features=0)[0]
    found = analyze_hit(folder, toy_data[task]).to_dict()
    counts, accuracy = (
        np.array(found["confusion"]["counts"]),
        evaluate_hit(folder, toy_data[task], "validation")["accuracy"],
    )
    assert counts.trace() / counts.sum() == pytest.approx(accuracy)
    assert {sample["gold"] == sample["predicted"] for sample in found["attention"]} == {True, False}


def test_rows_of_the_matrix_are_true_labels():
    report = analysis_report("x", "text", gold=["a", "a", "b"], predicted=["a", "c", "a"])
    assert report.to_dict()["confusion"] == {
        "labels": ["a", "b", "c"],
        "counts": [[1, 0, 1], [1, 0, 0], [0, 0, 0]],
    }


def test_training_groups_the_vectors_by_label(trained, toy_data):
    data = toy_data["text-classification"]
    tuned, base = (
        analyze_hit(trained[task][0], data, "all").to_dict() for task in ("text-classification", "fill-mask")
    )
    assert tuned["clusters"]["by_label"]["silhouette"] > 0.5 > base["clusters"]["by_label"]["silhouette"]
    assert "confusion" not in base


def test_a_bare_encoder_is_examined_on_tagged_words_too(trained, toy_data):
    assert analyze_hit(trained["fill-mask"][0], toy_data["token-classification"]).to_dict()["unit"] == "word"


def test_a_tagged_word_is_shown_among_its_neighbours_alone(trained):
    words = [f"w{number}" for number in range(80)]
    samples = explain_hit(trained["token-classification"][0], [" ".join(words)]).to_dict()["attention"]
    assert [one["words"][one["word"]] for one in samples] == words
    assert max(len(one["words"]) for one in samples) == 33


def test_one_label_gives_no_cluster_scores():
    report = analysis_report("x", "text", gold=["a"] * 3, vectors=(np.eye(3), ["a"] * 3))
    assert report.to_dict()["clusters"]["by_label"] is None
    assert "n/a" in report.to_text()


def test_the_page_has_plots_and_keeps_text_as_text(trained, toy_data, command, tmp_path):
    data = tmp_path / "rows.jsonl"
    data.write_text(
        toy_data["token-classification"]
        .read_text()
        .replace('"Dilli"', '"<b>Dilli</b>"')
        .replace('"O"', '"$<i>_"')
    )
    page = tmp_path / "page.html"
    printed = command(
        "analyze", "--model", trained["token-classification"][0], "--data", data, "--html", page
    )
    assert all(title in printed for title in ("Labels", "Silhouette", "Most attended words"))
    html = page.read_text()
    assert (html.count("<img"), "<b>" in html, "<i>" in html, "&lt;b&gt;Dilli" in html) == (
        2,
        False,
        False,
        True,
    )


def test_single_texts_are_explained(trained, command):
    def explain(task, *flags):
        return json.loads(command("analyze", "--model", trained[task][0], "--json", "--texts", *flags))[
            "attention"
        ]

    assert [one["predicted"] for one in explain("token-classification", "one Nayi Dilli")] == [
        "O",
        "B-PLACE",
        "I-PLACE",
    ]
    assert (
        explain("zero-shot-classification", "one mast", "--labels", "bad", "good")[0]["predicted"] == "good"
    )
    for task, text, message in [
        ("text-classification", " ", "from 1 to 1,000 words"),
        ("text-classification", "a " * 1001, "from 1 to 1,000 words"),
        ("zero-shot-classification", "one", "needs --labels"),
        ("fill-mask", "one", "predicts no labels"),
    ]:
        with pytest.raises(SystemExit, match=message):
            explain(task, text)
