"""Stream a file or standard input through a HIT text classifier. Each text gives one line or row."""

import argparse

from paradox_hit.commands.options import (
    add_device_argument,
    add_input_arguments,
    add_output_arguments,
    open_output,
    read_batches,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--model",
        default="hit-hinglish-sentiment",
        help="a HIT classifier's name, folder or Hub id (default: %(default)s)",
    )
    parser.add_argument("--labels", nargs="+", metavar="LABEL", help="what a zero-shot model chooses from")
    add_device_argument(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from paradox_hit.serving.loading import load_classifier

    batches, classifier = read_batches(args, "classify"), load_classifier(args.model, args.device)
    with open_output(args) as output:
        for rows in batches:
            predictions = classifier([row.text for row in rows], args.labels)
            for row, (label, score) in zip(rows, predictions, strict=True):
                if row.text.strip():
                    results = row.with_results(prediction=label, score=round(score, 4))
                    output.write(results, line=f"{label}\t{row.text}")
                else:  # the model's bias alone would label it
                    output.write(row.with_results(prediction=None, score=None), line="")
