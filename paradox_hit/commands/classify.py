"""Stream a file or standard input through a HIT text classifier. Each text gives one line or row."""

import argparse
import logging

from modeling_hit.released import (
    SHIPPED_ABUSE_CLASSIFIER,
    SHIPPED_BASE,
    SHIPPED_CLASSIFIER,
    SHIPPED_LANGUAGE_CLASSIFIER,
)
from paradox_hit.commands.options import (
    add_device_argument,
    add_input_arguments,
    add_output_arguments,
    open_output,
    read_batches,
)
from paradox_hit.notices import ZERO_SHOT_NOTICE

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--model",
        help=f"{SHIPPED_CLASSIFIER} (the default), {SHIPPED_ABUSE_CLASSIFIER}, "
        f"{SHIPPED_LANGUAGE_CLASSIFIER} for Roman text's language, or a HIT classifier's folder or Hub id",
    )
    parser.add_argument(
        "--labels",
        nargs="+",
        metavar="LABEL",
        help=f"what a zero-shot model, by default {SHIPPED_BASE}, chooses from. {ZERO_SHOT_NOTICE}",
    )
    add_device_argument(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from paradox_hit.languages.language_check import with_language_check
    from paradox_hit.serving.loading import load_classifier

    args.model = args.model or (SHIPPED_BASE if args.labels else SHIPPED_CLASSIFIER)
    batches, classifier = read_batches(args, "classify"), load_classifier(args.model, args.device)
    if args.labels and classifier.settings.match_labels:
        logger.warning(ZERO_SHOT_NOTICE)
    with open_output(args) as output:
        for rows in with_language_check(batches, args.model):
            predictions = classifier([row.text for row in rows], args.labels)
            for row, (label, score) in zip(rows, predictions, strict=True):
                if row.text.strip():
                    results = row.with_results(prediction=label, score=round(score, 4))
                    output.write(results, line=f"{label}\t{row.text}")
                else:  # the model's bias alone would label it
                    output.write(row.with_results(prediction=None, score=None), line="")
