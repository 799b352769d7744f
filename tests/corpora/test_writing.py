"""What is written reads back the same, and no spreadsheet would run it."""

import csv
import json
import random
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from paradox_hit.corpora import stream_rows, write_rows
from paradox_hit.errors import InputError

FORMULAS = ["=1+1", "+cmd", "-2+3", "@asha kya hua", "\t=1", "'=1"]
PIECES = [
    *FORMULAS,
    "kal",
    "हाँ",
    "😂",
    '"',
    ",",
    ";",
    "\t",
    "\n",
    " ",
    "\x1b[31m",
    "_x000D_",
    "#N/A",
    "007",
    "'",
]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".tsv", ".xlsx"])
@pytest.mark.parametrize("seed", range(3))
def test_any_text_reads_back_the_same(tmp_path, suffix, seed):
    rng = random.Random(seed)
    rows = [
        {
            "text": f"{''.join(rng.choices(PIECES, k=3))}.".strip(),
            "note": "".join(rng.choices(PIECES, k=2)) + ".",
        }
        for _ in range(100)
    ]
    write_rows(rows, tmp_path / f"a{suffix}")
    assert [row.with_results() for row in stream_rows(tmp_path / f"a{suffix}")] == rows


def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers(tmp_path):
    write_rows([{"=name": text} for text in [*FORMULAS, "-1", -2.5]], tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        assert [cell for [cell] in csv.reader(file)] == [
            *(f"'{text}" for text in ["=name", *FORMULAS]),
            "-1",
            "-2.5",
        ]


def test_xlsx_cells_are_text_and_a_long_id_keeps_its_digits(tmp_path):
    write_rows([{"=name": "=1+1", "id": 1234567890123456789, "label": 2}], tmp_path / "a.xlsx")
    cells = [
        (cell.value, cell.data_type)
        for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active
        for cell in row
    ]
    assert cells == [
        *((text, "s") for text in ("=name", "id", "label", "=1+1", "1234567890123456789")),
        (2, "n"),
    ]


def test_a_text_that_xlsx_would_cut_is_refused(tmp_path):
    with pytest.raises(InputError, match="'text' of row 1 is longer than the 32,767"):
        write_rows([{"text": "a" * 32_768}], tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_table_has_the_columns_of_all_rows(tmp_path):
    write_rows([{"text": "ek"}, {"text": "do", "tags": ["hi"]}], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == 'text,tags\nek,\ndo,"[""hi""]"\n'


def test_typed_cells_become_valid_json(tmp_path):
    write_rows([{"day": date(2024, 1, 2), "scores": [float("nan"), Decimal("0.50")]}], tmp_path / "a.jsonl")
    assert json.loads((tmp_path / "a.jsonl").read_text()) == {"day": "2024-01-02", "scores": [None, 0.5]}


def test_a_result_never_replaces_another_column(write):
    [row] = stream_rows(
        write("a.csv", "id,Tweet,text,source,votes\n1,kal,x,web,3\n"), {"text": "Tweet", "votes": ""}
    )
    assert row.with_results(text="कल", source=row.text) == {
        "id": "1",
        "text": "कल",
        "input_text": "x",
        "input_source": "web",
        "source": "kal",
    }
