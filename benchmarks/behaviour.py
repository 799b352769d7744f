"""Behaviour tests of the released HIT models, as in CheckList (Ribeiro et al. 2020).

python benchmarks/behaviour.py [NAME[=FOLDER] ...] [--models_dir FOLDER] [--split test] [--failures]

`behaviour_cases/NAME.txt` holds a model's cases. They are model-written, and no model is trained on them.

    {city} = Pune, Agra, ...      a slot; a line that has slots gives three cases
    ## Negation                   a kind of case, and a row of the table
    > Neutral/Positive            the right answers for the next lines; for a tagger, of their unmarked words
    kal [{city}|PLACE] jana hai   a line of cases; a tagger must give each marked word its label
    @upper Negation               the cases of an earlier kind in lower, upper or title case

A case passes if all its answers are right. A kind's lines go in turn to validation and to test, and so do a
slot's values, so the halves share neither. To keep it so, add lines at the end or remove them in pairs.
The kind "Former faults" is in both halves.
"""

import argparse
import re
import string
import sys
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import modeling_hit
from modeling_hit.errors import ModelInputError
from modeling_hit.released import released_checkpoint
from modeling_hit.words import can_have_language, word_spans

CASES = Path(__file__).with_name("behaviour_cases")
# What each model labels.
MODELS = {
    "hit-hinglish-sentiment": "texts",
    "hit-hinglish-abuse": "texts",
    "hit-hinglish-ner": "spans",
    "hit-hinglish-pos": "words",
    "hit-hinglish-lid": "words",
    "hit-indic-lid": "texts",
}
SPLITS = ("validation", "test")
UNSPLIT = "Former faults"
FILLINGS = 3
RECASINGS: dict[str, Callable[[str], str]] = {
    "@lower": str.lower,
    "@upper": str.upper,
    "@title": string.capwords,
}
SLOT = re.compile(r"\{[^{}]+\}")
MARK = re.compile(r"\[([^][|]+)\|([^][|]+)\]")


class Case(NamedTuple):
    text: str
    answers: list[list[str]]  # the right labels of the text, or of each word; none where any label will do


def make_case(line: str, label: str, unit: str) -> Case:
    unmarked = label.split("/") if label else []
    text, marks = MARK.sub(r"\1", line), []
    for mark in MARK.finditer(line):
        start = len(MARK.sub(r"\1", line[: mark.start()]))
        marks.append((start, start + len(mark[1]), mark[2]))
    if re.search(r"[][|{}]", text):
        raise ValueError(f"A mark or a slot is not closed in: {line}")

    def word_answers(start: int, end: int) -> list[str]:
        for first, last, mark in marks:
            if first <= start < last:
                prefix = "" if unit != "spans" else "B-" if start == first else "I-"
                return [prefix + own for own in mark.split("/")]
        return unmarked if can_have_language(text[start:end]) else []

    answers = [unmarked] if unit == "texts" else [word_answers(*span) for span in word_spans(text)]
    if not any(answers):
        raise ValueError(f"No right answer is given for: {line}")
    return Case(text, answers)


def fill(line: str, slots: dict[str, Iterator[str]]) -> list[str]:
    if unknown := set(SLOT.findall(line)) - set(slots):
        raise ValueError(f"The slot {min(unknown)} has no values in: {line}")
    count = FILLINGS if SLOT.search(line) else 1
    return [SLOT.sub(lambda slot: next(slots[slot[0]]), line) for _ in range(count)]


def read_cases(name: str, split: str) -> dict[str, list[Case]]:
    """One half of a model's cases, by kind."""
    half = SPLITS.index(split)
    kinds: dict[str, list[Case]] = {}
    slots: dict[str, Iterator[str]] = {}
    kind, label, position = "", "", 0
    for line in (CASES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        head, _, rest = line.partition(" ")
        if head in ("", "#"):
            continue
        if head == "##":
            kind, label, position = rest, "", 0
            kinds[kind] = []
        elif head == ">":
            label = rest
        elif head in RECASINGS:
            kinds[kind] += [case._replace(text=RECASINGS[head](case.text)) for case in kinds[rest]]
        elif rest.startswith("= "):
            slots[head] = cycle(rest.removeprefix("= ").split(", ")[half::2])
        else:
            if kind == UNSPLIT or position % 2 == half:
                kinds[kind] += [make_case(own, label, MODELS[name]) for own in fill(line, slots)]
            position += 1
    return kinds


def find_failures(name: str, folder: str, kinds: dict[str, list[Case]]) -> dict[str, list[str]]:
    """For each kind, a line on each case that the model in `folder` fails."""
    is_classifier = MODELS[name] == "texts"
    model = (modeling_hit.TextClassifier if is_classifier else modeling_hit.WordTagger).from_pretrained(
        folder
    )
    needed = {label for cases in kinds.values() for case in cases for own in case.answers for label in own}
    if lacking := needed - set(model.settings.labels):
        raise ModelInputError(f"{folder} lacks labels of {name}: {', '.join(sorted(lacking))}.")
    failures: dict[str, list[str]] = {kind: [] for kind in kinds}
    for kind, cases in kinds.items():
        for case, result in zip(cases, model([case.text for case in cases]), strict=True):
            given = [("it", result.label)] if is_classifier else [(own.word, own.label) for own in result]
            errors = [
                f"{what} is {label}, not {' or '.join(right)}"
                for (what, label), right in zip(given, case.answers, strict=True)
                if right and label not in right
            ]
            if errors:
                failures[kind].append(f"`{case.text}`: {'; '.join(errors)}")
    return failures


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="NAME[=FOLDER]", help="default: all six")
    parser.add_argument("--models_dir", type=Path, help="holds a folder for each NAME (default: the shipped)")
    parser.add_argument("--split", choices=SPLITS, default="validation")
    parser.add_argument("--failures", action="store_true", help="list the failed cases below the table")
    args = parser.parse_args(argv)

    folders = {}
    for name, _, folder in (model.partition("=") for model in args.models or MODELS):
        if name not in MODELS:
            parser.error(f"{name} has no cases. Choose from {', '.join(MODELS)}.")
        folder = folder or (str(args.models_dir / name) if args.models_dir else released_checkpoint(name))
        if Path(folder, "config.json").is_file():
            folders[name] = folder
        else:
            print(f"Skipped {name}: there is no model in {folder}.", file=sys.stderr)
    if not folders:
        parser.error("There is no model to score.")

    table, listed = ["| Model | Kind | Cases | Pass rate |", "|---|---|---|---|"], []
    for name, folder in folders.items():
        kinds = read_cases(name, args.split)
        try:
            failures = find_failures(name, folder, kinds)
        except ModelInputError as error:
            parser.error(str(error))
        counts = {kind: (len(kinds[kind]), len(failures[kind])) for kind in kinds}
        counts["All"] = sum(map(len, kinds.values())), sum(map(len, failures.values()))
        table += [
            f"| `{name}` | {kind} | {n} | {1 - failed / n:.2f} |" for kind, (n, failed) in counts.items()
        ]
        listed += [f"- {name}, {kind}: {line}" for kind, lines in failures.items() for line in lines]
    print(*table, *(["", *listed] if args.failures else []), sep="\n")


if __name__ == "__main__":
    main()
