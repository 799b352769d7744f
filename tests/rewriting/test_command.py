"""What is particular to `paradox-hit rewrite`. The texts are model-written."""

import json
from pathlib import Path

import pytest

from paradox_hit.generation.rewriting import labels

TEXTS = [f"mera bhugtan {number} baar nahi hua" for number in range(5)] + ["woh yahan nahi hai"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("\n".join(TEXTS))


def rows_of(name):
    return list(map(json.loads, Path(name).read_text(encoding="utf-8").splitlines()))


def test_no_row_is_lost_unless_only_passed_is_given(command, caplog):
    command("rewrite", "in.txt", "--output", "all.jsonl")
    assert [(row["source"], row["passed"]) for row in rows_of("all.jsonl")] == [
        (text, text != TEXTS[-1]) for text in TEXTS
    ]
    assert "1 of 6 results failed the check (unmixed: 1)" in caplog.text
    assert len(command("rewrite", "in.txt", "--only_passed").splitlines()) == 5
    Path("in.txt").write_text(TEXTS[-1])
    with pytest.raises(SystemExit, match="--only_passed leaves nothing"):
        command("rewrite", "in.txt", "--only_passed", "--output", "none.jsonl")
    assert not list(Path().glob("none.jsonl*"))


def test_a_killed_run_goes_on_from_its_last_whole_row(command, monkeypatch):
    line = ["rewrite", "in.txt", "--num_texts", 2, "--line_buffered", "--output"]
    rewritten, rewrite_rows = [], labels.rewrite_rows

    def watched(rewriter, rows, **options):
        rewritten.extend(row.text for row in rows)
        if len(rewritten) == 5 and not Path("killed").exists():
            Path("killed").touch()
            raise KeyboardInterrupt
        return rewrite_rows(rewriter, rows, **options)

    monkeypatch.setattr(labels, "rewrite_rows", watched)
    with pytest.raises(SystemExit):
        command(*line, "out.jsonl")
    with pytest.raises(SystemExit, match="other settings"):
        command(*line, "out.jsonl", "--seed", 1)
    partial = Path("out.jsonl.partial")
    partial.write_bytes(partial.read_bytes()[:-9])
    saved = {file: file.read_bytes() for file in (partial, Path("out.jsonl.settings"))}

    # The fourth row was cut off. And once the second has changed, only the first can be used.
    for texts, first in [(TEXTS, 3), ([TEXTS[0], "meri rasid bhejo", *TEXTS[2:]], 1)]:
        Path("in.txt").write_text("\n".join(texts))
        for file, content in saved.items():
            file.write_bytes(content)
        rewritten.clear()
        command(*line, "out.jsonl")
        assert rewritten == texts[first:]
        command(*line, "whole.jsonl")
        assert rows_of("out.jsonl") == rows_of("whole.jsonl")
    assert not list(Path().glob("out.jsonl.*"))


def test_a_conll_file_keeps_its_tags(command):
    Path("in.conll").write_text("meri\tO\nshikayat\tB-thing\nbhejo\tO\n")
    row = json.loads(command("rewrite", "in.conll", "--json"))
    assert (row["tokens"], row["tags"]) == (["meri", "shikayat", "send", "karo"], ["O", "B-thing", "O", "O"])


def test_spans_that_pandas_wrote_into_a_table_are_moved(command):
    Path("in.csv").write_text("""text,entities\nshikayat kal bhejo,"[(9, 12, 'time')]"\n""")
    row = json.loads(command("rewrite", "in.csv", "--json"))
    assert (row["text"], row["entities"]) == ("complaint kal bhejo", [[10, 13, "time"]])


def test_a_model_that_cannot_copy_is_refused(command):
    with pytest.raises(SystemExit, match="hit-hinglish-lid is no translator"):
        command("rewrite", "in.txt", "--model", "hit-hinglish-lid")
