"""Flags that several commands share."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evaluate_metrics import LanguageTagger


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
        help="the file's own names for its columns, as in text=Tweet author=User",
    )


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{number} is not 1 or more")
    return number


def add_generator_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="paradox-hinglish", help="a folder or Hub id (default: %(default)s)"
    )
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

    return LanguageTagger(args.tagger, languages=args.languages)


def add_decoding_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("decoding", "The defaults are the model's, which samples.")
    group.add_argument("--greedy", action="store_true", help="take the likeliest token, or search with beams")
    group.add_argument("--num_beams", type=positive)
    group.add_argument("--temperature", type=float)
    group.add_argument("--top_k", type=int)
    group.add_argument("--top_p", type=float)
    group.add_argument("--max_new_tokens", type=positive)
    group.add_argument("--no_habits", action="store_true", help="do not steer to a persona's usual mixing")
    group.add_argument("--seed", type=int, default=0, help="the random seed (default: %(default)s)")


def decoding_options(args: argparse.Namespace) -> dict[str, Any]:
    """The pipeline's keywords."""
    names = ("num_beams", "temperature", "top_k", "top_p", "max_new_tokens")
    options = {name: value for name in names if (value := getattr(args, name)) is not None}
    return {
        "do_sample": not args.greedy,
        "habits": not args.no_habits,
        **options,
        **({"max_length": None} if args.max_new_tokens else {}),
    }


add_writer_arguments = add_generator_arguments  # TEMPORARY


def parse_columns(settings: Any) -> Any:  # TEMPORARY
    from paradox_hit.corpora import parse_columns

    return parse_columns(settings)
