"""Train HIT to translate or to reply, and translate a sentence.

accelerate launch examples/train_hit_seq2seq.py                        # English to Hinglish
accelerate launch examples/train_hit_seq2seq.py --data pairs.tsv       # columns: source, target
accelerate launch examples/train_hit_seq2seq.py --copy_unknown_words   # keeps names as they are
"""

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.hit import parse_arguments, train_hit

DEFAULTS = {"task": "seq2seq", "data": "translation-hinglish-top"}

with exit_on_bad_input():
    model, tokenizer, result = train_hit(*parse_arguments(defaults=DEFAULTS, description=__doc__))
print(f"Validation BLEU: {result.validation['bleu']:.3f}")
texts = ["remind Meenakshi to call tomorrow morning"]
inputs = tokenizer(texts, return_tensors="pt").to(model.device)
print(tokenizer.decode_with_sources(model.generate(**inputs, num_beams=4), texts)[0])
