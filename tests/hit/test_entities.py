import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from modeling_hit import TaggedWord, entities


def names(tags):
    """The text's words are a, b, c and so on."""
    text = " ".join("abcdefghij"[: len(tags)])
    words = [TaggedWord(text[2 * at], 2 * at, 2 * at + 1, tag, 1 - at / 10) for at, tag in enumerate(tags)]
    return entities(text, words)


@given(st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y", "E-X", "S-X"]), max_size=10))
def test_the_names_are_those_that_are_scored(tags):
    assert [(name.label, name.start // 2, name.end // 2) for name in names(tags)] == get_entities(tags)


@pytest.mark.parametrize("tags", ["B-X I-X L-X U-X Other", "B-X M-X E-X S-X O", "I-X I-X I-X B-X NOUN"])
def test_a_name_has_its_text_and_the_score_of_its_weakest_word(tags):
    assert names(tags.split()) == [("a b c", 0, 5, "X", 0.8), ("d", 6, 7, "X", 0.7)]


def test_the_command_writes_whole_names_where_tags_mark_spans(command, train_toy, tmp_path):
    model = train_toy("token-classification", 1, ["linear_share=1"])[0]
    (file := tmp_path / "texts.txt").write_text("one Nayi  Dilli two\nsix five\n")
    rows = list(map(json.loads, command("tag", file, "--model", model, "--json").splitlines()))
    found = [
        [(one["text"], one["start"], one["end"], one["label"]) for one in row["entities"]] for row in rows
    ]
    assert found == [[("Nayi  Dilli", 4, 15, "PLACE")], []]
    command("tag", file, "--model", model, "--output", tmp_path / "names.csv")
    with (tmp_path / "names.csv").open(encoding="utf-8-sig") as table:
        assert [json.loads(row["entities"]) for row in csv.DictReader(table)] == [
            row["entities"] for row in rows
        ]
    assert "entities" not in command("tag", file, "--json")
