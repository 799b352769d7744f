"""Score a PARADOX or HIT checkpoint, or a file of another generator's outputs."""

import argparse
import json
from pathlib import Path
from typing import Any

from paradox_hit.commands.options import (
    add_columns_argument,
    add_decoding_arguments,
    add_tagger_argument,
    decoding_options,
    load_tagger,
)
from paradox_hit.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--model", default="paradox-hinglish", help="a folder or Hub id (default: %(default)s)")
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
        "--history_size", type=int, default=1, help="earlier texts to give (default: %(default)s)"
    )
    add_tagger_argument(parser)
    add_decoding_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--html", metavar="FILE", help="for generated text, also write a page with plots and samples"
    )


def run(args: argparse.Namespace) -> None:
    if not (args.data or args.outputs):
        raise InputError("Give --data, such as persona-twitter, or --outputs with a column of references.")

    from paradox_hit.checkpoints import model_type_of

    if not (args.prompts or args.outputs) and model_type_of(args.model) == "hit":
        _evaluate_hit(args)
    elif args.split == "all":
        raise InputError("A generator is scored on held-out texts. Give --split validation or test.")
    elif args.prompts:
        _print_prompts(args)
    else:
        _evaluate_generator(args)


def _corpus(args: argparse.Namespace, cleaner: Any = None) -> Any:
    from paradox_hit.corpora import Cleaner
    from paradox_hit.generation.corpus import load_corpus

    columns = {
        name: column for name, column in (args.columns or {}).items() if name in ("author", "text", "time")
    }
    return load_corpus(
        args.data, cleaner or Cleaner(), columns if args.outputs else args.columns, args.history_size
    )


def _print_prompts(args: argparse.Namespace) -> None:
    from paradox_hit.generation.evaluation import held_out_rows

    for row in held_out_rows(_corpus(args), args.split).to_list():
        prompt = {
            "author": row["author"],
            "history": row["history"][::-1],
            "seed_word": row["text"].split()[0],
        }
        print(json.dumps({**prompt, "reference": row["text"]}, ensure_ascii=False))


def _evaluate_generator(args: argparse.Namespace) -> None:
    from paradox_hit.generation.evaluation import evaluate_checkpoint, evaluate_outputs
    from paradox_hit.generation.loading import load_writer
    from paradox_hit.reports import emit

    tagger = load_tagger(args)
    if args.outputs:
        of_corpus = ("author", "text", "time") if args.data else ()
        columns = {name: column for name, column in (args.columns or {}).items() if name not in of_corpus}
        report = evaluate_outputs(
            args.outputs, _corpus(args) if args.data else None, args.split, columns, tagger, args.seed
        )
    else:
        writer = load_writer(args.model)
        corpus, name = _corpus(args, writer.clean), Path(args.model).resolve().name
        report = evaluate_checkpoint(
            writer, corpus, args.split, name, tagger, args.seed, **decoding_options(args)
        )
    emit(report, args.json, args.html)


def _evaluate_hit(args: argparse.Namespace) -> None:
    from paradox_hit.tasks.hit import evaluate_hit

    if args.html:
        raise InputError("--html is for generated text. A HIT checkpoint's scores are printed.")
    scores = evaluate_hit(args.model, args.data, args.split, args.columns)
    lines = (
        f"{name:24} {value:.4f}" if isinstance(value, float) else f"{name:24} {value}"
        for name, value in scores.items()
    )
    print(json.dumps(scores, indent=2) if args.json else "\n".join(lines))
