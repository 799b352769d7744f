"""Files as people and spreadsheets save them."""

import pytest

from paradox_hit.corpora import load_task_data, read_authored_texts, read_table, stream_rows
from paradox_hit.errors import InputError

COLUMNS = ["text", "label"]
CLEAN = "text,label\nkya baat hai,pos\nबेकार,neg\n"
ROWS = [{"text": "kya baat hai", "label": "pos"}, {"text": "बेकार", "label": "neg"}]
UNTIDY = {
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "empty rows": CLEAN.replace("\n", "\n\n,\n  \n"),
    "title": "Reviews, March\n\n" + CLEAN,
    "capitals": CLEAN.replace("text,label", "Text, LABEL "),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "two files joined": CLEAN.replace("pos\n", "pos\n\ufefftext,label\n"),
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_an_untidy_table_equals_the_clean_one(write, kind):
    assert read_table(write("a.csv", UNTIDY[kind]), COLUMNS).to_list() == ROWS


def test_untidy_json_lines_equal_the_clean_table(write):
    content = '\ufeff{"Text": "kya baat hai", "label": "pos "}\r\n\r\n{"label": "neg", "text": "बेकार"}'
    assert read_table(write("a.jsonl", content), COLUMNS).to_list() == ROWS


def test_rows_above_the_header_are_reported(write, caplog):
    read_table(write("a.csv", UNTIDY["title"]), COLUMNS)
    assert "line 3: taken for the header" in caplog.text


def test_tabs_carriage_returns_and_entities_in_one_csv(write):
    content = 'id\tauthor_id\ttext\n1\t7\tek\rdo, teen\n2\t8\t"chai ""&amp;"" pani"\n3\t9\tok\n'
    assert read_table(write("a.csv", content), ["author", "text"]).to_dict() == {
        "author": ["7", "8", "9"],
        "text": ["ek\rdo, teen", 'chai "&amp;" pani', "ok"],
    }


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_quoted_text_may_hold_line_breaks(write, delimiter):
    path = write("a.csv", 'text|label\n"ek\n\ndo"|pos\n'.replace("|", delimiter))
    assert read_table(path, COLUMNS).to_list() == [{"text": "ek\n\ndo", "label": "pos"}]


@pytest.mark.parametrize("texts", [['"arre', 'wah"'], ['"arre" wah', "ok"], ['"arre', "ok"]])
def test_stray_quotes_in_an_unquoted_tsv_swallow_no_row(write, texts):
    path = write("a.tsv", "text\tlabel\n" + "".join(f"{text}\tpos\n" for text in texts))
    assert read_table(path, COLUMNS)["text"][:] == texts


def test_prose_is_not_taken_for_a_table(write):
    lines = ["ok, text", "kal milte hain", "ek\u2028do\rteen", "haan, theek hai"]
    assert read_table(write("a.txt", "\n".join(lines)), ["text"])["text"][:] == lines


def test_a_table_saved_as_txt_is_one_for_every_caller(write):
    path = write("a.txt", 'author,text\nasha,"ek\ndo\nteen"\n')
    assert read_authored_texts(path)["text"][:] == [row.text for row in stream_rows(path)] == ["ek\ndo\nteen"]
    with pytest.raises(InputError, match="no column 'text' among 'id', 'Tweet'"):
        list(stream_rows(write("b.txt", "id,Tweet\n1,kya hua\n")))


def test_columns_of_other_names_are_mapped(write):
    path = write("a.csv", CLEAN.replace("text,label", "Tweet Body,mood"))
    assert read_table(path, COLUMNS, columns={"text": "tweet_body", "label": "mood"}).to_list() == ROWS


def test_the_unicode_forms_of_an_author_are_one_author(write):
    path = write("a.csv", "author,text\njos\u00e9,a\njose\u0301,b\n")
    assert read_table(path, ["author", "text"])["author"][:] == ["jos\u00e9"] * 2


@pytest.mark.parametrize(
    ("first", "second"), [("pos", "Pos"), ("pos", "pos."), ("pos", "ｐｏｓ"), ("1", "1.0")]
)
def test_a_label_or_author_typed_in_two_ways_is_reported(write, caplog, first, second):
    path = write("a.csv", f"text,label\nek,{first}\ndo,{second}\nteen,neg\n")
    load_task_data(path, "text-classification")
    assert read_authored_texts(path, columns={"author": "label"})["author"][:] == [first, second, "neg"]
    for column in ("label", "author"):
        assert f"line 3: the {column} {second!r} is kept apart from {first!r} (1 such in all)" in caplog.text


def test_empty_texts_are_counted_or_kept(write, caplog):
    path = write("a.csv", CLEAN + ",pos\n")
    assert read_table(path, COLUMNS).to_list() == ROWS
    assert f"Dropped 1 rows with an empty text, the first at {path}, line 4" in caplog.text
    assert read_table(path, COLUMNS, keep_empty=True).to_list() == [*ROWS, {"text": "", "label": "pos"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,label\n,\n,pos\n \t, \n"),
        ("a.csv", ",text,label\n0,,pos\n1,,\n"),
        ("a.jsonl", '{"text": "", "label": "pos"}\n{"text": null, "label": NaN}\n{}'),
    ],
)
def test_a_wholly_empty_row_is_never_kept(write, name, content):
    assert read_table(write(name, content), COLUMNS, keep_empty=True).to_list() == [
        {"text": "", "label": "pos"}
    ]
