"""Show what a HIT checkpoint confuses, how its vectors lie, and what its predictions attend to."""

import argparse

from paradox_hit.commands.options import add_columns_argument, add_device_argument, seed
from paradox_hit.errors import InputError
from paradox_hit.notices import ZERO_SHOT_NOTICE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a HIT checkpoint's name, folder or Hub id")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--data", help="labelled or tagged texts: a file or a named set")
    what.add_argument("--texts", nargs="+", metavar="TEXT", help="show only the attention, for these texts")
    parser.add_argument(
        "--labels",
        nargs="+",
        default=[],
        help=f"with --texts, a zero-shot model's choices. {ZERO_SHOT_NOTICE}",
    )
    parser.add_argument(
        "--split",
        choices=["train", "validation", "test", "all"],
        default="validation",
        help="(default: %(default)s)",
    )
    add_columns_argument(parser)
    add_device_argument(parser)
    parser.add_argument("--seed", type=seed, default=0, help="chooses the samples (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--html", metavar="FILE", help="also write a page with the plots and the attention")


def run(args: argparse.Namespace) -> None:
    if args.labels and not args.texts:
        raise InputError("--labels goes with --texts. With --data, the labels are the data's own.")

    from paradox_hit.ranks import choose_device
    from paradox_hit.reports import emit
    from paradox_hit.reports.analysis import analyze_hit, explain_hit

    device = choose_device(args.device)
    if args.texts:
        report = explain_hit(args.model, args.texts, args.labels, device=device)
    else:
        report = analyze_hit(args.model, args.data, args.split, args.columns, args.seed, device=device)
    emit(report, args.json, args.html)
