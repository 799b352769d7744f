"""Named sets, on the public files in PARADOX_HIT_DATA.

Reference splits are looked for beside that folder, as <set>/<split>.jsonl.
"""

import json
import os
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest

from paradox_hit.corpora import NAMED_SETS, load_author_corpus, load_task_data, read_authored_texts
from paradox_hit.corpora.named import bangor_miami

FOLDER = os.environ.get("PARADOX_HIT_DATA", "")
pytestmark = pytest.mark.skipif(
    not (FOLDER and Path(FOLDER).is_dir()), reason="PARADOX_HIT_DATA names no folder"
)

DSTC2_LANGUAGES = ("hindi", "bengali", "gujarati", "tamil")
SIZES_WITHOUT_REFERENCE = {
    "bangor-miami": [24_097, 4_015, 4_018, 1],
    "translation-lince": [7_242, 818, 892],
    "phinc": [9_583, 1_319, 2_836],
    "response-hindi": [14_404, 5_196, 11_237],
    **{f"response-{language}": [14_404, 4_159, 11_237] for language in ("bengali", "gujarati", "tamil")},
}
WITHOUT_REFERENCE = {*SIZES_WITHOUT_REFERENCE, *(f"slots-{language}" for language in DSTC2_LANGUAGES)}


@pytest.fixture(scope="module", autouse=True)
def conversations_read_once():
    utterances = cache(lambda read=bangor_miami.read: list(read()))
    with patch.object(bangor_miami, "read", utterances):
        yield


def load(name):
    task = NAMED_SETS[name].task
    return load_author_corpus(name) if task == "generation" else load_task_data(name, task)


@pytest.mark.parametrize("name", [name for name in NAMED_SETS if name not in WITHOUT_REFERENCE])
def test_a_set_equals_its_reference(name, caplog):
    files = list((Path(FOLDER).resolve().parent / name).glob("*.jsonl"))
    if not files:
        pytest.skip("no reference splits beside PARADOX_HIT_DATA")
    splits = load(name)
    assert set(splits) == {file.stem for file in files}
    for file in files:
        rows = map(json.loads, file.read_bytes().splitlines())
        expected = [{key: row[key] for key in row if key not in ("id", "year")} for row in rows]
        assert splits[file.stem].to_list() == expected
    assert caplog.text == ""


@pytest.mark.parametrize("name", SIZES_WITHOUT_REFERENCE)
def test_a_set_has_its_size_and_no_empty_cell(name):
    splits = load(name).values()
    assert [len(split) for split in splits] == SIZES_WITHOUT_REFERENCE[name]
    assert all(all(row.values()) for split in splits for row in split.to_list())


@pytest.mark.parametrize("language", DSTC2_LANGUAGES)
def test_the_slot_sets_label_the_intent_sets_texts(language):
    intents, slots = load(f"intent-{language}"), load(f"slots-{language}")
    for split, rows in intents.items():
        assert slots[split]["text"][:] == rows["text"][:]
        wanted = [set(names.split(", ")) if names else {"none"} for names in rows["slots"][:]]
        assert [set(label.split(", ")) for label in slots[split]["label"][:]] == wanted
    assert "food, area" not in slots["train"].unique("label")


def test_zero_shot_gets_numbered_labels_as_words():
    row = load_task_data("sarcasm-hindi", "zero-shot-classification")["train"][1]
    assert (row["label"], row["candidates"]) == ("non-sarcasm", ["non-sarcasm", "sarcasm"])


def test_bangor_miami_has_every_utterance_and_speaker():
    utterances = read_authored_texts("bangor-miami")
    assert (len(utterances), len(utterances.unique("author"))) == (36_156, 85)
