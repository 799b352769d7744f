"""Whether personas write as their descriptions say. It prints a table for docs/generating.md."""

import argparse
import random
from statistics import correlation, fmean

from transformers import set_seed

from evaluate_metrics import LanguageTagger
from modeling_hit.words import split_words
from paradox_hit.generation import load_generator
from paradox_hit.generation.persona_descriptions import SUBJECTS, PersonaCatalog
from paradox_hit.languages.scripts import is_devanagari

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model")
parser.add_argument("--personas", type=int, default=300)
parser.add_argument("--texts", type=int, default=8, help="for each persona")
parser.add_argument("--seed", type=int, default=2)
args = parser.parse_args()

set_seed(args.seed)
generator, tagger = load_generator(args.model), LanguageTagger()
described = [one for one in PersonaCatalog(generator).described.values() if one.script]
sample = random.sample(described, args.personas)
requests = [{"persona": one.name} for one in sample]
outputs = generator(requests, batch_size=16, num_return_sequences=args.texts, best_of=1)
texts = {one: [text["generated_text"] for text in own] for one, own in zip(sample, outputs, strict=True)}


def compare(trait, value, what, measure):
    groups = [[one for one in sample if (getattr(one, trait) == value) == has] for has in (True, False)]
    means = [fmean(measure(text) for one in group for text in texts[one]) for group in groups if group]
    print(f"| {value} | {len(groups[0])} | {what} |", " | ".join(f"{mean:.2f}" for mean in means), "|")


print("| Described as | Personas | Measure | Theirs | The others' |\n|---|---|---|---|---|")
compare("script", "native", "Texts with Devanagari", lambda text: any(map(is_devanagari, text)))
for length in ("shorter", "longer"):
    compare("length", length, "Words in a text", lambda text: len(text.split()))
for subject, words in SUBJECTS.items():
    wanted = set(words.split())
    compare(
        "subject",
        subject,
        "Texts with a word of it",
        lambda text, own=wanted: bool(own & {*split_words(text)}),
    )
tags = [sum(tagger(own), ()) for own in texts.values()]
written = [own.count("hi") / len(own) for own in tags]
r = correlation([one.language_share for one in sample], written)
print(f"r of the described and the written share of Hindi: {r:.2f}")
