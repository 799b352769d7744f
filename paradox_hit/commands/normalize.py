"""Give each word of each text one Roman spelling: nhi, nahin and nai become nahi, and plz becomes please."""

import argparse

from paradox_hit.commands.transliterate import add_conversion_arguments, convert_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_conversion_arguments(parser)


def run(args: argparse.Namespace) -> None:
    convert_rows(args, "normalize", lambda model, texts: model.normalize(texts))
