import io
import json

import pytest

from paradox_hit.cli import main

TAGGED = "kya/hi hua/hi\ntoo/en good/en !/other\n"


@pytest.fixture
def tag(capsys, tmp_path):
    def run(content, *flags, name="texts.txt"):
        (tmp_path / name).write_bytes(content)
        main(["tag", str(tmp_path / name), *flags])
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", b"kya hua\ntoo good!"),
        ("windows", b"\xef\xbb\xbfkya hua\r\ntoo good!\r\n"),
        ("table.csv", b"id;Text\n1;kya hua\n2;too good!\n"),
        ("rows.jsonl", b'{"text": "kya hua"}\n{"text": "too good!"}\n'),
        ("words.conll", b"kya\tX\nhua\tX\n\ntoo\tX\ngood\tX\n!\tX\n"),
    ],
)
def test_every_format_gives_the_same_tags(tag, name, content):
    assert tag(content, name=name) == TAGGED


def test_output_formats_keep_one_result_for_each_line(tag):
    content = b"kya hua\n\nok\n"
    assert tag(content, "--format", "tags") == "hi hi\n\nen\n"
    assert tag(content, "--format", "conll") == "kya\thi\nhua\thi\n\n\nok\ten\n\n"
    rows = list(map(json.loads, tag(content, "--json").splitlines()))
    assert [row["text"] for row in rows] == ["kya hua", "", "ok"]
    assert [(word["start"], word["end"], word["label"]) for word in rows[0]["words"]] == [
        (0, 3, "hi"),
        (4, 7, "hi"),
    ]


@pytest.mark.parametrize("flags", [[], ["--line_buffered"]])
def test_standard_input(monkeypatch, capsys, flags):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"kya hua\ntoo good!\n")))
    main(["tag", *flags])
    assert capsys.readouterr().out == TAGGED


def test_a_failed_run_leaves_the_old_output(tag, tmp_path):
    output = tmp_path / "tags.txt"
    tag(b"kya hua\ntoo good!\n", "--output", str(output))
    with pytest.raises(SystemExit, match="line 2: this is not UTF-8"):
        tag(b"ok\n\xff\n", "--output", str(output))
    assert output.read_text() == TAGGED


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b" \n\n", [], "no word to tag"),
        (b"ok", ["--model", "nowhere"], "nowhere is no finished model"),
        (b"ok", ["--device", "abacus"], "device 'abacus'"),
        (b"a,b\n1,2\n", ["--columns", "text=Tweet"], "no column 'Tweet'"),
    ],
)
def test_bad_input_is_named(tag, content, flags, message):
    with pytest.raises(SystemExit, match=message):
        tag(content, *flags)


def test_another_head_is_refused(tag, trained):
    with pytest.raises(SystemExit, match="needs a token classifier"):
        tag(b"ok", "--model", str(trained["fill-mask"][0]))
