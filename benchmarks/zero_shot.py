"""`paradox-hit classify --labels`, with each set's own names for its labels and no training."""

import argparse
from collections import Counter

from hit_study.sets import splits_of

from modeling_hit import TextClassifier
from modeling_hit.released import SHIPPED_BASE
from paradox_hit.generation.rewriting.pairs import top_rows
from paradox_hit.tasks.hit.metrics import label_scores

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--split", choices=["validation", "test"], default="test")
split = parser.parse_args().split
sets = {"The domains of Hinglish-TOP": {row["hinglish"]: row["domain"] for row in top_rows(split)}} | {
    f"`{name}`": {row["text"]: row["label"] for row in splits_of(name)[split]}
    for name in ("sentiment-hindi", "intent-hindi")
}
classifier = TextClassifier.from_pretrained(SHIPPED_BASE)
print(
    "| Distinct texts of | Labels | Macro F1 | Accuracy | Accuracy of the commonest label |\n"
    + "|---" * 5
    + "|"
)
for name, rows in sets.items():
    gold = list(rows.values())
    counts = Counter(gold)
    scores = label_scores(gold, [label for label, _ in classifier(list(rows), sorted(counts))])
    figures = scores["macro_f1"], scores["accuracy"], max(counts.values()) / len(gold)
    print(f"| {name} | {len(counts)} |", *(f"{figure:.3f} |" for figure in figures))
