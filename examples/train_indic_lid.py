"""Train hit-indic-lid, which tells the language of a text in Roman script.

pip install 'paradox-hit[tagger]'
python examples/train_indic_lid.py
python examples/train_indic_lid.py --leave_out melid cmtet   # how well does it do on unseen sources?
"""

import json

from transformers import HfArgumentParser

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.text_language.recipe import (
    TRAINING_DEFAULTS,
    TextLanguageArguments,
    train_text_language,
)
from paradox_hit.training import TrainingArguments

with exit_on_bad_input():
    parser = HfArgumentParser((TextLanguageArguments, TrainingArguments), description=__doc__.splitlines()[0])
    parser.set_defaults(**TRAINING_DEFAULTS)
    print(json.dumps(train_text_language(*parser.parse_args_into_dataclasses()), indent=2))
