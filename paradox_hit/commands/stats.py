"""Describe how a corpus and each of its authors mix languages."""

import argparse
from pathlib import Path

from paradox_hit.commands.options import (
    SOURCE_HELP,
    add_columns_argument,
    add_device_argument,
    add_tagger_argument,
    load_tagger,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", help=SOURCE_HELP)
    add_columns_argument(parser)
    parser.add_argument("--clean", action="store_true", help="first clean the texts as training does")
    add_tagger_argument(parser)
    add_device_argument(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with every author")
    parser.add_argument("--html", metavar="FILE", help="also write a page with plots and samples")


def run(args: argparse.Namespace) -> None:
    from paradox_hit.corpora import Cleaner, read_authored_texts
    from paradox_hit.corpora.lines import source_name
    from paradox_hit.reports import corpus_report, emit

    cleaner = Cleaner() if args.clean else None
    corpus = read_authored_texts(args.data, cleaner=cleaner, columns=args.columns, needs_order=False)
    name = Path(source_name(args.data)).name or args.data
    emit(corpus_report(corpus, name=name, tagger=load_tagger(args), device=args.device), args.json, args.html)
