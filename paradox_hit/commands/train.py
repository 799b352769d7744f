"""Train PARADOX or HIT. The task decides which further flags there are.

Those flags are the fields of the tasks' own dataclasses, so this command's help has to import torch.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from accelerate import PartialState

from paradox_hit import generation
from paradox_hit.commands.outputs import check_output_dir
from paradox_hit.corpora import NAMED_SETS
from paradox_hit.notices import ZERO_SHOT_NOTICE
from paradox_hit.tasks import hit
from paradox_hit.tasks.hit.hit_arguments import TASKS

_GENERATION = "generation"
_EPILOG = (
    f"--task {_GENERATION} trains PARADOX. These train HIT, and have their own --help: "
    f"{', '.join(TASKS)}. A named set implies its task. --json prints the result as JSON. "
    f"{ZERO_SHOT_NOTICE}"
)


def main(argv: Sequence[str]) -> None:
    chooser = argparse.ArgumentParser(prog="paradox-hit train", add_help=False, allow_abbrev=False)
    chooser.add_argument("--task", choices=[_GENERATION, *TASKS])
    chooser.add_argument("--data")
    chooser.add_argument("--json", action="store_true")
    chosen, flags = chooser.parse_known_args(argv)
    flags += ["--data", chosen.data] if chosen.data else []
    task = chosen.task or (NAMED_SETS[chosen.data].task if chosen.data in NAMED_SETS else _GENERATION)
    if task == _GENERATION:
        paradox, training = generation.parse_arguments(flags, prog=chooser.prog, epilog=_EPILOG)
        check_output_dir(training.output_dir, [paradox.data, *paradox.pretraining_data])
        *_, result = generation.train_paradox(paradox, training)
    else:
        args, training = hit.parse_arguments([*flags, "--task", task], prog=chooser.prog, epilog=_EPILOG)
        check_output_dir(training.output_dir, [args.data, args.validation_data, *args.more_data])
        *_, result = hit.train_hit(args, training)
    summary = f"Saved to {training.output_dir}. Validation: {_listed(result.validation)}."
    if result.baseline:
        summary += f"\nA linear SVM on n-grams, on the same rows: {_listed(result.baseline)}."
    record = json.dumps({"output_dir": training.output_dir, **asdict(result)}, indent=2)
    PartialState().print(record if chosen.json else summary)


def _listed(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {score:.4g}" for name, score in scores.items())
