"""Keep the texts that have a Hindi verb, as the PARADOX paper does to find code-mixed ones."""

import argparse
import sys
from itertools import compress
from pathlib import Path

from paradox_hit.commands.options import (
    add_device_argument,
    add_input_arguments,
    add_output_arguments,
    open_output,
    read_batches,
)
from paradox_hit.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_device_argument(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from evaluate_metrics import LanguageTagger
    from paradox_hit.corpora.lines import source_name
    from paradox_hit.languages.parts_of_speech import has_hindi_verb
    from paradox_hit.ranks import choose_device

    batches, device = read_batches(args, "filter", by_time=True), choose_device(args.device)
    tagger = LanguageTagger(device=device)
    is_plain_text = Path(args.output or "").suffix.lower() == ".txt"
    read = kept = 0
    with open_output(args) as output:
        for batch in batches:
            rows = [row for row in batch if row.text.strip()]
            read += len(rows)
            verdicts = has_hindi_verb(tagger.annotate([row.text for row in rows]), str(device))
            for row in compress(rows, verdicts):
                kept += 1
                author = {"author": row.values["author"]} if row.values.get("author") else {}
                result = row.with_results(text=row.text.strip()) | author
                output.write(result, " ".join(row.text.split()) if is_plain_text else None)
        if not kept:
            raise InputError(
                f"{source_name(args.data)}: the filter removed all {read:,} texts, since none has a Hindi "
                "verb. Check that the text column is the right one, and that it holds Hindi or Hinglish."
            )
    print(f"Kept {kept:,} of {read:,} texts.", file=sys.stderr)
