"""The linear models to beat: an SVM on TF-IDF, and a CRF. Each takes its best setting on validation."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pycrfsuite
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from baselines.interface import Experiment, Trained
from paradox_hit.corpora.splits import Record


def tfidf_svm(experiment: Experiment) -> Trained:
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\S+", sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, sublinear_tf=True),
    )
    train = features.fit_transform([row["text"] for row in experiment.train])
    validation = features.transform([row["text"] for row in experiment.validation])
    labels = [row["label"] for row in experiment.train]
    candidates = (
        LinearSVC(C=strength, class_weight=weights, dual=True, tol=1e-2, random_state=0).fit(train, labels)
        for strength, weights in product((0.03, 0.1, 0.3, 1.0), (None, "balanced"))
    )
    best = max(candidates, key=lambda svm: experiment.score(svm.predict(validation).tolist()))
    return Trained(lambda rows: best.predict(features.transform([row["text"] for row in rows])).tolist())


def crf(experiment: Experiment) -> Trained:
    trainer = pycrfsuite.Trainer(verbose=False)
    for row in experiment.train:
        trainer.append(_features(row["tokens"]), row["tags"])
    experiment.folder.mkdir(parents=True, exist_ok=True)
    candidates = []
    for l1, l2 in [(0.1, 0.1), (0.0, 0.3)]:
        trainer.set_params({"c1": l1, "c2": l2, "max_iterations": 60, "feature.possible_transitions": True})
        trainer.train(str(file := experiment.folder / f"{l1}-{l2}.crfsuite"))
        candidates.append(partial(_tag, file))
    return Trained(max(candidates, key=lambda predict: experiment.score(predict(experiment.validation))))


def _tag(file: Path, rows: list[Record]) -> list[Any]:
    tagger = pycrfsuite.Tagger()
    with tagger.open(str(file)):
        return [tagger.tag(_features(row["tokens"])) for row in rows]


def _features(words: list[str]) -> list[list[str]]:
    padded = ["<s>", "<s>", *words, "</s>", "</s>"]
    return [list(_word_features(padded[place : place + 5])) for place in range(len(words))]


def _word_features(window: list[str]) -> Iterator[str]:
    yield from (f"word{place}={word.lower()}" for place, word in enumerate(window))
    for place, word in enumerate(window[1:4]):
        yield f"shape{place}={word.istitle()},{word.isupper()},{word.isdigit()},{word.isalpha()}"
    edged = f"<{window[2].lower()}>"
    for size in range(2, 5):
        yield from (edged[start : start + size] for start in range(len(edged) - size + 1))
