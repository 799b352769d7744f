"""Whether a classifier that is trained on rewritten English understands real Hinglish.

python benchmarks/rewriting_usefulness.py

The task is to tell the intents of the domains of Hinglish-TOP that the translator was not trained on.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.stats import bootstrap
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from modeling_hit.words import split_words
from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.same_text import copy_key
from paradox_hit.generation.rewriting.pairs import HELD_OUT_DOMAINS, top_rows
from paradox_hit.generation.rewriting.rewriter import Rewriter
from paradox_hit.languages.scripts import romanize

DICTIONARY = "kodenii/CoSDA-ML/dataset/Panlex/dict/hi2.txt"
SWAPPED = 0.5  # of the words that the dictionary has
VERSIONS = 4

Labelled = list[tuple[str, str]]  # texts and their intents


def dictionary_swaps(rows: Labelled) -> Labelled:
    """Versions of each text with words translated at random, as in CoSDA-ML (Qin et al. 2020)."""
    used = {word for text, _ in rows for word in split_words(text.lower())}
    lines = map(str.split, fetch(DICTIONARY).read_text(encoding="utf-8").splitlines())
    entries = [entry for entry in lines if len(entry) == 2 and entry[0] in used]
    translations = defaultdict(list)
    for (english, _), roman in zip(entries, romanize(hindi for _, hindi in entries), strict=True):
        translations[english].append(roman)
    draws = random.Random(0)

    def swap(word: str) -> str:
        return draws.choice(translations.get(word, [word])) if draws.random() < SWAPPED else word

    return [(" ".join(map(swap, split_words(text.lower()))), label) for text, label in rows * VERSIONS]


def rewritten(rewriter: Rewriter, rows: Labelled, count: int) -> Labelled:
    found = rewriter.versions([text for text, _ in rows], count)
    pairs = ((one.text, label) for versions, (_, label) in zip(found, rows, strict=True) for one in versions)
    return list(dict.fromkeys(pairs))


def predict(rows: Labelled, texts: Sequence[str]) -> np.ndarray:
    """No setting is tuned: whoever needs the recipe has no real Hinglish to tune on."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    classifier = make_pipeline(features, LinearSVC(random_state=0))
    return classifier.fit(*zip(*rows, strict=True)).predict(texts)


def gap_closed(own: np.ndarray, english: np.ndarray, real: np.ndarray, axis: int = -1) -> np.ndarray:
    """Each array says which test rows a classifier got right."""
    return (own.mean(axis) - english.mean(axis)) / (real.mean(axis) - english.mean(axis))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    parser.add_argument("--model", help="a translator's folder (default: the released one)")
    args = parser.parse_args()
    train, test = (
        [row for row in top_rows(split) if row["domain"] in HELD_OUT_DOMAINS]
        for split in ("train", args.split)
    )
    seen = {copy_key(row[side]) for row in train for side in ("english", "hinglish")}
    test = [row for row in test if seen.isdisjoint({copy_key(row["english"]), copy_key(row["hinglish"])})]
    english, real = ([(row[side], row["intent"]) for row in train] for side in ("english", "hinglish"))
    rewriter = Rewriter.from_pretrained(args.model)
    swaps, versions = dictionary_swaps(english), rewritten(rewriter, english, VERSIONS)
    trainings = {
        "english": english,
        "dictionary_swap": swaps,
        "english_and_dictionary_swap": english + swaps,
        "rewritten_once": rewritten(rewriter, english, 1),
        "rewritten": versions,
        "english_and_rewritten": english + versions,
        "real_hinglish": real,
        "english_and_real_hinglish": english + real,
    }
    texts, labels = [row["hinglish"] for row in test], np.array([row["intent"] for row in test])
    predictions = {name: predict(rows, texts) for name, rows in trainings.items()}
    print(json.dumps({"split": args.split, "rows": len(test), "intents": len(set(labels))}))
    for name, predicted in predictions.items():
        right = [predictions[own] == labels for own in (name, "english", "real_hinglish")]
        interval = bootstrap(right, gap_closed, paired=True, method="percentile", n_resamples=2000, rng=0)
        scores = {
            "accuracy": right[0].mean(),
            "macro_f1": f1_score(labels, predicted, labels=np.unique(labels), average="macro"),
            "gap_closed": gap_closed(*right),
            **interval.confidence_interval._asdict(),
        }
        rounded = {key: round(float(score), 3) for key, score in scores.items()}
        print(json.dumps({"trained_on": name, "rows": len(trainings[name]), **rounded}))


if __name__ == "__main__":
    main()
