"""Keep the texts that have a Hindi verb, as the PARADOX paper does to find code-mixed ones."""

import argparse
import json
import sys
from contextlib import ExitStack
from pathlib import Path

from paradox_hit.atomic import atomic_file
from paradox_hit.commands.options import add_columns_argument
from paradox_hit.errors import InputError

_TEXTS_PER_CHUNK = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", help="a file, a folder, a dataset on the Hub, or a named set")
    add_columns_argument(parser)
    parser.add_argument("--output", metavar="FILE", help="a .jsonl file, in place of standard output")


def run(args: argparse.Namespace) -> None:
    if args.output and Path(args.output).suffix.lower() != ".jsonl":
        raise InputError(f"The output is JSON Lines, so {args.output} must end in .jsonl.")
    if args.output and Path(args.output).resolve() == Path(args.data).resolve():
        raise InputError(f"{args.output} is the input, and would lose texts. Give another --output.")

    from tqdm.auto import tqdm

    from evaluate_metrics import LanguageTagger
    from paradox_hit.corpora import read_authored_texts
    from paradox_hit.hindi_words import has_hindi_verb

    corpus, tagger, kept = read_authored_texts(args.data, columns=args.columns), LanguageTagger(), 0
    with ExitStack() as stack:
        output = sys.stdout
        if args.output:
            output = stack.enter_context(
                stack.enter_context(atomic_file(args.output)).open("w", encoding="utf-8")
            )
        progress = stack.enter_context(tqdm(total=len(corpus), unit="text", delay=3, disable=None))
        for chunk in corpus.iter(_TEXTS_PER_CHUNK):
            verdicts = has_hindi_verb(tagger.annotate(chunk["text"]))
            for author, text, has_verb in zip(chunk["author"], chunk["text"], verdicts, strict=True):
                if has_verb:
                    kept += 1
                    row = {"author": author, "text": text} if author else {"text": text}
                    print(json.dumps(row, ensure_ascii=False), file=output)
            progress.update(len(chunk["text"]))
    print(f"Kept {kept:,} of {len(corpus):,} texts.", file=sys.stderr)
