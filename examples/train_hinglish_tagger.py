"""Train hit-hinglish-lid, the language tagger that ships with the package.

pip install 'paradox-hit[tagger]'
python examples/train_hinglish_tagger.py --output_dir outputs/first-stage
python examples/train_hinglish_tagger.py --start_from outputs/first-stage --max_steps 500 --learning_rate 1e-3
python examples/train_hinglish_tagger.py --leave_out singh2018   # how well does it do on an unseen corpus?
"""

import json

from transformers import HfArgumentParser

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.generation.rewriting.pairs import read_model_written_pairs
from paradox_hit.tasks.language_tagger.recipe import TRAINING_DEFAULTS, TaggerArguments, train_language_tagger
from paradox_hit.training import TrainingArguments

with exit_on_bad_input():
    parser = HfArgumentParser((TaggerArguments, TrainingArguments), description=__doc__.splitlines()[0])
    parser.set_defaults(**TRAINING_DEFAULTS)
    args, training = parser.parse_args_into_dataclasses()
    translations, _ = read_model_written_pairs()
    print(json.dumps(train_language_tagger(args, training, translations), indent=2))
