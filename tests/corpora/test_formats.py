"""Every format gives the same rows."""

import csv
import io
import json
from datetime import date

import datasets
import openpyxl
import pandas
import pytest
from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value

from paradox_hit.corpora import read_authored_texts, read_table, stream_lines
from paradox_hit.errors import InputError

COLUMNS = ["author", "text"]
ROWS = [
    {"author": "007", "text": "NA"},
    {"author": "1234567890123456789", "text": "null"},
    {"author": "josé", "text": '"kal" milenge, pakka; ok'},
    {"author": "आशा", "text": "मुझे किताब चाहिए 😂"},
]
TEXTS = [row["text"] for row in ROWS]
FRAME = pandas.DataFrame(ROWS)
WRITERS = {
    "rows.csv": lambda path: FRAME.to_csv(path, index=False),
    "indexed.CSV": lambda path: FRAME.to_csv(path, quoting=csv.QUOTE_ALL),
    "rows.tsv": lambda path: FRAME.to_csv(path, index=False, sep="\t"),
    "table.txt": lambda path: FRAME.to_csv(path, index=False, sep="|"),
    "rows.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "objects.txt": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "list.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "list.dat": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "wrapped.json": lambda path: path.write_text(json.dumps({"count": 4, "data": ROWS})),
    "table.json": lambda path: FRAME.to_json(path, orient="table", indent=2),
    "indented.json": lambda path: path.write_text("\n".join(json.dumps(row, indent=2) for row in ROWS)),
    "rows.dat": lambda path: FRAME.to_csv(path, index=False, sep="\t"),
    "rows.parquet": lambda path: FRAME.astype({"author": "category"}).to_parquet(path),
    "rows.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "saved": lambda path: Dataset.from_list(ROWS).save_to_disk(path),
}


def save_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_keeps_strings_as_they_are(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read_table(tmp_path / name, COLUMNS).to_list() == ROWS


def test_plain_text_and_conll_give_the_same_texts(write):
    conll = "\n".join("".join(f"{word}\tX\n" for word in text.split()) for text in TEXTS)
    assert read_authored_texts(write("a.txt", "\n".join(TEXTS)))["text"][:] == TEXTS
    assert read_authored_texts(write("a.conll", conll))["text"][:] == TEXTS


def test_a_hub_name_goes_to_datasets(monkeypatch):
    hub = {("someone/tweets", "hinglish"): DatasetDict(train=Dataset.from_list(ROWS))}
    monkeypatch.setattr(datasets, "load_dataset", lambda *name: hub[name])
    assert read_table("someone/tweets:hinglish", COLUMNS).to_list() == ROWS


def test_a_hub_failure_names_the_source_and_the_cause(monkeypatch):
    def fail(*name):
        raise ConnectionError("offline")

    monkeypatch.setattr(datasets, "load_dataset", fail)
    with pytest.raises(InputError, match=r"someone/tweets: .*offline"):
        read_table("someone/tweets", COLUMNS)


def test_class_labels_are_read_by_name(tmp_path):
    features = Features(
        tokens=List(Value("string")), ner_tags=List(ClassLabel(names=["O", "B-PER"])), label=ClassLabel(2)
    )
    table = {"tokens": [["Asha", "aayi"]], "ner_tags": [[1, 0]], "label": [1]}
    Dataset.from_dict(table, features).to_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet", ["tokens", "tags", "label"]).to_list() == [
        {"tokens": ["Asha", "aayi"], "tags": ["B-PER", "O"], "label": "1"}
    ]


def test_json_numbers_keep_every_digit(write):
    path = write("a.jsonl", '{"author": 1234567890123456789, "text": 1.10}')
    assert read_table(path, COLUMNS).to_list() == [{"author": "1234567890123456789", "text": "1.10"}]


def test_an_author_id_that_lost_digits_is_refused(write, tmp_path):
    pandas.DataFrame({"author": [1234567890123456789.0], "text": ["a"]}).to_parquet(tmp_path / "a.parquet")
    for path in (tmp_path / "a.parquet", write("a.csv", "author,text\n1.23457E+18,a\n")):
        with pytest.raises(InputError, match="is a rounded number"):
            read_table(path, COLUMNS)


def test_a_workbook_with_notes_a_title_and_typed_cells(tmp_path):
    rows = [["Export"], [], ["Author", "Text", "Date"], [7, "ek_x000D_\ndo", date(2024, 1, 2)], [], [8.0, 5]]
    path = save_workbook(tmp_path / "a.xlsx", notes=[["read me"]], tweets=rows)
    assert read_table(path, COLUMNS, ["time"]).to_list() == [
        {"author": "7", "text": "ek\r\ndo", "time": "2024-01-02T00:00:00"},
        {"author": "8", "text": "5", "time": ""},
    ]


def test_two_sheets_that_fit_are_refused(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", old=[["text"], ["a"]], new=[["text"], ["b"]])
    with pytest.raises(InputError, match=r"sheets \['old', 'new'\]"):
        read_table(path, ["text"])


@pytest.mark.parametrize("text", ["=1+1", "<script>alert(1)</script>", "a &amp; b"])
def test_reading_never_interprets_a_text(write, text):
    assert read_table(write("a.csv", f"author,text\na,{text}\n"), COLUMNS)["text"][:] == [text]


@pytest.mark.parametrize(
    "cell",
    ["don't 😂 ,", json.dumps(["don't", "😂", ","]), str(["don't", "😂", ","]), "[\"don't\" '😂'\n ',']"],
    ids=["spaces", "json", "python", "numpy"],
)
def test_a_list_of_words_in_a_cell(tmp_path, cell):
    pandas.DataFrame({"tokens": [cell], "tags": ["[0 1 1]"]}).to_csv(tmp_path / "a.csv")
    assert read_table(tmp_path / "a.csv", ["tokens", "tags"]).to_list() == [
        {"tokens": ["don't", "😂", ","], "tags": ["0", "1", "1"]}
    ]


def test_standard_input_keeps_its_empty_lines(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\ufeffek\r\n\nदो".encode())))
    assert list(stream_lines("-")) == ["ek", "", "दो"]
