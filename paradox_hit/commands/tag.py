"""Stream a file or standard input through a HIT tagger. Each text gives one line, row or CoNLL block."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from paradox_hit.commands.options import (
    add_device_argument,
    add_input_arguments,
    add_output_arguments,
    open_output,
    read_batches,
)
from paradox_hit.errors import InputError

if TYPE_CHECKING:
    from modeling_hit.predictors import TaggedWord
    from paradox_hit.corpora import Row

_LINE_FORMATS: dict[str, Callable[[list["TaggedWord"]], str]] = {
    "inline": lambda words: " ".join(f"{word.word}/{word.label}" for word in words),
    "tags": lambda words: " ".join(word.label for word in words),
    "conll": lambda words: "".join(f"{word.word}\t{word.label}\n" for word in words),
}
_CONLL_SUFFIXES = (".conll", ".iob", ".bio")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--model", default="hit-hinglish-lid", help="a HIT tagger's folder or Hub id (default: %(default)s)"
    )
    add_device_argument(parser)
    parser.add_argument(
        "--format",
        choices=[*_LINE_FORMATS, "json"],
        help="json has offsets and scores (default: as the name of --output says, or inline: kya/hi)",
    )
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from paradox_hit.atomic import output_text
    from paradox_hit.corpora.writing import TABLE_SUFFIXES
    from paradox_hit.serving.loading import load_tagger

    if args.json and args.format not in (None, "json"):
        raise InputError(f"--json and --format {args.format} ask for two formats. Give one of them.")
    args.json = args.json or args.format == "json"
    suffix = Path(args.output or "").suffix.lower()
    batches, tagger = read_batches(args, "tag"), load_tagger(args.model, args.device)
    tagged = (pair for rows in batches for pair in zip(rows, tagger([row.text for row in rows]), strict=True))
    if args.format == "conll" and suffix == ".tsv":  # CoNLL is tab-separated too, and often has that name
        with output_text(args.output) as stream:
            stream.writelines(f"{_LINE_FORMATS['conll'](words)}\n" for _, words in tagged)
        return
    as_line = _LINE_FORMATS.get(args.format or ("conll" if suffix in _CONLL_SUFFIXES else "inline"))
    with open_output(args) as output:
        for row, words in tagged:
            if output.takes_lines and as_line:
                for line in as_line(words).split("\n"):  # CoNLL has several
                    output.write({}, line)
            else:
                output.write(
                    _as_table_row(row, words) if suffix in TABLE_SUFFIXES else _as_object(row, words)
                )


def _as_table_row(row: "Row", words: list["TaggedWord"]) -> dict[str, object]:
    """With the columns that training a tagger reads."""
    return row.with_results(tokens=" ".join(word.word for word in words), tags=_LINE_FORMATS["tags"](words))


def _as_object(row: "Row", words: list["TaggedWord"]) -> dict[str, object]:
    return row.with_results(words=[{**word._asdict(), "score": round(word.score, 4)} for word in words])
