"""Train a classifier for Hinglish when all your labelled rows are English.

python examples/classify_hinglish_from_english.py

Put your own texts and labels in the place of `english` and `labels`.
"""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from paradox_hit.corpora.same_text import copy_key
from paradox_hit.generation.rewriting.pairs import HELD_OUT_DOMAINS, top_rows
from paradox_hit.generation.rewriting.rewriter import Rewriter

VERSIONS = 4

# Requests of Hinglish-TOP, on subjects that the rewriter was not trained on.
train, test = (
    [row for row in top_rows(split) if row["domain"] in HELD_OUT_DOMAINS] for split in ("train", "validation")
)
english, labels = [row["english"] for row in train], [row["intent"] for row in train]
seen = set(map(copy_key, english))
test = [row for row in test if copy_key(row["english"]) not in seen]  # the set repeats many requests

originals = list(zip(english, labels, strict=True))
# A rewrite that fails the check mostly keeps the words that decide its label, so all are used.
rewritten = [
    (rewrite.text, label)
    for versions, label in zip(Rewriter.from_pretrained().versions(english, VERSIONS), labels, strict=True)
    for rewrite in versions
]

for name, rows in [("the English", originals), ("the English and its rewrites", originals + rewritten)]:
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),  # people spell freely
    )
    classifier = make_pipeline(features, LinearSVC(random_state=0)).fit(
        *zip(*dict.fromkeys(rows), strict=True)
    )
    accuracy = classifier.score([row["hinglish"] for row in test], [row["intent"] for row in test])
    print(f"Trained on {name}: {accuracy:.1%} of {len(test)} real Hinglish requests are right.")
