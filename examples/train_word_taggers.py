"""Train hit-hinglish-ner and hit-hinglish-pos, the taggers of names and parts of speech.

python examples/train_word_taggers.py   # writes outputs/word-taggers/ner and outputs/word-taggers/pos
"""

import json

from transformers import HfArgumentParser

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.word_taggers.recipe import TRAINING_DEFAULTS, TaggerArguments, train_word_taggers
from paradox_hit.training import TrainingArguments

with exit_on_bad_input():
    parser = HfArgumentParser((TaggerArguments, TrainingArguments), description=__doc__.splitlines()[0])
    parser.set_defaults(**TRAINING_DEFAULTS)
    print(json.dumps(train_word_taggers(*parser.parse_args_into_dataclasses()), indent=2))
