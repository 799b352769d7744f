"""Write texts for several personas and in each register, score them, and rewrite a few messages."""

import evaluate
from transformers import pipeline, set_seed

import evaluate_metrics  # noqa: F401 - from now on evaluate.load knows the CM metrics by name
from modeling_hit.released import released_checkpoint
from paradox_hit.generation.rewriting import Rewriter

# These personas mostly type Hindi in Roman script, which the model writes best. Each has a model-written
# earlier text, which also serves as the reference.
HISTORIES = {
    "1000": "kal ka match ekdum zabardast tha, kya batting ki bhai ne",
    "1002": "the movie was too long but gaane bahut acche the",
    "1014": "sarkar ko ab janta ki baat sunni chahiye",
    "1019": "petrol ke daam phir badh gaye, middle class kya kare",
    "1024": "what a brilliant performance by the whole team today",
}
MESSAGES = [
    "I was charged Rs 499 twice for order #A4821.",
    "Can I change the delivery address after the order has shipped?",
    "कृपया मेरा खाता बंद कर दीजिए।",
]
TEXTS_EACH = 3

evaluate.logging.set_verbosity_error()  # it logs each metric that it finds in its cache
set_seed(0)
write = pipeline("persona-generation", released_checkpoint("paradox-hinglish-large"), trust_remote_code=True)
predictions, references = [], []
for persona, history in HISTORIES.items():
    print(f"\npersona {persona}, after: {history}")
    for output in write(persona=persona, history=history, num_return_sequences=TEXTS_EACH):
        print("  -", output["generated_text"])
        predictions.append(output["generated_text"])
        references.append(history)

for register in ("chat", "request", "review"):
    print(f"\n{register}, with 70% Hindi")
    for output in write(
        register=register, language_share=0.7, script="roman", num_return_sequences=TEXTS_EACH
    ):
        print("  -", output["generated_text"])

metrics = evaluate.combine(["cm_bleu", "cm_rouge", "cm_ks"])
scores = metrics.compute(predictions=predictions, references=references)
print(f"\nCM scores of the {len(predictions)} tweets, against the texts that they follow:")
for name in ("cm_bleu", "cm_rouge1", "cm_rougeL", "cm_ks"):
    print(f"  {name:10} {scores[name]:.3f}")

print("\nrewritten as Hinglish")
for rewrite in Rewriter.from_pretrained()(MESSAGES, script="roman"):
    print(f"  {rewrite.source}\n  - {rewrite.text}")
