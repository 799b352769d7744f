"""Write texts for several personas and in each register, and score them with the CM metrics."""

import evaluate
from transformers import pipeline, set_seed

import evaluate_metrics  # noqa: F401 - from now on evaluate.load knows the CM metrics by name
from modeling_hit.released import released_checkpoint

# Model-written: an earlier text for each persona, which also serves as the reference.
HISTORIES = [
    "kal ka match ekdum zabardast tha, kya batting ki bhai ne",
    "the movie was too long but gaane bahut acche the",
    "सरकार को अब जनता की बात सुननी चाहिए",
    "petrol ke daam phir badh gaye, middle class kya kare",
    "what a brilliant performance by the whole team today",
]
TEXTS_EACH = 3

evaluate.logging.set_verbosity_error()  # it logs each metric that it finds in its cache
set_seed(0)
write = pipeline("persona-generation", released_checkpoint("paradox-hinglish-large"), trust_remote_code=True)
predictions, references = [], []
for persona, history in zip(write.model.config.persona2id, HISTORIES, strict=False):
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
