"""Score a PARADOX or HIT checkpoint, or a file of another generator's outputs."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from paradox_hit.commands.options import (
    add_columns_argument,
    add_decoding_arguments,
    add_device_argument,
    add_tagger_argument,
    decoding_options,
    in_range,
    load_tagger,
)
from paradox_hit.errors import InputError

if TYPE_CHECKING:
    from datasets import DatasetDict

    from paradox_hit.corpora import Cleaner

_CORPUS_COLUMNS = ("author", "text", "time", "date")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--model", help="a name, a folder or a Hub id (default: the released generator)")
    what.add_argument(
        "--outputs",
        metavar="FILE",
        help="another system's texts: prediction, and optionally seeded_prediction, reference and author",
    )
    what.add_argument(
        "--prompts", action="store_true", help="print the split as JSON Lines, for another system"
    )
    parser.add_argument("--data", help="the corpus or task data: a file or a named set")
    parser.add_argument(
        "--split",
        choices=["validation", "test", "all"],
        default="test",
        help="all scores HIT on a whole file",
    )
    add_columns_argument(parser)
    parser.add_argument(
        "--history_size",
        type=in_range(int, 0, 1000),
        default=1,
        help="earlier texts to give (default: %(default)s)",
    )
    add_tagger_argument(parser)
    add_device_argument(parser, default=None)
    add_decoding_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--html", metavar="FILE", help="for generated text, also write a page with plots and samples"
    )


def run(args: argparse.Namespace) -> None:
    if not (args.data or args.outputs):
        raise InputError("Give --data, such as persona-twitter, or --outputs with a column of references.")

    from paradox_hit.checkpoints import model_type_of

    if args.model and model_type_of(args.model) == "hit":
        _evaluate_hit(args)
    elif args.split == "all":
        raise InputError("A generator is scored on held-out texts. Give --split validation or test.")
    elif args.prompts:
        _print_prompts(args)
    else:
        _evaluate_generator(args)


def _corpus(args: argparse.Namespace, cleaner: "Cleaner | None" = None) -> "DatasetDict":
    from paradox_hit.corpora import Cleaner
    from paradox_hit.generation import load_corpus

    columns = args.columns or {}
    if args.outputs:  # --columns then speaks of two files
        columns = {name: column for name, column in columns.items() if name in _CORPUS_COLUMNS}
    return load_corpus(args.data, cleaner or Cleaner(), columns, args.history_size)


def _print_prompts(args: argparse.Namespace) -> None:
    from paradox_hit.corpora import write_rows
    from paradox_hit.reports.generator_scores import held_out_rows

    prompts = (
        {
            "author": row["author"],
            "history": row["history"][::-1],
            "seed_word": row["text"].split()[0],
            "reference": row["text"],
        }
        for row in held_out_rows(_corpus(args), args.split).to_list()
    )
    write_rows(prompts, "-")


def _evaluate_generator(args: argparse.Namespace) -> None:
    from paradox_hit.generation import default_generator, load_generator
    from paradox_hit.generation.loading import check_tagger, cleaner_of
    from paradox_hit.ranks import choose_device
    from paradox_hit.reports import emit
    from paradox_hit.reports.generator_scores import evaluate_checkpoint, evaluate_outputs

    tagger = load_tagger(args)
    if args.outputs:
        of_corpus = _CORPUS_COLUMNS if args.data else ()
        columns = {name: column for name, column in (args.columns or {}).items() if name not in of_corpus}
        corpus, device = _corpus(args) if args.data else None, args.device or "cpu"
        report = evaluate_outputs(args.outputs, corpus, args.split, columns, tagger, args.seed, device)
    else:
        model = args.model or default_generator()
        generator = load_generator(model, device=choose_device(args.device))
        check_tagger(tagger, generator.model.config)
        corpus, name = _corpus(args, cleaner_of(generator.model.config)), Path(model).resolve().name
        report = evaluate_checkpoint(
            generator, corpus, args.split, name, tagger, args.seed, **decoding_options(args)
        )
    emit(report, args.json, args.html)


def _evaluate_hit(args: argparse.Namespace) -> None:
    from paradox_hit.ranks import choose_device
    from paradox_hit.tasks.hit import evaluate_hit

    if args.html:
        raise InputError("--html is for generated text. A HIT checkpoint's scores are printed.")
    scores = evaluate_hit(args.model, args.data, args.split, args.columns, choose_device(args.device))
    lines = (f"{name:24} {_as_text(value)}" for name, value in scores.items())
    print(json.dumps(scores, indent=2) if args.json else "\n".join(lines))


def _as_text(value: object) -> str:
    if isinstance(value, list):  # the labels that a macro F1 is averaged over
        return ", ".join(value)
    return f"{value:.4f}" if isinstance(value, float) else str(value)
