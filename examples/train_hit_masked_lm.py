"""Train HIT to fill in masked words, and fill one in. Any other head can start from the result.

accelerate launch examples/train_hit_masked_lm.py                      # persona-twitter
accelerate launch examples/train_hit_masked_lm.py --data texts.txt --exclude sentiment-hindi
"""

from transformers import pipeline

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.hit import parse_arguments, train_hit

DEFAULTS = {"task": "fill-mask", "data": "persona-twitter"}

with exit_on_bad_input():
    model, tokenizer, result = train_hit(*parse_arguments(defaults=DEFAULTS, description=__doc__))
print(f"Validation perplexity: {result.validation['perplexity']:.1f}")
for guess in pipeline("fill-mask", model, tokenizer=tokenizer)("tum kya kar [MASK] ho"):
    print(f"{guess['score']:.2f} {guess['token_str']}")
