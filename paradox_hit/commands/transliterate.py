"""Write the Hindi of each text in Devanagari or in Roman script. Everything else stays as typed."""

import argparse
import random
from collections.abc import Callable
from typing import TYPE_CHECKING

from paradox_hit.commands.options import (
    add_device_argument,
    add_input_arguments,
    add_output_arguments,
    open_output,
    read_batches,
    seed,
)
from paradox_hit.errors import InputError

if TYPE_CHECKING:
    from modeling_hit import Conversion, Transliterator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", required=True, choices=["devanagari", "roman"], help="the script to write")
    parser.add_argument(
        "--english", action="store_true", help="to Devanagari: convert English words, names and acronyms too"
    )
    parser.add_argument(
        "--sample", action="store_true", help="to Roman: draw each spelling by how often it is typed"
    )
    parser.add_argument(
        "--seed", type=seed, default=0, help="the random seed of --sample (default: %(default)s)"
    )
    add_conversion_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.to == "devanagari":
        if args.sample:
            raise InputError("--sample draws Roman spellings, so it needs --to roman.")
        convert_rows(args, "transliterate", lambda model, texts: model.to_devanagari(texts, args.english))
    else:
        if args.english:
            raise InputError("--english writes English words in Devanagari, so it needs --to devanagari.")
        rng = random.Random(args.seed) if args.sample else None
        convert_rows(args, "transliterate", lambda model, texts: model.to_roman(texts, rng))


def add_conversion_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags of `convert_rows`, which `normalize` shares."""
    add_input_arguments(parser)
    parser.add_argument(
        "--model", help="a transliteration model's folder or Hub id (default: the released one)"
    )
    parser.add_argument(
        "--offsets",
        action="store_true",
        help="add `words`: each word's place in the result and in the source",
    )
    add_device_argument(parser)
    add_output_arguments(parser)


def convert_rows(
    args: argparse.Namespace, verb: str, convert: Callable[["Transliterator", list[str]], list["Conversion"]]
) -> None:
    from modeling_hit import Transliterator
    from paradox_hit.checkpoints import model_type_of
    from paradox_hit.ranks import choose_device

    batches = read_batches(args, verb)
    if args.model:
        model_type_of(args.model)  # so that a mistyped name is not looked for on the Hub
    model = Transliterator.from_pretrained(args.model, str(choose_device(args.device)))
    with open_output(args) as output:
        for rows in batches:
            for row, found in zip(rows, convert(model, [row.text for row in rows]), strict=True):
                offsets = {"words": [word._asdict() for word in found.words]} if args.offsets else {}
                results = row.with_results(text=found.text, source=row.text, **offsets)
                output.write(results, line=None if args.offsets else found.text)
