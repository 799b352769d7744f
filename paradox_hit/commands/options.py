"""Flags that several commands share."""

import argparse
from collections.abc import Iterable
from typing import Any

from paradox_hit.errors import InputError


def parse_columns(settings: Iterable[str]) -> dict[str, str]:
    columns = {}
    for setting in settings:
        name, _, column = setting.partition("=")
        if not (name and column):
            raise InputError(f"--columns takes NAME=COLUMN, as in text=Tweet, not {setting!r}.")
        columns[name] = column
    return columns


class _StoreColumns(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, flag: Any = None) -> None:
        setattr(namespace, self.dest, parse_columns(values))


def add_columns_argument(parser: argparse.ArgumentParser) -> None:
    """`args.columns` becomes a dict, or None."""
    parser.add_argument(
        "--columns",
        nargs="+",
        action=_StoreColumns,
        metavar="NAME=COLUMN",
        help="the file's own names for its columns, as in text=Tweet author=User",
    )
