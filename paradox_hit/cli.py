"""The `paradox-hit` command. Only the chosen subcommand is imported, so that help is quick."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from paradox_hit.commands.outputs import check_outputs, standard_output
from paradox_hit.errors import exit_on_bad_input

COMMANDS = {
    "generate": "write texts the way an author would",
    "rewrite": "write English, Hindi or Hinglish texts as Hinglish, and keep their meaning",
    "persona": "list the personas, learn a new author from a few texts, or blend authors",
    "train": "train PARADOX or HIT",
    "evaluate": "score a checkpoint, or another system's outputs",
    "analyze": "show what a HIT model confuses and attends to",
    "tag": "tag each word with its language or its part of speech, or find names",
    "classify": "label each text with its sentiment or its language, or as abusive",
    "transliterate": "write the Hindi words of texts in Devanagari or in Roman script",
    "normalize": "give words their usual spelling",
    "stats": "describe how a corpus and its authors mix languages",
    "filter": "keep the texts that have a Hindi verb",
    "demo": "serve a page that writes, rewrites and understands text",
    "export": "write a model for ONNX Runtime, or a model, a metric or the demo for the Hub",
}


def main(argv: Sequence[str] | None = None) -> None:
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="paradox-hit", description="Write, tag and score code-mixed text.")
    parser.add_argument("--version", action="version", version=version("paradox-hit"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=job, description=job) for name, job in COMMANDS.items()}
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # keeps "Loading weights" out of logs
    with exit_on_bad_input(), standard_output():
        if argv and argv[0] in parsers:
            command = import_module(f"paradox_hit.commands.{argv[0]}")
            if hasattr(command, "main"):  # its flags depend on one another, so it parses them itself
                return command.main(argv[1:])
            command.add_arguments(parsers[argv[0]])
        args = parser.parse_args(argv)
        check_outputs(args)
        command.run(args)
