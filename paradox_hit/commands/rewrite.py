"""Write each English, Hindi or Hinglish text as Hinglish, with its meaning, its facts and its labels."""

import argparse
import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paradox_hit.commands.options import (
    add_device_argument,
    add_input_arguments,
    add_output_arguments,
    in_range,
    open_output,
    read_batches,
    seed,
)
from paradox_hit.errors import InputError

if TYPE_CHECKING:
    from paradox_hit.corpora import Row

logger = logging.getLogger(__name__)

_CHARACTERS_PER_BATCH = 8000  # a few seconds of work
_MOST_VERSIONS = 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--persona", metavar="NAME", help="whose mix, script and spellings to use")
    parser.add_argument(
        "--personas_dir", default="personas", help="where learned personas are (default: %(default)s)"
    )
    parser.add_argument("--language_share", type=in_range(float, 0, 1), help="of Hindi words, from 0 to 1")
    parser.add_argument(
        "--script",
        choices=["roman", "devanagari", "native"],
        type=str.lower,
        help="of Hindi words (default: the text's)",
    )
    parser.add_argument(
        "--num_texts",
        type=in_range(int, 1, _MOST_VERSIONS),
        default=1,
        help="different versions of each text",
    )
    parser.add_argument(
        "--protect",
        nargs="+",
        action="extend",
        default=[],
        metavar="PHRASE",
        help="what must come back exactly",
    )
    parser.add_argument(
        "--only_passed", action="store_true", help="leave out the results that fail the check"
    )
    parser.add_argument(
        "--offsets",
        action="store_true",
        help="add `words`: each word's place in the result and in the source",
    )
    parser.add_argument("--seed", type=seed, default=0, help="the random seed (default: %(default)s)")
    parser.add_argument("--model", help="a translator's folder or Hub id (default: the released one)")
    add_device_argument(parser)
    add_output_arguments(parser)
    parser.add_argument(
        "--overwrite", action="store_true", help="start anew where a killed run had other settings"
    )


def run(args: argparse.Namespace) -> None:
    from paradox_hit.atomic import is_stream
    from paradox_hit.generation.resuming import Progress
    from paradox_hit.generation.rewriting import Rewriter
    from paradox_hit.generation.rewriting.labels import rewrite_rows
    from paradox_hit.ranks import choose_device

    batches = read_batches(args, "rewrite", characters=_CHARACTERS_PER_BATCH)
    rewriter = Rewriter.from_pretrained(args.model, str(choose_device(args.device)), args.personas_dir)
    style = rewriter.style(args.persona, args.language_share, args.script)
    options: dict[str, Any] = {
        name: getattr(args, name) for name in ("num_texts", "protect", "seed", "offsets")
    }

    def work(rows: Sequence["Row"]) -> Iterable[list[dict[str, object]]]:
        return rewrite_rows(rewriter, rows, style=style, **options)

    if args.output is None or is_stream(args.output):
        _write(args, (versions for rows in batches for versions in work(rows)))
        return
    weights = dict(rewriter.translator.model.named_parameters())
    progress = Progress(Path(args.output), weights, asdict(style) | options, args.overwrite)
    try:
        _write(args, progress.row_results(batches, work))
    except _NothingPassed:
        progress.finish()  # the work is done, so there is nothing to resume
        raise
    progress.finish()


class _NothingPassed(InputError):
    pass


def _write(args: argparse.Namespace, results: Iterable[list[dict[str, object]]]) -> None:
    problems: Counter[str] = Counter()
    total = failed = 0
    with open_output(args) as output:
        for row in (row for versions in results for row in versions):
            total, failed = total + 1, failed + (not row["passed"])
            problems.update(row["problems"] if isinstance(row["problems"], list) else ())
            if row["passed"] or not args.only_passed:
                output.write(row, line=None if args.offsets else str(row["text"]))
        summary = (
            f"{failed:,} of {total:,} results failed the check "
            f"({', '.join(f'{name}: {count:,}' for name, count in problems.most_common())})"
        )
        if args.only_passed and failed == total:
            raise _NothingPassed(f"{summary}, so --only_passed leaves nothing.")
    if failed:
        logger.warning(
            f"{summary}{' and were left out' if args.only_passed else '. --only_passed leaves them out'}."
        )
