"""Pre-train hit-hinglish-base, the starting point of the released classifiers and taggers.

pip install 'paradox-hit[tagger]'
python examples/train_hit_base.py --mixed_precision bf16   # about an hour on one core that has bf16
"""

import json

from transformers import HfArgumentParser

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.pretraining.recipe import TRAINING_DEFAULTS, train_base
from paradox_hit.training import TrainingArguments

with exit_on_bad_input():
    parser = HfArgumentParser(TrainingArguments, description=__doc__.splitlines()[0])
    parser.set_defaults(**TRAINING_DEFAULTS)
    print(json.dumps(train_base(*parser.parse_args_into_dataclasses()).validation, indent=2))
