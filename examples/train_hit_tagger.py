"""Train HIT to tag each word, and tag a sentence.

accelerate launch examples/train_hit_tagger.py                         # pos-hindi
accelerate launch examples/train_hit_tagger.py --data words.conll --config_overrides use_crf=true
"""

from modeling_hit import WordTagger
from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.hit import parse_arguments, train_hit

DEFAULTS = {"task": "token-classification", "data": "pos-hindi"}

with exit_on_bad_input():
    model, tokenizer, result = train_hit(*parse_arguments(defaults=DEFAULTS, description=__doc__))
print(f"Validation accuracy: {result.validation['accuracy']:.3f}")
for word in WordTagger(model, tokenizer)("Virat ne Delhi mein century banayi"):
    print(word.word, word.label)
