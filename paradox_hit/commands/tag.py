"""Stream a file or standard input through a HIT tagger. Each text gives one line, or one CoNLL block."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any, TextIO

from paradox_hit.atomic import atomic_file
from paradox_hit.commands.options import add_columns_argument
from paradox_hit.errors import InputError


def _as_json(text: str, words: list[Any]) -> str:
    entries = [{**word._asdict(), "score": round(word.score, 4)} for word in words]
    return json.dumps({"text": text, "words": entries}, ensure_ascii=False)


_FORMATS: dict[str, Callable[[str, list[Any]], str]] = {
    "inline": lambda _, words: " ".join(f"{word.word}/{word.label}" for word in words),
    "tags": lambda _, words: " ".join(word.label for word in words),
    "conll": lambda _, words: "".join(f"{word.word}\t{word.label}\n" for word in words),
    "json": _as_json,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        help="a text on each line, or a table of texts (default: standard input)",
    )
    add_columns_argument(parser)
    parser.add_argument(
        "--model", default="hit-hinglish-lid", help="a HIT tagger's folder or Hub id (default: %(default)s)"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--format", choices=_FORMATS, default="inline", help="(default: inline, as in kya/hi)")
    form.add_argument(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="JSON Lines, with offsets and scores",
    )
    parser.add_argument("--output", metavar="FILE", help="write here, and not to standard output")
    parser.add_argument(
        "--line_buffered", action="store_true", help="answer each line before reading the next; much slower"
    )
    parser.add_argument("--device", default="cpu", help="such as cuda (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    from tqdm.auto import tqdm

    if args.output and Path(args.output).is_dir():
        raise InputError(f"{args.output} is a folder. Give --output a file's name.")
    texts, copies = tee(_texts(args.file, args.columns))
    tagger = _load_tagger(args.model, args.device)
    one_by_one = args.line_buffered or (args.file == "-" and sys.stdin.isatty())
    results = zip(copies, map(tagger, texts) if one_by_one else tagger.stream(texts), strict=True)
    hidden = one_by_one or (not args.output and sys.stdout.isatty())
    with tqdm(results, desc="tagging", unit=" texts", delay=2, disable=hidden or None) as progress:
        if args.output:
            with atomic_file(args.output) as scratch, scratch.open("w", encoding="utf-8") as stream:
                _write(progress, stream, args, flush=False)
        else:
            _write(progress, sys.stdout, args, flush=one_by_one)


def _texts(file: str, columns: dict[str, str] | None) -> Iterator[str]:
    """Plain text is read line by line, however long it is. Tables go through the reader of corpora."""
    from paradox_hit.corpora import read_table, stream_lines
    from paradox_hit.corpora.sources import READERS

    if file == "-" and columns:
        raise InputError("--columns needs a file. Standard input is read as one text on each line.")
    if columns or Path(file).suffix.lower() in READERS.keys() - {".txt"}:
        return (row["text"] for row in read_table(file, ["text"], columns=columns, keep_empty=True))
    return stream_lines(file)


def _load_tagger(checkpoint: str, device: str) -> Any:
    from modeling_hit import HitForTokenClassification, WordTagger
    from paradox_hit.checkpoints import load_checkpoint, load_config

    kinds = load_config(checkpoint, "hit").architectures
    if kinds != [HitForTokenClassification.__name__]:
        raise InputError(f"{checkpoint} is a {kinds[0]}. Tagging needs a token classifier.")
    model, tokenizer = load_checkpoint(checkpoint, "hit", HitForTokenClassification)
    try:
        return WordTagger(model.to(device), tokenizer)
    except (RuntimeError, AssertionError) as error:  # torch asserts that it was built for the device
        raise InputError(f"The device {device!r} cannot be used ({error}). Try --device cpu.") from error


def _write(
    results: Iterable[tuple[str, list[Any]]], stream: TextIO, args: argparse.Namespace, flush: bool
) -> None:
    as_text, any_word = _FORMATS[args.format], False
    for text, words in results:
        any_word = any_word or bool(words)
        print(as_text(text, words), file=stream, flush=flush)
    if not any_word:
        source = "standard input" if args.file == "-" else args.file
        raise InputError(f"{source} has no word to tag: it is empty, or holds only white space.")
