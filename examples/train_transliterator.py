"""Train hit-hinglish-translit, the model behind `paradox-hit transliterate` and `paradox-hit normalize`.

pip install 'paradox-hit[tagger]'
python examples/train_transliterator.py
paradox-hit transliterate chat.txt --to devanagari --model outputs/hit-hinglish-translit
"""

import json

from transformers import HfArgumentParser

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.transliterator.recipe import TRAINING_DEFAULTS, train_transliterator
from paradox_hit.training import TrainingArguments

with exit_on_bad_input():
    parser = HfArgumentParser(TrainingArguments, description=__doc__.splitlines()[0])
    parser.set_defaults(**TRAINING_DEFAULTS)
    print(json.dumps(train_transliterator(*parser.parse_args_into_dataclasses()), indent=2))
