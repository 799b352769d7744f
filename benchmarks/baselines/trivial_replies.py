"""Translations and replies that need no training."""

from collections import Counter, defaultdict

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from baselines.interface import Experiment, Trained
from modeling_hit.words import split_words
from paradox_hit.corpora import text_key
from paradox_hit.corpora.splits import Record


def copy_source(_: Experiment) -> Trained:
    return Trained(lambda rows: [split_words(row["source"]) for row in rows])


def nearest_turn(experiment: Experiment) -> Trained:
    """The most frequent target of the training source that is nearest by TF-IDF."""
    targets: dict[str, Counter[str]] = defaultdict(Counter)
    for row in experiment.train:
        targets[text_key(row["source"])][row["target"]] += 1
    replies = [split_words(counts.most_common(1)[0][0]) for counts in targets.values()]
    features = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    index = NearestNeighbors(n_neighbors=1, metric="cosine").fit(features.fit_transform(targets))

    def predict(rows: list[Record]) -> list[list[str]]:
        _, nearest = index.kneighbors(features.transform([row["source"] for row in rows]))
        return [replies[place] for place in nearest[:, 0]]

    return Trained(predict)
