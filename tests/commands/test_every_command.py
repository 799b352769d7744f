"""One table of checks on how each command reads and writes. The texts are model-written."""

import csv
import io
import json
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pandas
import pytest
import safetensors.torch

from paradox_hit.cli import COMMANDS, main
from paradox_hit.corpora.writing import RowWriter
from paradox_hit.reports import Report

TEXTS = ["mujhe ghar jaana hai", "tum kya kar rahe ho bro", "hum movie dekhne ja rahe hain"]
TABLE = pandas.DataFrame(
    {"author": ["asha"] * 3, "text": TEXTS, "label": ["Positive", "Neutral", "Negative"]}
)

# Each command line, with DATA for its input, and the flag of the file that it writes.
ROW_COMMANDS = {
    "tag": ("tag DATA", "--output"),
    "classify": ("classify DATA", "--output"),
    "filter": ("filter DATA", "--output"),
    "transliterate": ("transliterate DATA --to devanagari", "--output"),
    "normalize": ("normalize DATA", "--output"),
    "rewrite": ("rewrite DATA", "--output"),
}
REPORT_COMMANDS = {
    "stats": ("stats DATA", "--html"),
    "evaluate": ("evaluate --outputs DATA --columns prediction=text reference=text", "--html"),
    "analyze": ("analyze --model hit-hinglish-sentiment --data DATA --split all", "--html"),
}
LINES = {
    **ROW_COMMANDS,
    **REPORT_COMMANDS,
    "generate": ("generate --model paradox-hinglish --max_new_tokens 4 --overwrite", "--output"),
    "persona": ("persona asha --model paradox-hinglish --data DATA --overwrite", "--personas_dir"),
    "train": ("train --task fill-mask --data DATA", "--output_dir"),
    "export": ("export cmi", "--output_dir"),
    "demo": ("demo", None),
}
FILE_WRITERS = [*ROW_COMMANDS, *REPORT_COMMANDS, "generate"]
ROW_WRITERS = [*ROW_COMMANDS, "generate"]
READERS = [name for name, (line, _) in LINES.items() if "DATA" in line]

FORMS = {
    "table.txt": lambda path: TABLE.to_csv(path, sep="\t", index=False),
    "objects.dat": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "empty rows.csv": lambda path: path.write_text(TABLE.to_csv(index=False).replace("\n", "\n,,\n")),
    "pandas.json": lambda path: TABLE.to_json(path),
    "inline.txt": lambda path: path.write_text("\n".join(f"{text} ".replace(" ", "/hi ") for text in TEXTS)),
    "rows.xlsx": lambda path: TABLE.to_excel(path, index=False),
    "rows.parquet": lambda path: TABLE.to_parquet(path),
    "chat.txt": lambda path: path.write_text(
        "".join(f"05/06/24, 9:15 pm - asha: {text}\n" for text in TEXTS)
    ),
    "words.txt": lambda path: path.write_text("\n".join(f"{text} ".replace(" ", "\tHI\n") for text in TEXTS)),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("in.csv", index=False)
    return tmp_path


def arguments(name, data="in.csv", output=None):
    line, flag = LINES[name]
    return [
        *(str(data) if word == "DATA" else word for word in line.split()),
        *([flag, str(output)] if output else []),
    ]


@pytest.fixture
def run(command):
    return lambda name, *flags, **files: command(*arguments(name, **files), *flags)


@pytest.fixture
def no_model(monkeypatch):
    """Shows that a refusal comes before the work."""
    monkeypatch.setattr(
        "transformers.PreTrainedModel.from_pretrained", lambda *_, **__: pytest.fail("work began")
    )


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_table_has_every_command():
    assert LINES.keys() == COMMANDS.keys()


# ---- The way in


def what_was_read(run, name, data):
    printed = run(name, "--json", data=data)
    if name in ROW_COMMANDS:
        return [row["text"] for row in map(json.loads, printed.splitlines())]
    if name == "persona":
        return {
            key: tensor.tolist()
            for key, tensor in safetensors.torch.load_file(json.loads(printed)["file"]).items()
        }
    return {
        key: value
        for key, value in json.loads(printed).items()
        if key not in ("name", "authors", "by_author")
    }


@pytest.mark.parametrize("name", [name for name in READERS if name != "train"])
def test_every_form_of_a_file_reads_as_the_clean_one(run, name, folder, monkeypatch):
    clean = what_was_read(run, name, "in.csv")
    assert name not in ROW_COMMANDS or len(clean) == len(TEXTS)
    # A chat has no labels, and tagged words have no named columns.
    tagged = ["words.txt", "inline.txt"]
    unfit = {"analyze": ["chat.txt", *tagged], "evaluate": tagged}.get(name, [])
    for form in [form for form in FORMS if form not in unfit]:
        FORMS[form](folder / form)
        assert what_was_read(run, name, form) == clean, form
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("objects.dat").read_bytes())))
    assert what_was_read(run, name, "-") == clean


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("~absent.csv", None, "~absent.csv: no such file"),
        ("empty.csv", b"", "empty.csv(: no row has| has no word)"),
        ("latin.csv", b"text,label\ncaf\xe9,x\n", "latin.csv, line 2: this is not UTF-8"),
        ("cut.json", b'[{"text": "kal', "cut.json, line 1: broken JSON .*cut off"),
        pytest.param("long.txt", b"text\tlabel\n" + b"a" * 1_900_000 + b"\tx", "limit of 100,000", id="long"),
    ],
)
def test_a_bad_input_is_named(run, name, file, content, message):
    if content is not None:
        Path(file).write_bytes(content)
    with pytest.raises(SystemExit, match=message):
        run(name, data=file)


@pytest.mark.parametrize("name", ROW_COMMANDS)
def test_a_row_keeps_its_other_columns(run, name):
    row = {
        "id": 1234567890123456789,
        "Tweet": TEXTS[0],
        "label": 1,
        "date": "kal",
        "user": {"verified": True},
    }
    Path("in.jsonl").write_text(json.dumps(row))
    run(name, "--columns", "text=Tweet", data="in.jsonl", output="out.jsonl")
    del row["Tweet"]
    assert json.loads(Path("out.jsonl").read_text(encoding="utf-8")).items() >= row.items()


@pytest.mark.parametrize("name", ROW_COMMANDS)
def test_a_line_can_be_answered_before_the_next_is_read(name, monkeypatch, capsys):
    answered = []

    class Typist(io.BytesIO):
        def readline(self, size):
            answered.append(capsys.readouterr().out.count("\n"))
            return super().readline(size)

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(Typist("\n".join([*TEXTS, ""]).encode())))
    main([*arguments(name, "-"), "--line_buffered"])
    assert answered == [0, 1, 1, 1]


# ---- Refusals


@pytest.mark.parametrize("name", [*ROW_COMMANDS, *REPORT_COMMANDS])
@pytest.mark.parametrize(
    ("data", "output"),
    [
        ("in.csv", "./in.csv"),
        ("in.csv", "link.csv"),
        ("in.csv", "hard.csv"),
        ("-", "in.csv"),
        ("data", "data/new/kept.jsonl"),
        ("data", "in.csv"),
    ],
)
def test_an_input_is_neither_replaced_nor_added_to(run, name, data, output, folder, monkeypatch, no_model):
    Path("link.csv").symlink_to("in.csv")
    Path("hard.csv").hardlink_to("in.csv")
    Path("data").mkdir()
    Path("data/linked.csv").symlink_to(folder / "in.csv")
    before = files_in(folder)
    with Path("in.csv").open() as stdin, pytest.raises(SystemExit, match=r"is (in )?the input"):
        monkeypatch.setattr("sys.stdin", stdin)
        run(name, data=data, output=output)
    assert files_in(folder) == before


@pytest.mark.parametrize("name", ROW_COMMANDS)
def test_output_is_not_appended_to_a_streamed_input(name, monkeypatch, no_model):
    with Path("in.csv").open("a") as appended, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", appended)
        with pytest.raises(SystemExit, match="Standard output goes to the input"):
            main(arguments(name))


@pytest.mark.parametrize(
    "name", ["tag", "classify", "transliterate", "normalize", "rewrite", "analyze", "generate"]
)
def test_a_file_of_the_model_is_not_replaced(run, name, no_model):
    Path("model").mkdir()
    Path("model/config.json").write_text("{}")
    with pytest.raises(SystemExit, match="is a file of the model"):
        run(name, "--model", "model", output="model/config.json")


def test_a_model_is_not_saved_among_its_training_data(run, no_model):
    with pytest.raises(SystemExit, match="is in the input folder"):
        run("train", data=".", output="run")


@pytest.mark.parametrize("name", [name for name, (_, flag) in LINES.items() if flag])
@pytest.mark.parametrize("output", ["in.csv/out", "new/" + "x" * 300], ids=["under a file", "too long"])
def test_an_output_that_cannot_be_written_is_found_before_the_work(run, name, output, folder, no_model):
    with pytest.raises(SystemExit, match=r"cannot be written: (Not a directory|File name too long)"):
        run(name, output=output)
    assert [file.name for file in folder.iterdir()] == ["in.csv"]


@pytest.mark.parametrize("name", FILE_WRITERS)
def test_a_folder_is_no_output(run, name, folder, no_model):
    with pytest.raises(SystemExit, match="is a folder"):
        run(name, output=folder)


@pytest.mark.parametrize("name", ROW_WRITERS)
def test_a_format_that_is_not_written_is_refused(run, name, no_model):
    with pytest.raises(SystemExit, match=r"\.gz files are not written"):
        run(name, output="out.jsonl.gz")


@pytest.mark.parametrize("name", [name for name in LINES if name != "export"])
def test_a_device_that_does_not_exist_is_named(run, name):
    Path("in.csv").write_text("text,label\n" + "".join(f"kal {'a' * n},Neutral\n" for n in range(1, 40)))
    with pytest.raises(SystemExit, match="device 'abacus'"):
        run(name, "--device", "abacus")


@pytest.mark.parametrize("name", ["generate", "evaluate"])
@pytest.mark.parametrize(
    ("flag", "value", "allowed"),
    [
        ("--top_p", "2", "from 0 to 1"),
        ("--top_p", "nan", "from 0 to 1"),
        ("--temperature", "inf", "from 0 to 100"),
        ("--num_beams", "100000", "from 1 to 64"),
        ("--top_k", "-1", "0 or more"),
        ("--seed", "-1", "from 0 to 4,294,967,295"),
    ],
)
def test_a_number_out_of_range_gets_the_range(run, name, flag, value, allowed, capsys):
    with pytest.raises(SystemExit):
        run(name, flag, value)
    assert f"{flag}: {value} is not {allowed}" in capsys.readouterr().err


# ---- The way out


@pytest.mark.parametrize("name", ROW_WRITERS)
def test_the_name_gives_the_format_and_no_cell_is_a_formula(run, name):
    TABLE.assign(note="=1+1").to_csv("in.csv", index=False)
    flags, column = (["--seed_words", "=1+1"], "text") if name == "generate" else ([], "note")
    for output in ("out.jsonl", "out.csv", "out.xlsx"):
        assert run(name, *flags, output=output) == ""
    first = json.loads(Path("out.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert first[column].startswith("=1+1")
    with Path("out.csv").open(encoding="utf-8", newline="") as table:
        assert next(csv.DictReader(table))[column] == f"'{first[column]}"
    header, cells, *_ = openpyxl.load_workbook("out.xlsx").active
    cell = cells[[title.value for title in header].index(column)]
    assert (cell.value, cell.data_type) == (first[column], "s")


@pytest.mark.parametrize("name", FILE_WRITERS)
def test_a_link_a_mode_a_pipe_and_a_dash_are_respected(run, name, folder, caplog):
    Path("private").write_text("old")
    Path("private").chmod(0o600)
    Path("link").symlink_to("private")
    run(name, output="link")
    written = Path("private").read_text(encoding="utf-8")
    assert Path("link").is_symlink() and written != "old"
    assert stat.S_IMODE(Path("private").stat().st_mode) == 0o600
    assert "link existed already, and was replaced" in caplog.text

    assert run(name, output="-") == written

    os.mkfifo("pipe")
    # With an end of our own open, the reader neither waits for a command that failed nor stops early.
    with ThreadPoolExecutor() as threads, os.fdopen(os.open("pipe", os.O_RDWR), "wb"):
        piped = threads.submit(Path("pipe").read_text, encoding="utf-8")
        run(name, output="pipe")
    assert piped.result() == written
    assert sorted(file.name for file in folder.iterdir()) == ["in.csv", "link", "pipe", "private"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("name", FILE_WRITERS)
def test_a_full_disk_is_named(run, name, monkeypatch):
    with pytest.raises(SystemExit, match="/dev/full: No space left"):
        run(name, output="/dev/full")
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", full)
        with pytest.raises(SystemExit, match="standard output: No space left"):
            main(arguments(name))


@pytest.mark.parametrize("name", FILE_WRITERS)
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupted_run_ends_quietly_and_leaves_the_old_file(
    run, name, number, status, folder, monkeypatch
):
    for owner, method in [(RowWriter, "write"), (Report, "to_html")]:
        monkeypatch.setattr(owner, method, lambda *_, **__: signal.raise_signal(number))
    Path("out.csv").write_text("old")
    with pytest.raises(SystemExit) as stop:
        run(name, output="out.csv")
    assert (stop.value.code, Path("out.csv").read_text()) == (status, "old")
    resumable = {"out.csv.partial", "out.csv.settings"} if name in ("generate", "rewrite") else set()
    assert {file.name for file in folder.iterdir()} == {"in.csv", "out.csv", *resumable}


class Screen(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("name", [*ROW_WRITERS, "stats", "analyze"])
def test_a_pipe_gets_utf8_and_a_terminal_no_control_codes(name, monkeypatch):
    text = "😂 \x1b[2J \x9b"
    TABLE.assign(author=text, text=[f"{own} {text}" for own in TEXTS]).to_csv("in.csv", index=False)
    flags = ["--seed_words", text] if name == "generate" else []
    line = (
        ["analyze", "--model", "hit-hinglish-sentiment", "--texts", text]
        if name == "analyze"
        else arguments(name)
    )
    printed = {}
    for buffer, encoding in [(io.BytesIO(), "cp1252"), (Screen(), "utf-8")]:
        with monkeypatch.context() as patch:
            patch.setattr("sys.stdout", stream := io.TextIOWrapper(buffer, encoding))
            main([*line, *flags])
        printed[stream.isatty()] = buffer.getvalue().decode("utf-8")
    assert "😂" in printed[False]
    assert "\\u001b" in printed[True] and not {"\x1b", "\x9b"} & {*printed[True]}


def test_a_message_has_no_control_codes(run):
    with pytest.raises(SystemExit, match=r"\\u001b\[2J\.csv: no such file"):
        run("stats", data="\x1b[2J.csv")


def test_help_imports_no_torch():
    script = (
        "import contextlib, sys; from paradox_hit.cli import COMMANDS, main\n"
        "for name in COMMANDS.keys() - {'train'}:\n"
        "    with contextlib.suppress(SystemExit): main([name, '--help'])\n"
        "print(sorted({'torch', 'datasets', 'pandas'} & sys.modules.keys()))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.count("usage: paradox-hit") == len(COMMANDS) - 1
    assert printed.endswith("[]\n")


@pytest.mark.parametrize("name", [*ROW_COMMANDS, *REPORT_COMMANDS])
def test_the_input_is_known_behind_a_folder_that_does_not_exist(run, name, folder, no_model):
    before = files_in(folder)
    with pytest.raises(SystemExit, match="is the input"):
        run(name, output="absent/../in.csv")
    assert files_in(folder) == before


@pytest.mark.parametrize("name", ROW_WRITERS)
def test_rows_never_take_the_place_of_a_persona(run, name, no_model):
    with pytest.raises(SystemExit, match="safetensors files are not written"):
        run(name, output="personas/asha.safetensors")


@pytest.mark.parametrize("name", ROW_COMMANDS)
def test_a_text_of_several_lines_is_printed_on_one(run, name):
    pandas.DataFrame({"text": ["\n".join(TEXTS), "\r\n".join(TEXTS)]}).to_csv("in.csv", index=False)
    assert len(run(name).splitlines()) == 2
