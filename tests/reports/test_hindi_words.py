import json

import pytest
from datasets import Dataset

from paradox_hit.reports import corpus_report, generation_report

WITH_VERB = ["mujhe ghar jaana hai", "वह देश के लिए काम करता है", "tum kya kar rahe ho bro"]
WITHOUT = ["I am going home now", "what a nautanki", "12345"]


def top(found, part):
    return [entry["word"] for entry in found[part]]


def test_the_filter_keeps_texts_with_a_hindi_verb_in_either_script(command, tmp_path):
    rows = [{"author": f"a{number}", "text": text} for number, text in enumerate(WITH_VERB + WITHOUT)]
    (data := tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert list(map(json.loads, command("filter", data).splitlines())) == rows[:3]
    command("filter", data, "--output", kept := tmp_path / "kept.jsonl")
    assert json.loads(command("stats", kept, "--json"))["authors"] == 3


@pytest.mark.parametrize(
    ("output", "message"), [("all.jsonl", "is the input"), ("kept.parquet", "are not written")]
)
def test_the_filter_writes_no_file_that_would_mislead(command, tmp_path, output, message):
    (data := tmp_path / "all.jsonl").write_text('{"text": "hello"}\n')
    with pytest.raises(SystemExit, match=message):
        command("filter", data, "--output", tmp_path / output)
    assert [file.read_text() for file in tmp_path.iterdir()] == ['{"text": "hello"}\n']


def test_stats_lists_hindi_verbs_and_nouns_and_no_english_ones():
    report = corpus_report(Dataset.from_dict({"text": WITH_VERB + WITHOUT + WITH_VERB[:1]}), name="x")
    found = report.to_dict()["top_hindi_words"]
    assert {"word": "jaana", "count": 2} in found["verbs"]
    assert {"ghar", "देश"} <= set(top(found, "nouns"))
    assert not {"going", "home"} & {*top(found, "verbs"), *top(found, "nouns")}
    assert "jaana 2" in report.to_text()


def test_a_corpus_without_hindi_has_no_such_table():
    assert "Hindi verbs" not in corpus_report(Dataset.from_dict({"text": WITHOUT[:1]}), name="x").to_text()


def test_evaluate_sets_real_and_generated_words_side_by_side():
    real = Dataset.from_dict({"text": WITH_VERB[:1] * 2})
    found = generation_report(real, None, {"unseeded": WITH_VERB[2:] * 2}, name="x").to_dict()[
        "top_hindi_words"
    ]
    assert "jaana" in set(top(found["real"], "verbs")) - set(top(found["unseeded"], "verbs"))
    assert "kar" in top(found["unseeded"], "verbs")
