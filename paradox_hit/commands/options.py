"""The flags that commands share, and the one way in and out for those that go through a file row by row.

Nothing slow is imported at the top, so that `--help` is quick.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from paradox_hit.errors import InputError
from paradox_hit.moved import names_from

if TYPE_CHECKING:
    from evaluate_metrics import LanguageTagger
    from paradox_hit.corpora import Row
    from paradox_hit.corpora.writing import RowWriter

SOURCE_HELP = "a file, a folder, a dataset on the Hub, a named set, or - for standard input"
_CHARACTERS_PER_BATCH = 200_000
_CHARACTERS_PER_ROW = 20  # what an empty row counts for
_MOST_BEAMS = 64
_LOWEST_TEMPERATURE = 1e-6
_LARGEST_SEED = 2**32 - 1

Number = TypeVar("Number", int, float)


def in_range(kind: type[Number], least: float, most: float = math.inf) -> Callable[[str], Number]:
    """The `type` of a flag that takes a number from `least` to `most`."""
    allowed = f"{least:,} or more" if most == math.inf else f"from {least:,} to {most:,}"

    def number(text: str) -> Number:
        if not least <= (value := kind(text)) <= most or value == math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not {allowed}")
        return value

    return number


positive = in_range(int, 1)
seed = in_range(int, 0, _LARGEST_SEED)


class _StoreColumns(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        flag: str | None = None,
    ) -> None:
        from paradox_hit.corpora import parse_columns

        setattr(namespace, self.dest, parse_columns(values))


def add_columns_argument(parser: argparse.ArgumentParser) -> None:
    """`args.columns` becomes a dict, or None."""
    parser.add_argument(
        "--columns",
        nargs="+",
        action=_StoreColumns,
        metavar="NAME=COLUMN",
        help="the file's own names for its columns, as in text=Tweet author=User; time= ignores a column",
    )


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags of `read_batches`."""
    parser.add_argument("data", nargs="?", default="-", help=f"{SOURCE_HELP}, which is the default")
    add_columns_argument(parser)
    parser.add_argument(
        "--line_buffered", action="store_true", help="answer each line before reading the next; much slower"
    )


def read_batches(
    args: argparse.Namespace, verb: str = "read", by_time: bool = False, characters: int | None = None
) -> Iterator[list["Row"]]:
    """The rows of the input, streamed. An input that is missing, or bad from its start, is refused at once.

    `verb` says what the command does to words, for the message about an input that has none. A slow command
    asks for fewer `characters` in a batch, so that its progress shows.
    """
    from paradox_hit.corpora import stream_rows

    one_by_one = _answers_each_line(args)
    rows = stream_rows(args.data, args.columns, by_time=by_time, look_ahead=not one_by_one)
    batches = _batches(
        _with_words(rows, args.data, verb), 1 if one_by_one else characters or _CHARACTERS_PER_BATCH
    )
    if one_by_one:
        return batches
    # Asking for a second batch brings a short input to its end, where an empty one is refused.
    return _with_progress(
        chain(list(islice(batches, 2)), batches), hidden=not args.output and sys.stdout.isatty()
    )


def _answers_each_line(args: argparse.Namespace) -> bool:
    return args.line_buffered or (args.data == "-" and sys.stdin.isatty())


def _with_words(rows: Iterable["Row"], source: str, verb: str) -> Iterator["Row"]:
    from paradox_hit.corpora.lines import source_name

    has_words = False
    for row in rows:
        has_words = has_words or bool(row.text.strip())
        yield row
    if not has_words:
        raise InputError(
            f"{source_name(source)} has no word to {verb}: it is empty, or holds only white space."
        )


def _batches(rows: Iterable["Row"], characters: int) -> Iterator[list["Row"]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row.text) + _CHARACTERS_PER_ROW
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _with_progress(batches: Iterable[list["Row"]], hidden: bool) -> Iterator[list["Row"]]:
    from tqdm.auto import tqdm

    with tqdm(unit=" texts", delay=2, disable=hidden or None) as progress:
        for batch in batches:
            yield batch
            progress.update(len(batch))


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags of `open_output`."""
    parser.add_argument(
        "--output",
        metavar="FILE",
        help="write JSON Lines, CSV, TSV or xlsx, as the name says (default: standard output)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON Lines, with each row's other columns")


def open_output(args: argparse.Namespace) -> AbstractContextManager["RowWriter"]:
    from paradox_hit.corpora.writing import open_rows

    return open_rows(args.output or "-", as_json=args.json, flush=_answers_each_line(args))


def add_device_argument(parser: argparse.ArgumentParser, default: str | None = "cpu") -> None:
    """For `paradox_hit.ranks.choose_device`. A `default` of None is the rank's own device."""
    parser.add_argument(
        "--device", default=default, help=f"such as cuda (default: {default or 'a GPU if there is one'})"
    )


def add_generator_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="a generator's name, folder or Hub id (default: the released one)")
    parser.add_argument(
        "--personas_dir", default="personas", help="where learned personas are (default: %(default)s)"
    )


def add_tagger_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--tagger", help="a token classifier's folder or Hub id (default: Hindi and English)")
    parser.add_argument(
        "--languages", nargs="+", metavar="LABEL", help="the tagger's labels that are languages"
    )


def load_tagger(args: argparse.Namespace) -> "LanguageTagger":
    from evaluate_metrics import LanguageTagger
    from modeling_hit.released import SHIPPED_TAGGER
    from paradox_hit.serving.loading import onnx_tagger

    name = getattr(args, "device", None)
    if quick := onnx_tagger(args.tagger or SHIPPED_TAGGER, name or "cpu"):
        return LanguageTagger(quick, languages=args.languages)
    from paradox_hit.ranks import choose_device

    return LanguageTagger(args.tagger, languages=args.languages, device=choose_device(name) if name else None)


def add_decoding_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("decoding", "The defaults are the model's, which samples.")
    group.add_argument("--greedy", action="store_true", help="take the likeliest token, or search with beams")
    group.add_argument("--num_beams", type=in_range(int, 1, _MOST_BEAMS))
    group.add_argument("--temperature", type=in_range(float, 0, 100))
    group.add_argument("--top_k", type=in_range(int, 0))
    group.add_argument("--top_p", type=in_range(float, 0, 1))
    group.add_argument("--max_new_tokens", type=positive)
    group.add_argument("--no_habits", action="store_true", help="do not steer to a persona's usual mixing")
    group.add_argument("--seed", type=seed, default=0, help="the random seed (default: %(default)s)")


def decoding_options(args: argparse.Namespace) -> dict[str, Any]:
    """The pipeline's keywords."""
    if not args.greedy and args.temperature is not None and args.temperature < _LOWEST_TEMPERATURE:
        raise InputError(
            f"--temperature must be {_LOWEST_TEMPERATURE} or more. For the likeliest text, give --greedy."
        )
    names = ("num_beams", "temperature", "top_k", "top_p", "max_new_tokens")
    options = {name: value for name in names if (value := getattr(args, name)) is not None}
    return {
        "do_sample": not args.greedy,
        "habits": not args.no_habits,
        **options,
        **({"max_length": None} if args.max_new_tokens else {}),
    }


__getattr__ = names_from("corpora.columns", "parse_columns")
