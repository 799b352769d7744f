"""Stream a file or standard input through a HIT tagger. Each text gives one line, row or CoNLL block."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from modeling_hit.released import SHIPPED_NAME_TAGGER, SHIPPED_POS_TAGGER, SHIPPED_TAGGER
from paradox_hit.commands.options import (
    add_device_argument,
    add_input_arguments,
    add_output_arguments,
    open_output,
    read_batches,
)
from paradox_hit.errors import InputError

if TYPE_CHECKING:
    from modeling_hit.predictors import Entity, TaggedWord

_LINE_FORMATS: dict[str, Callable[[list["TaggedWord"]], str]] = {
    "inline": lambda words: " ".join(f"{word.word}/{word.label}" for word in words),
    "tags": lambda words: " ".join(word.label for word in words),
    "conll": lambda words: "".join(f"{word.word}\t{word.label}\n" for word in words),
}
_CONLL_SUFFIXES = (".conll", ".iob", ".bio")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--model",
        default=SHIPPED_TAGGER,
        help=f"%(default)s for languages, which is the default, {SHIPPED_NAME_TAGGER} for names, "
        f"{SHIPPED_POS_TAGGER} for parts of speech, or any HIT tagger's folder or Hub id",
    )
    add_device_argument(parser)
    parser.add_argument(
        "--format",
        choices=[*_LINE_FORMATS, "json"],
        help="json has offsets, scores and whole names (default: as --output is named, or inline: kya/hi)",
    )
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from modeling_hit.predictors import SPAN_TAG, entities
    from paradox_hit.atomic import output_text
    from paradox_hit.corpora.writing import TABLE_SUFFIXES
    from paradox_hit.languages.language_check import with_language_check
    from paradox_hit.serving.loading import load_tagger

    if args.json and args.format not in (None, "json"):
        raise InputError(f"--json and --format {args.format} ask for two formats. Give one of them.")
    args.json = args.json or args.format == "json"
    suffix = Path(args.output or "").suffix.lower()
    batches, tagger = read_batches(args, "tag"), load_tagger(args.model, args.device)
    batches = with_language_check(batches, args.model)
    tagged = (pair for rows in batches for pair in zip(rows, tagger([row.text for row in rows]), strict=True))
    if args.format == "conll" and suffix == ".tsv":  # CoNLL is tab-separated too, and often has that name
        with output_text(args.output) as stream:
            stream.writelines(f"{_LINE_FORMATS['conll'](words)}\n" for _, words in tagged)
        return
    as_line = _LINE_FORMATS.get(args.format or ("conll" if suffix in _CONLL_SUFFIXES else "inline"))
    marks_spans = any(map(SPAN_TAG.match, tagger.settings.labels))
    with open_output(args) as output:
        for row, words in tagged:
            if output.takes_lines and as_line:
                for line in as_line(words).split("\n"):  # CoNLL has several
                    output.write({}, line)
            else:
                results = _as_columns(words) if suffix in TABLE_SUFFIXES else {"words": _as_objects(words)}
                if marks_spans:
                    results["entities"] = _as_objects(entities(row.text, words))
                output.write(row.with_results(**results))


def _as_columns(words: list["TaggedWord"]) -> dict[str, object]:
    """Those that training a tagger reads."""
    return {"tokens": " ".join(word.word for word in words), "tags": _LINE_FORMATS["tags"](words)}


def _as_objects(spans: Iterable["TaggedWord | Entity"]) -> list[dict[str, object]]:
    return [{**span._asdict(), "score": round(span.score, 4)} for span in spans]
