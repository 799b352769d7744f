"""What single commands make of awkward files, and how a program ends. The texts are model-written."""

import json

import pytest

from paradox_hit.errors import InputError, exit_on_bad_input


@pytest.fixture
def saved(tmp_path):
    def save(name, *lines):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return save


def test_empty_rows_change_no_score(command, saved, caplog):
    rows = [
        "author,prediction,reference",
        "asha,kya hua bro,kya hua",
        "Asha,,ok yaar",
        "ravi,see you,kal milo",
    ]
    clean = json.loads(command("evaluate", "--outputs", saved("a.csv", *rows), "--json"))
    untidy = saved("a.csv", rows[0], ",,", *rows[1:], "ravi,,", " , ,")
    assert json.loads(command("evaluate", "--outputs", untidy, "--json")) == clean
    assert clean["texts"] == 3
    assert "the author 'Asha' is kept apart from 'asha'" in caplog.text


def test_a_filter_that_keeps_nothing_says_why_and_writes_no_file(command, saved, tmp_path):
    data = saved("a.csv", "text", "the train is late", "call me tonight")
    with pytest.raises(SystemExit, match="removed all 2 texts, since none has a Hindi verb"):
        command("filter", data, "--output", tmp_path / "kept.csv")
    assert list(tmp_path.iterdir()) == [data]


def test_the_filter_gives_the_oldest_text_first(command, saved):
    data = saved(
        "a.csv", "User,text,time", "7,tum kya kar rahe ho,1 day ago", "7,mujhe ghar jaana hai,2 years ago"
    )
    rows = map(json.loads, command("filter", data, "--columns", "author=User").splitlines())
    assert [(row["author"], row["time"]) for row in rows] == [("7", "2 years ago"), ("7", "1 day ago")]


@pytest.mark.parametrize("flags", [[], ["--columns", "time="]])
def test_stats_needs_no_valid_time(command, saved, caplog, flags):
    data = saved("a.csv", "author,text,time", "a,kya hua,pichhle mahine", "b,too good,2 days ago")
    found = json.loads(command("stats", data, "--json", *flags))
    assert (found["texts"], found["authors"]) == (2, 2)
    assert ("is not a date" in caplog.text) == (not flags)


def test_tags_are_written_as_the_name_says(command, saved, tmp_path):
    data = saved("a.txt", " kya hua", "ok")
    expected = {
        "out.txt": "kya/hi hua/hi\nok/en\n",
        "out.conll": "kya\thi\nhua\thi\n\nok\ten\n\n",
        "out.tsv": 'text\ttokens\ttags\n" kya hua"\t"kya hua"\t"hi hi"\nok\tok\ten\n',
    }
    for name, content in expected.items():
        command("tag", data, "--output", tmp_path / name)
        assert (tmp_path / name).read_text() == content
    command("tag", data, "--format", "conll", "--output", tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text() == expected["out.conll"]
    assert json.loads(command("tag", data, "--json").splitlines()[0])["words"][0]["start"] == 1


SAVED_COPY = type("ModelInputError", (ValueError,), {})  # as the code in a checkpoint defines it


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("Give a file."), "error: Give a file."),
        (SAVED_COPY("Give a text."), "error: Give a text."),
        (PermissionError(13, "Permission denied", "a.csv"), "error: a.csv: Permission denied."),
    ],
)
def test_bad_input_ends_a_program_with_one_message(error, message):
    with pytest.raises(SystemExit) as stop, exit_on_bad_input():
        raise error
    assert stop.value.code == message


def test_any_other_value_error_keeps_its_traceback():
    with pytest.raises(ValueError, match="invalid literal"), exit_on_bad_input():
        int("ek")


def test_a_temperature_of_zero_points_to_greedy_decoding(command):
    with pytest.raises(SystemExit, match="give --greedy"):
        command("generate", "--model", "paradox-hinglish", "--temperature", "0")


def test_a_mistyped_transliteration_model_is_named(command, tmp_path):
    (tmp_path / "in.txt").write_text("kya hua")
    with pytest.raises(SystemExit, match="typo is no finished model"):
        command("normalize", tmp_path / "in.txt", "--model", "typo")
