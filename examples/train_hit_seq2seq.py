"""Train HIT to translate or to reply, and translate a sentence.

accelerate launch examples/train_hit_seq2seq.py                        # English to Hinglish
accelerate launch examples/train_hit_seq2seq.py --data pairs.tsv       # columns: source, target
"""

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.hit import parse_arguments, train_hit

DEFAULTS = {"task": "seq2seq", "data": "translation-hinglish-top"}

with exit_on_bad_input():
    model, tokenizer, result = train_hit(*parse_arguments(defaults=DEFAULTS, description=__doc__))
print(f"Validation BLEU: {result.validation['bleu']:.3f}")
inputs = tokenizer("set an alarm for tomorrow morning", return_tensors="pt").to(model.device)
print(tokenizer.decode(model.generate(**inputs, num_beams=4)[0], skip_special_tokens=True))
