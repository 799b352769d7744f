import hashlib
import random

import pytest
from datasets import ClassLabel, Dataset, DatasetDict, Features, Value

from paradox_hit.corpora import load_task_data, read_authored_texts
from paradox_hit.errors import InputError

TASK = "text-classification"


def labelled(*texts):
    return "text,label\n" + "".join(f"{text},x\n" for text in texts)


def texts_by_split(data):
    return {name: split["text"][:] for name, split in data.items()}


@pytest.mark.parametrize("seed", range(5))
def test_a_text_falls_to_the_split_of_its_hash_however_it_is_typed(write, seed):
    rng = random.Random(seed)
    texts = [rng.choice(["kal ", "Kal  "]) + str(rng.randrange(80)) for _ in range(200)]
    expected = {"train": [], "validation": [], "test": []}
    for text in texts:
        bucket = int(hashlib.sha256(f"kal {text.split()[1]}".encode()).hexdigest()[:8], 16) % 10
        expected["test" if bucket < 2 else "validation" if bucket == 2 else "train"].append(text)
    assert texts_by_split(load_task_data(write("a.csv", labelled(*texts)), TASK)) == expected


def test_given_splits_lose_only_the_texts_that_train_has(write, caplog):
    held_out = {
        "validation": write("b.csv", labelled("EK", "teen")),
        "test": write("c.csv", labelled("char")),
    }
    data = load_task_data(write("a.csv", labelled("ek", "do")), TASK, **held_out)
    assert texts_by_split(data) == {"train": ["ek", "do"], "validation": ["teen"], "test": ["char"]}
    assert "dropped 1 validation rows" in caplog.text


def test_a_held_out_split_left_empty_is_reported(write, caplog):
    data = load_task_data(write("a.csv", labelled("ek")), TASK, test=write("b.csv", labelled("do")))
    assert texts_by_split(data) == {"train": ["ek"], "validation": [], "test": ["do"]}
    assert "too few rows for any to fall to validation" in caplog.text


def test_a_folder_is_split_by_the_names_of_its_files(write, tmp_path):
    files = {"dev/train.csv": "a", "hi_dev.csv": "b", "test/0.csv": "c", "latest.csv": "d", ".old.csv": "e"}
    for name, text in files.items():
        write(name, labelled(text))
    write("README.txt", "about these files")
    expected = {"train": ["a", "d"], "validation": ["b"], "test": ["c"]}
    assert texts_by_split(load_task_data(tmp_path, TASK)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "kal milo\n"),
        ("a.csv", "source,target\nmeet tomorrow,kal milo\n"),
        ("a.jsonl", '{"tokens": ["kal", "milo"]}'),
        ("a.conll", "kal\thi\nmilo\thi\n"),
    ],
)
def test_masked_training_takes_the_text_of_any_task(write, name, content):
    other = write("other.txt", "ok\n")
    data = load_task_data(write(name, content), "fill-mask", validation=other, test=other)
    assert data["train"].to_list() == [{"text": "kal milo"}]


def test_tokens_and_tags_must_pair_up(write):
    with pytest.raises(InputError, match="line 1: 2 tokens but 1 tags"):
        load_task_data(write("a.jsonl", '{"tokens": ["a", "b"], "tags": ["x"]}'), "token-classification")


def test_a_held_out_file_that_is_all_in_train_is_an_error(write):
    path = write("a.csv", labelled("ek", "do"))
    with pytest.raises(InputError, match="every validation text also stands in train"):
        load_task_data(path, TASK, validation=path, test=path)


@pytest.mark.parametrize(
    ("source", "task", "options", "message"),
    [
        ("phinc", "translate", {}, "'translate' is not a task"),
        ("sentiment-hindu", TASK, {}, "no such file .* can be named: sentiment-hindi,"),
        ("pos-hindi", TASK, {}, "pos-hindi is a set for token-classification"),
        ("phinc", "seq2seq", {"test": "a.csv"}, "a named set with its own splits"),
        ("phinc", "seq2seq", {"columns": {"source": "a"}}, "whose columns are fixed"),
        ("a.csv", TASK, {"columns": {"txt": "a"}}, "'txt' is not a column to map"),
    ],
)
def test_a_wrong_request_is_explained(source, task, options, message):
    with pytest.raises(InputError, match=message):
        load_task_data(source, task, **options)


def saved(folder, **splits):
    features = Features(text=Value("string"), label=ClassLabel(names=["bad", "good"]))
    tables = {name: {"text": [text], "label": [label]} for name, (text, label) in splits.items()}
    DatasetDict({name: Dataset.from_dict(table, features) for name, table in tables.items()}).save_to_disk(
        folder
    )
    return folder


@pytest.mark.parametrize("name", ["eval", "evaluation", "validation_matched", "devSet", "valset"])
def test_the_names_of_a_validation_split(tmp_path, write, name):
    expected = {"train": ["a"], "validation": ["b"], "test": ["c"]}
    data_set = saved(tmp_path / "saved", train=("a", 0), test=("c", 1), **{name: ("b", 1)})
    assert texts_by_split(load_task_data(data_set, TASK)) == expected
    for file, text in {"train": "a", name: "b", "held-out": "c"}.items():
        write(f"files/{file}.csv", labelled(text))
    assert texts_by_split(load_task_data(tmp_path / "files", TASK)) == expected


def test_a_split_of_an_unknown_name_is_trained_on_only_if_asked_for(tmp_path, caplog, monkeypatch):
    saved(tmp_path, train=("a", 0), dev=("b", 0), test=("c", 0), challenge=("ek", 0))
    assert texts_by_split(load_task_data(tmp_path, TASK))["train"] == ["a"]
    assert "split challenge: left out" in caplog.text
    monkeypatch.setattr("datasets.load_dataset", lambda *name: DatasetDict.load_from_disk(tmp_path))
    for source in (tmp_path / "challenge", "someone/reviews#challenge"):
        assert texts_by_split(load_task_data(source, TASK))["train"] == ["ek"]


def test_a_test_split_with_hidden_labels_is_left_out(tmp_path, caplog):
    data = load_task_data(saved(tmp_path, train=("a", 0), validation=("b", 1), test=("c", -1)), TASK)
    assert texts_by_split(data) == {"train": ["a"], "validation": ["b"], "test": []}
    assert "split test: it has no label, so it is left out of scoring" in caplog.text


@pytest.mark.parametrize(
    ("label", "test", "scored"),
    [
        ("0", "text\nc\n", []),
        ("0", "text,label\nc,\n", []),
        ("0", "text,label\nc,-1\n", []),
        ("0", "text,label\nc,-1.0\n", []),
        ("0", "text,label\nc,?\n", []),
        ("-1", "text,label\nc,-1\n", ["c"]),
    ],
)
def test_a_test_file_without_labels_is_left_out(write, tmp_path, label, test, scored):
    write("train.csv", f"text,label\na,{label}\n"), write("dev.csv", labelled("b")), write("test.csv", test)
    assert texts_by_split(load_task_data(tmp_path, TASK)) == {
        "train": ["a"],
        "validation": ["b"],
        "test": scored,
    }


def test_a_split_column_keeps_its_held_out_rows_out_of_training(write):
    file = write("a.csv", "text,label,Split\nc,x,TEST\nek,x,train\nb,x,dev\n,,\ndo,x,\n")
    data = load_task_data(file, TASK)
    assert texts_by_split(data) == {"train": ["ek", "do"], "validation": ["b"], "test": ["c"]}
    assert data["test"].column_names == ["text", "label"]
    unmarked = load_task_data(write("b.csv", labelled("c", "ek", "b", "do")), TASK)
    assert texts_by_split(load_task_data(file, TASK, columns={"split": ""})) == texts_by_split(unmarked)


def test_a_file_whose_rows_are_all_marked_as_test_still_loads(write):
    data = load_task_data(write("a.csv", "text,label,split\nek,x,test\n"), TASK)
    assert data["train"].to_list() == [{"text": "ek", "label": "x"}]


@pytest.mark.parametrize("name", ["tst", "blind", "unseen"])
def test_the_names_of_a_test_split(tmp_path, write, name):
    for file, text in {"trn": "a", "dev": "b", name: "c"}.items():
        write(f"{file}.csv", labelled(text))
    assert texts_by_split(load_task_data(tmp_path, TASK)) == {
        "train": ["a"],
        "validation": ["b"],
        "test": ["c"],
    }


def test_inline_tags_are_read_as_tags_and_slashes_in_prose_are_not(write):
    data = load_task_data(write("a.txt", "ek/hi\n\n1/2/other //other\n"), "token-classification")
    assert sorted((row["tokens"], row["tags"]) for split in data.values() for row in split) == [
        (["1/2", "/"], ["other", "other"]),
        (["ek"], ["hi"]),
    ]
    for prose in (["haan/nahi", "yes/no"], ["AC/DC ka gaana", "hi/en"]):
        assert read_authored_texts(write("b.txt", "\n".join(prose)))["text"][:] == prose
    with pytest.raises(InputError, match="line 101: a word has no tag"):
        read_authored_texts(write("c.txt", "kya/hi hua/hi\n" * 100 + "kya hua/hi"))
