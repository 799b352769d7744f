"""Train hit-hinglish-sentiment or hit-hinglish-abuse from the public files.

python examples/train_released_classifier.py --name hit-hinglish-abuse
python examples/train_released_classifier.py --leave_out shop-reviews   # how does it do on an unseen source?
"""

import json

from transformers import HfArgumentParser

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.text_classifiers.recipe import TRAINING_DEFAULTS, ClassifierArguments, train_classifier
from paradox_hit.training import TrainingArguments

with exit_on_bad_input():
    parser = HfArgumentParser((ClassifierArguments, TrainingArguments), description=__doc__.splitlines()[0])
    parser.set_defaults(**TRAINING_DEFAULTS)
    print(json.dumps(train_classifier(*parser.parse_args_into_dataclasses()).validation, indent=2))
