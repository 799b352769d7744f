"""List the personas, or save a new one: an author learned from a few texts, or a blend of authors."""

import argparse
import json
import re
import sys
from pathlib import Path

from paradox_hit.atomic import atomic_file, check_writable
from paradox_hit.commands.options import (
    add_columns_argument,
    add_device_argument,
    add_generator_arguments,
    add_tagger_argument,
    load_tagger,
)
from paradox_hit.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="what `generate --persona` will call it")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--data", metavar="FILE", help="one author's texts, oldest first or with a time column"
    )
    source.add_argument("--texts", nargs="+", metavar="TEXT", help="the texts themselves, oldest first")
    source.add_argument(
        "--blend", nargs="+", metavar="NAME=WEIGHT", help="personas to blend, as in asha=0.7 178=0.3"
    )
    source.add_argument(
        "--list",
        nargs="*",
        metavar="WORD",
        help="describe the personas, or those that fit the words, as in --list cricket devanagari",
    )
    parser.add_argument("--author", help="whose texts to take from a file of several authors")
    add_columns_argument(parser)
    add_generator_arguments(parser)
    add_tagger_argument(parser)
    add_device_argument(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace a saved persona of that name")
    parser.add_argument("--json", action="store_true", help="print JSON, or for --list JSON Lines")


def run(args: argparse.Namespace) -> None:
    if args.list is None:
        _save(args)
    else:
        _list(args)


def _list(args: argparse.Namespace) -> None:
    from paradox_hit.generation.loading import load_generator
    from paradox_hit.generation.persona_descriptions import SEARCH_HINT, PersonaCatalog
    from paradox_hit.ranks import choose_device

    catalog = PersonaCatalog(load_generator(args.model, args.personas_dir, choose_device(args.device)))
    query = " ".join(filter(None, [args.name, *args.list]))
    if not (found := catalog.search(query)):
        raise InputError(f"No persona fits {query!r}. {SEARCH_HINT}")
    shown = catalog.suggested if sys.stdout.isatty() and not (query or args.json) else found
    for one in shown:
        print(json.dumps(one._asdict(), ensure_ascii=False) if args.json else f"{one.name}\t{one.text}")
    if more := len(found) - len(shown):
        print(f"... and {more:,} more. --list WORD searches them, and a pipe or a file gets them all.")


def _save(args: argparse.Namespace) -> None:
    if args.name is None:
        raise InputError("Give the new persona a name, as in: paradox-hit persona asha --texts ...")
    if not re.fullmatch(r'[^\\/:*?"<>|=.\s][^\\/:*?"<>|=\t\n]*', args.name):
        raise InputError(
            f"{args.name!r} cannot be a persona's name, since it also names a file. Use letters and digits."
        )
    path = Path(args.personas_dir, f"{args.name}.safetensors")
    check_writable(path)
    if path.exists() and not args.overwrite:
        raise InputError(f"{path} exists. Choose another name, or pass --overwrite.")
    texts = _read_texts(args) if args.data else args.texts

    from paradox_hit.generation.loading import default_generator, load_generator
    from paradox_hit.generation.new_personas import learn_persona
    from paradox_hit.ranks import choose_device

    weights = _weights(args.blend or [])
    model = args.model or default_generator(
        Path(args.personas_dir, f"{name}.safetensors") for name in weights
    )
    generator = load_generator(model, args.personas_dir, choose_device(args.device))
    if args.name in (*generator.model.config.persona2id, "unknown"):
        raise InputError(f"The model has its own persona {args.name!r}. Choose another name.")
    tagger = load_tagger(args) if args.tagger or args.languages else None
    persona = generator.persona(weights) if args.blend else learn_persona(generator, texts, tagger)
    with atomic_file(path) as scratch:
        persona.save(scratch)
    print(
        json.dumps({"name": args.name, "file": str(path)}) if args.json else f"Saved {args.name} to {path}."
    )


def _read_texts(args: argparse.Namespace) -> list[str]:
    from paradox_hit.corpora import read_authored_texts

    table = read_authored_texts(args.data, columns=args.columns).to_dict()
    authors = set(table["author"])
    if args.author is None and len(authors) > 1:
        raise InputError(f"{args.data} has {len(authors)} authors. Choose one with --author.")
    if args.author is not None and args.author not in authors:
        raise InputError(f"{args.data} has no text by {args.author!r}.")
    return [
        text
        for author, text in zip(table["author"], table["text"], strict=True)
        if args.author in (None, author)
    ]


def _weights(settings: list[str]) -> dict[str, float]:
    weights = {}
    for setting in settings:
        name, _, weight = setting.rpartition("=") if "=" in setting else (setting, "", "1")
        if name in weights:
            raise InputError(f"--blend names {name!r} twice. Give each persona one weight.")
        try:
            weights[name] = float(weight)
        except ValueError:
            raise InputError(f"--blend takes NAME=WEIGHT, as in asha=0.7, not {setting!r}.") from None
    return weights
