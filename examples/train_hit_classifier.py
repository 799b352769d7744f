"""Train HIT to label whole texts, and label one.

accelerate launch examples/train_hit_classifier.py                     # sentiment-hindi
accelerate launch examples/train_hit_classifier.py --data reviews.csv  # columns: text, label
"""

from transformers import pipeline

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.hit import parse_arguments, train_hit

DEFAULTS = {"task": "text-classification", "data": "sentiment-hindi", "num_train_epochs": 6}

with exit_on_bad_input():
    model, tokenizer, result = train_hit(*parse_arguments(defaults=DEFAULTS, description=__doc__))
print(f"Validation macro F1: {result.validation['macro_f1']:.3f}")
print(pipeline("text-classification", model, tokenizer=tokenizer)("kya zabardast movie thi bhai"))
