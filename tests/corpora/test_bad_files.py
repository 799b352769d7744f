"""A file that cannot be read gets one message, with the file, the place and the remedy."""

import io
import os
import random
import re
from zipfile import ZipFile

import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from datasets import Dataset

from paradox_hit.corpora import lines, read_table, stream_lines, stream_rows
from paradox_hit.corpora.columns import Columns
from paradox_hit.corpora.tables import read_workbook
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
        (
            "a.json",
            f"[{OBJECT},\n{OBJECT}",
            ", line 2: broken JSON at character 30 (it is cut off)",
            "one list",
        ),
        ("a.json", '{"data": [{"body": "ok"}]}', ", item 1: no column 'author' among 'body'", "author=NAME"),
        (
            "a.json",
            f'{{"a": [{OBJECT}], "b": [{OBJECT}]}}',
            ", line 1: ['a', 'b'] each hold",
            "a file of its own",
        ),
        pytest.param(
            "a.jsonl", '{"text": ' + "1" * 5000 + "}", ", line 1: a number is too", "quotes", id="number"
        ),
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
        ("a.parquet", "to_parquet", "pyarrow.parquet.ParquetFile.iter_batches"),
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


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.conll", "chat.txt"])
def test_the_limit_on_a_text_holds_for_every_format(write, name):
    words = ["kal"] * 30_000
    content = {
        "a.txt": " ".join(words),
        "a.jsonl": f'{{"text": "{" ".join(words)}"}}',
        "a.conll": "\thi\n".join([*words, ""]),
        "chat.txt": "01/02/24, 9:15 pm - Asha: " + "\n".join(words),
    }
    with pytest.raises(InputError, match="past the limit of 100,000"):
        list(stream_rows(write(name, content[name])))


def test_only_what_is_held_in_memory_has_a_size_limit(write, monkeypatch):
    monkeypatch.setattr(lines, "MAX_FILE_BYTES", 100)
    assert len(list(stream_rows(write("a.txt", "kal milo\n" * 200)))) == 200
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"kal milo\n" * 200)))
    with pytest.raises(InputError, match="standard input: 108 bytes of data, past the limit"):
        read_table("-", ["text"])


def repeated(count):
    return pyarrow.DictionaryArray.from_arrays(
        pyarrow.repeat(pyarrow.scalar(0, "int32"), count), ["a" * 90_000]
    )


@pytest.mark.parametrize(
    "table",
    [
        lambda: pyarrow.table({"text": repeated(50_000)}),
        lambda: pyarrow.table({"tokens": pyarrow.ListArray.from_arrays([0, 50_000], repeated(50_000))}),
        lambda: pyarrow.table({"text": pyarrow.nulls(20_000_000)}),
    ],
    ids=["one text", "one list", "empty rows"],
)
@pytest.mark.parametrize("store_schema", [True, False])
def test_a_tiny_parquet_file_is_refused_before_it_expands(tmp_path, table, store_schema):
    pyarrow.parquet.write_table(
        table(),
        path := tmp_path / "a.parquet",
        compression="zstd",
        store_schema=store_schema,
        write_statistics=False,
    )
    assert path.stat().st_size < 100_000
    pool = pyarrow.default_memory_pool()
    before = pool.total_bytes_allocated()
    with pytest.raises(InputError, match="past the limit of 500,000,000 bytes"):
        read_table(path, ["text"])
    assert pool.total_bytes_allocated() - before < 50_000_000


def test_empty_styled_cells_of_a_workbook_cost_nothing(tmp_path):
    workbook = openpyxl.Workbook()
    for row in range(1, 502):
        workbook.active.cell(row, 1, "text" if row == 1 else "kal")
        workbook.active.cell(row, 16_384).number_format = "0.00"
    workbook.active.cell(1_048_576, 1).number_format = "0.00"
    workbook.save(tmp_path / "a.xlsx")
    rows = read_workbook(tmp_path / "a.xlsx", Columns(["text"], keep_others=True))
    assert [row.cells for row in rows] == [{"text": "kal"}] * 500 + [{}]


def test_a_workbook_counts_a_shared_text_in_every_cell(tmp_path, monkeypatch):
    pandas.DataFrame({"text": ["a"] * 10}).to_excel(tmp_path / "inline.xlsx", index=False)
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    with ZipFile(tmp_path / "inline.xlsx") as inline, ZipFile(tmp_path / "a.xlsx", "w") as shared:
        for name in {*inline.namelist()} - {"xl/sharedStrings.xml"}:
            xml = re.sub(
                't="inlineStr"><is><t>a</t></is>|t="s"><v>1</v>', 't="s"><v>1</v>', inline.read(name).decode()
            )
            shared.writestr(
                name,
                xml.replace(
                    "</Types>", f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
                ),
            )
        strings = f"<si><t>text</t></si><si><t>{'a' * 30_000}</t></si>"
        shared.writestr("xl/sharedStrings.xml", f'<sst xmlns="{namespace}">{strings}</sst>')
    monkeypatch.setattr(lines, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="120,000 bytes of data"):
        read_table(tmp_path / "a.xlsx", ["text"])


def test_a_damaged_saved_data_set_is_named(tmp_path):
    Dataset.from_dict({"text": ["a"]}).save_to_disk(tmp_path)
    (tmp_path / "state.json").write_text("{")
    with pytest.raises(InputError, match=f"{tmp_path}: a file of this saved data set is damaged"):
        read_table(tmp_path, ["text"])


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "json", "csv"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path, suffix):
    path, rng = tmp_path / f"a.{suffix}", random.Random(0)
    save = getattr(
        pandas.DataFrame({"text": ["kya hua", "ok"]}), "to_excel" if suffix == "xlsx" else f"to_{suffix}"
    )
    save(path, **({"orient": "records"} if suffix == "json" else {}))
    whole, refusals = path.read_bytes(), []
    for place in rng.choices(range(len(whole)), k=60):
        path.write_bytes(whole[:place] + bytes([rng.randrange(256)]) + whole[place + 1 :])
        try:
            list(stream_rows(path))
        except InputError as error:
            refusals.append(str(error))
    assert refusals and all(message.startswith(str(path)) for message in refusals)
