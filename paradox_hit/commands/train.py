"""Train PARADOX or HIT. The task decides which further flags there are."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from accelerate import PartialState

from paradox_hit.corpora import NAMED_SETS
from paradox_hit.tasks import generation, hit

_GENERATION = "generation"
_EPILOG = (
    f"--task {_GENERATION} trains PARADOX. These train HIT, and have their own --help: "
    f"{', '.join(hit.arguments.TASKS)}. A named set implies its task. --json prints the result as JSON."
)


def main(argv: Sequence[str]) -> None:
    chooser = argparse.ArgumentParser(prog="paradox-hit train", add_help=False, allow_abbrev=False)
    chooser.add_argument("--task", choices=[_GENERATION, *hit.arguments.TASKS])
    chooser.add_argument("--data")
    chooser.add_argument("--json", action="store_true")
    chosen, flags = chooser.parse_known_args(argv)
    flags += ["--data", chosen.data] if chosen.data else []
    task = chosen.task or (NAMED_SETS[chosen.data].task if chosen.data in NAMED_SETS else _GENERATION)
    options: dict[str, Any] = {"prog": chooser.prog, "epilog": _EPILOG}
    if task == _GENERATION:
        paradox, training = generation.parse_arguments(flags, **options)
        *_, result = generation.train_paradox(paradox, training)
    else:
        args, training = hit.parse_arguments([*flags, "--task", task], **options)
        *_, result = hit.train_hit(args, training)
    scores = ", ".join(f"{name} {score:.4g}" for name, score in result.validation.items())
    record = json.dumps({"output_dir": training.output_dir, **asdict(result)}, indent=2)
    PartialState().print(record if chosen.json else f"Saved to {training.output_dir}. Validation: {scores}.")
