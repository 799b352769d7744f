"""How near `rewrite` comes to the share that is asked for, how often it keeps the meaning, and the check.

python benchmarks/rewriting_quality.py share
python benchmarks/rewriting_quality.py sheet TEXTS SHEET.csv [--language_share S] [--script S]
python benchmarks/rewriting_quality.py ratings SHEET.csv ...

A rater fills the sheet's last two columns with 1 or 0. The check's verdicts lie in a file beside the sheet,
so that they do not sway the rater.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from scipy.stats import binomtest

from paradox_hit.corpora import stream_rows, write_rows
from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.named.readers import tabbed_lines
from paradox_hit.errors import InputError, exit_on_bad_input
from paradox_hit.generation.rewriting import Rewriter
from paradox_hit.languages.scripts import is_devanagari, romanize, shipped_transliterator

CHAT = "babangain/en_hi_chat_qna_translation/data/wmt20_csv/{}.csv"
SHARES = (0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
FEWEST_WORDS = 5
RATINGS = ("meaning_kept", "really_mixed")


def hindi_shares(texts: list[str]) -> list[float]:
    tags = [[word.label for word in words] for words in shipped_transliterator().tagger(texts)]
    return [own.count("hi") / max(own.count("hi") + own.count("en"), 1) for own in tags]


def share(split: str) -> None:
    """On the Hindi side of a customer-service chat. The peer leaves each sentence as it is."""
    rows = tabbed_lines(fetch(CHAT.format(split)), hindi=-1)
    hindi = sorted(
        {row["hindi"] for row in rows if sum(map(is_devanagari, row["hindi"].split())) >= FEWEST_WORDS}
    )
    rewriter = Rewriter.from_pretrained()
    for script, texts in {"devanagari": hindi, "roman": romanize(hindi)}.items():
        errors: dict[str, dict[float, float]] = {"rewrite": {}, "unchanged": {}}
        for asked in SHARES:
            results = [found.text for found in rewriter(texts, language_share=asked)]
            for system, written in {"rewrite": results, "unchanged": texts}.items():
                errors[system][asked] = round(mean(abs(own - asked) for own in hindi_shares(written)), 3)
        for system, own in errors.items():
            row = {
                "script": script,
                "texts": len(texts),
                "system": system,
                "mean": round(mean(own.values()), 3),
            }
            print(json.dumps(row | {"by_share": own}), flush=True)


def verdicts_file(sheet: Path) -> Path:
    return sheet.with_suffix(".verdicts.jsonl")


def sheet(texts: str, sheet: Path, language_share: float | None, script: str | None) -> None:
    if sheet.exists():
        raise InputError(f"{sheet} exists, and may hold ratings. Give another name.")
    sources = [row.text for row in stream_rows(texts) if row.text]
    results = Rewriter.from_pretrained()(sources, language_share=language_share, script=script)
    write_rows(({"source": own.source, "text": own.text, **dict.fromkeys(RATINGS)} for own in results), sheet)
    verdicts = ({"text": own.text, "passed": own.passed, "score": own.score} for own in results)
    write_rows(verdicts, verdicts_file(sheet))


def rate(marks: list[bool]) -> dict[str, object]:
    """With its 95% Wilson interval."""
    interval = binomtest(sum(marks), len(marks)).proportion_ci(method="wilson") if marks else ()
    return {"count": sum(marks), "of": len(marks), "interval": [round(end, 2) for end in interval]}


def ratings(sheets: list[Path]) -> None:
    for path in sheets:
        passed = {row.text: row.cells["passed"] for row in stream_rows(verdicts_file(path))}
        rated = []
        for row in stream_rows(path):
            marks = [str(row.cells.get(name)) for name in RATINGS]
            if row.text not in passed or not {*marks} <= {"0", "1"}:
                raise InputError(f"{row.place}: leave the text as it is, and give each rating as 1 or 0.")
            rated.append((marks[0] == "1", marks == ["1", "1"], passed[row.text]))
        figures = {
            "meaning_kept": [kept for kept, _, _ in rated],
            "kept_and_mixed": [good for _, good, _ in rated],
            "good_among_passed": [good for _, good, passes in rated if passes],
            "passed_among_good": [passes for _, good, passes in rated if good],
            "check_is_right": [good == passes for _, good, passes in rated],
        }
        print(json.dumps({"sheet": path.stem, **{name: rate(marks) for name, marks in figures.items()}}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (share, sheet, ratings)}
    for run, own in parsers.items():
        own.set_defaults(run=run)
    parsers[share].add_argument("--split", choices=["valid", "test"], default="test")
    parsers[sheet].add_argument("texts")
    parsers[sheet].add_argument("sheet", type=Path)
    parsers[sheet].add_argument("--language_share", type=float)
    parsers[sheet].add_argument("--script", choices=["roman", "devanagari"])
    parsers[ratings].add_argument("sheets", type=Path, nargs="+")
    arguments = vars(parser.parse_args())
    with exit_on_bad_input():
        arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
