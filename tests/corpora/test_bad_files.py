"""A file that cannot be read gets one message, with the file, the place and the remedy."""

import io
import os

import pandas
import pytest
from datasets import Dataset

from paradox_hit.corpora import lines, read_table, stream_lines
from paradox_hit.errors import InputError, exit_on_bad_input

COLUMNS = ["author", "text"]
OBJECT = '{"author": "a", "text": "ok"}'


@pytest.mark.parametrize(
    ("name", "content", "cause", "remedy"),
    [
        ("a.csv", "author,body\na,b\n", ", line 1: no column 'text' among 'author', 'body'", "text=NAME"),
        ("a.jsonl", OBJECT + '\n{"text": "b"}', ", line 2: no column 'author'", "author=NAME"),
        ("a.txt", "kal milte hain\n", ", line 1: no column 'author'", "in a header"),
        ("a.conll", "kal\thi\n", ": CoNLL has only words and tags", "Give a table"),
        ("a.csv", "author,text,text\na,b,c\n", ", line 1: 2 columns could be 'text'", "Rename"),
        ("a.csv", b"author,text\na,ok\nb,caf\xe9\n", ", line 3: this is not UTF-8", "as UTF-8"),
        ("a.json", b'\xef\xbb\xbf[\n{"text":\n"\xe9"}]', ", line 3: this is not UTF-8", "as UTF-8"),
        ("a.csv", "author,text\n".encode("utf-16"), ", line 1: this is not UTF-8", "as UTF-8"),
        ("a.csv", "author,text\n".encode("utf-16-le"), ", line 1: a NUL character", "as UTF-8"),
        ("a.csv", "author,text\na,ek, do\n", ", line 2: 3 cells under a header of 2", "double quotes"),
        ("a.tsv", "author\ttext\na\tok\nb\n", ", line 3: 1 cells under a header of 2", "one cell"),
        ("a.csv", 'author,text\na,"ek\nb,do\n', ", line 2: a quoted text does not end", "double quotes"),
        ("a.csv", "author,text\n,ok\n", ", line 2: the author cell is empty", "Fill it in"),
        ("a.jsonl", OBJECT + '\n{"author": ', ", line 2: broken JSON", "one object on each line"),
        ("a.jsonl", OBJECT + '\n"ok"', ", line 2: not a JSON object", "Write each row like"),
        ("a.jsonl", '{"author": {}, "text": "b"}', ", line 1: author holds a dict", "one string"),
        ("a.jsonl", r'{"author": "a", "text": "\ud83d"}', ", line 1: text holds half", "Remove it"),
        pytest.param("a.json", "[" * 100_000, ", line 1: JSON nested too deeply", "flat objects", id="deep"),
        ("a.xlsx", "author,text\n", ": not a readable xlsx file", "Save it again"),
        ("a.parquet", "author,text\n", ": not a readable Parquet file", "Export it again"),
        ("a.csv.gz", b"\x1f\x8b", ": .gz files are not read", "Unpack it"),
        ("a.csv", "author,text\n", ": no row has any author and text", "Check that it has data"),
        ("a.csv", "", ": no row has any author and text", "Check that it has data"),
    ],
)
def test_a_program_ends_with_one_message(write, name, content, cause, remedy):
    path = write(name, content)
    with pytest.raises(SystemExit) as stop, exit_on_bad_input():
        read_table(path, COLUMNS)
    assert stop.value.code.startswith(f"error: {path}{cause}")
    assert remedy in stop.value.code


def test_a_mistyped_path_is_not_asked_of_the_hub(monkeypatch):
    monkeypatch.delattr("datasets.load_dataset")
    with pytest.raises(InputError, match=r"dtaa/tweets\.csv: no such file"):
        read_table("dtaa/tweets.csv", COLUMNS)


def test_a_file_past_the_limit_is_refused_unread(write):
    path = write("a.csv", b"\xff")
    os.truncate(path, lines.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500,000,000 bytes"):
        read_table(path, COLUMNS)


def test_the_files_of_a_folder_count_together(write, tmp_path):
    for name in ("a.csv", "b.csv"):
        os.truncate(write(name, b"\xff"), lines.MAX_FILE_BYTES // 2 + 1)
    with pytest.raises(InputError, match="500,000,002 bytes of data, past the limit"):
        read_table(tmp_path, COLUMNS)


@pytest.mark.parametrize(
    ("name", "writer", "parser"),
    [
        ("a.xlsx", "to_excel", "openpyxl.load_workbook"),
        ("a.parquet", "to_parquet", "pyarrow.parquet.ParquetFile.read"),
    ],
)
def test_a_packed_file_counts_at_its_full_size_before_it_is_parsed(
    tmp_path, monkeypatch, name, writer, parser
):
    getattr(pandas.DataFrame({"text": [letter * 30_000 for letter in "abcd"]}), writer)(tmp_path / name)
    monkeypatch.setattr(lines, "MAX_FILE_BYTES", 100_000)
    monkeypatch.delattr(parser)
    assert (tmp_path / name).stat().st_size < lines.MAX_FILE_BYTES
    with pytest.raises(InputError, match="limit of 100,000 bytes"):
        read_table(tmp_path / name, ["text"])


def test_a_dataset_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_FILE_BYTES", 100)
    Dataset.from_dict({"text": ["a" * 101]}).save_to_disk(tmp_path)
    with pytest.raises(InputError, match="limit of 100 bytes"):
        read_table(tmp_path, ["text"])


def test_a_line_past_the_limit_is_refused_before_its_end(monkeypatch):
    stream = io.BytesIO(b"a" * 2 * lines.MAX_LINE_BYTES)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    with pytest.raises(InputError, match="standard input, line 1: longer than the limit of 2,000,000 bytes"):
        list(stream_lines("-"))
    assert stream.tell() == lines.MAX_LINE_BYTES + 1


def test_a_text_is_read_up_to_the_limit(write):
    longest = "क" * lines.MAX_TEXT_CHARACTERS
    assert read_table(write("a.csv", f"text\n{longest}\n"), ["text"])[0]["text"] == longest
    with pytest.raises(InputError, match="line 2: text has 100,001 characters"):
        read_table(write("a.csv", f"text\n{longest}क\n"), ["text"])
