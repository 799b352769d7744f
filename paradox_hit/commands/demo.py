"""Serve a page that writes, rewrites and understands code-mixed text."""

import argparse
from importlib.util import find_spec

from paradox_hit.commands.options import (
    add_device_argument,
    add_generator_arguments,
    add_tagger_argument,
    in_range,
    load_tagger,
)
from paradox_hit.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_generator_arguments(parser)
    add_tagger_argument(parser)
    add_device_argument(parser)
    parser.add_argument("--pos_model", default="hit-hinglish-pos", help="(default: %(default)s)")
    parser.add_argument("--sentiment_model", default="hit-hinglish-sentiment", help="(default: %(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="the page has no login (default: %(default)s)")
    parser.add_argument(
        "--port", type=in_range(int, 1, 65535), help="by default, the first free one from 7860"
    )


def run(args: argparse.Namespace) -> None:
    if not find_spec("gradio"):
        raise InputError("The demo needs Gradio. Install it: pip install 'gradio>=6.34'")

    from paradox_hit.demo.actions import Demo
    from paradox_hit.demo.server import serve

    demo = Demo.load(
        args.model, args.personas_dir, load_tagger(args), args.pos_model, args.sentiment_model, args.device
    )
    serve(demo, args.host, args.port)
