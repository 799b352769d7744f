"""Flags that several commands share."""

import argparse
from typing import Any


def _renaming(text: str) -> tuple[str, str]:
    name, equals, column = text.partition("=")
    if not (name and equals and column):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=COLUMN, as in text=Tweet")
    return name, column


class _StoreDict(argparse.Action):
    def __call__(
        self, parser: object, namespace: argparse.Namespace, values: Any, flag: object = None
    ) -> None:
        setattr(namespace, self.dest, dict(values))


def add_columns_argument(parser: argparse.ArgumentParser) -> None:
    """`args.columns` becomes a dict, or None."""
    parser.add_argument(
        "--columns",
        nargs="+",
        type=_renaming,
        action=_StoreDict,
        metavar="NAME=COLUMN",
        help="the file's own names for its columns, as in text=Tweet author=User",
    )
