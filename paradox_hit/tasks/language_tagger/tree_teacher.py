"""A slow tagger that knows word lists and corpus counts. HIT learns from its probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from tqdm.auto import tqdm

from paradox_hit.tasks.language_tagger.lexicon import Lexicon
from paradox_hit.tasks.language_tagger.sources import LABELS, Labelled, Words

_FOLDS = 5
_HASHED_NGRAMS = 2**17
_BOOSTING_ROUNDS = 200
# How far each corpus's labels are trusted. The teacher labels in the manner of the first that it saw.
TRUST = {"ud": 1.0, "singh2018": 0.6, "icon2016": 0.15}
_TEXTS_PER_CALL = 10_000


class _Tokens(NamedTuple):
    distinct: list[str]
    word: np.ndarray  # each token's place in `distinct`
    text: np.ndarray  # each token's text

    @classmethod
    def of(cls, texts: Sequence[Words]) -> "_Tokens":
        places: dict[str, int] = {}
        word = np.array([places.setdefault(word, len(places)) for words in texts for word in words])
        return cls(list(places), word, np.repeat(np.arange(len(texts)), [len(words) for words in texts]))


class TreeTeacher:
    """A linear model judges each word alone; boosted trees then judge it among its neighbours."""

    def __init__(
        self, lexicon: Lexicon, rows: Sequence[Labelled], known_words: Sequence[tuple[str, int]]
    ) -> None:
        """`known_words` come from word lists, with their labels: they teach spelling."""
        self._lexicon = lexicon
        self._ngrams = HashingVectorizer(
            analyzer="char_wb", ngram_range=(1, 5), n_features=_HASHED_NGRAMS, alternate_sign=False
        )
        self._spelling = LogisticRegression(C=10, max_iter=200)
        self._spelling.fit(
            self._ngrams.transform([word for word, _ in known_words]), [label for _, label in known_words]
        )
        tokens = _Tokens.of(
            [row.words for row in rows] + [[word.lower() for word in row.words] for row in rows]
        )
        labels = np.tile([label for row in rows for label in row.labels], 2)
        corpus = np.array([list(TRUST).index(row.corpus) for row in rows] * 2)[tokens.text]
        trust = np.array(list(TRUST.values()))[corpus]
        self._manner = corpus.min()
        dense, features = self._describe(tokens.distinct)
        lowercase = _Tokens.of([[word.lower() for word in tokens.distinct]]).word[tokens.word]

        # The trees must see the linear model's verdicts on text that it was not fitted to.
        verdicts = np.zeros((len(labels), 2 * len(LABELS)), dtype=np.float32)
        folds = tokens.text % len(rows) % _FOLDS
        for fold in tqdm(range(_FOLDS + 1), desc="Fitting the teacher", disable=None):
            seen = folds != fold  # the last round sees everything, and stays
            cases, case = np.unique(tokens.word[seen] * len(LABELS) + labels[seen], return_inverse=True)
            weights = np.bincount(case, trust[seen] / 2) ** 0.7
            self._alone = LogisticRegression(C=8, max_iter=150, tol=1e-3)
            self._alone.fit(features[cases // len(LABELS)], cases % len(LABELS), weights)
            votes = np.zeros((lowercase.max() + 1, len(LABELS)))
            np.add.at(votes, (lowercase[seen], labels[seen]), trust[seen] / 2)
            self._votes = dict(zip(dict.fromkeys(map(str.lower, tokens.distinct)), votes, strict=True))
            verdicts[~seen] = self._verdicts(tokens.distinct, features)[tokens.word[~seen]]
        self._trees = HistGradientBoostingClassifier(
            learning_rate=0.06,
            max_iter=_BOOSTING_ROUNDS,
            min_samples_leaf=40,
            l2_regularization=5,
            max_features=0.3,
            early_stopping=False,
            random_state=0,
        )
        self._trees.fit(_in_context(tokens, dense, verdicts, corpus), labels, trust)

    def __call__(self, texts: Sequence[Words]) -> list[np.ndarray]:
        """For each text, [words, labels] probabilities."""
        probabilities = []
        for start in tqdm(range(0, len(texts), _TEXTS_PER_CALL), desc="Labelling", disable=None):
            tokens = _Tokens.of(texts[start : start + _TEXTS_PER_CALL])
            dense, features = self._describe(tokens.distinct)
            verdicts = self._verdicts(tokens.distinct, features)[tokens.word]
            context = _in_context(tokens, dense, verdicts, np.full(len(verdicts), self._manner))
            flat = self._trees.predict_proba(context).astype(np.float32)
            probabilities += np.split(flat, np.flatnonzero(np.diff(tokens.text)) + 1)
        return probabilities

    def _describe(self, words: list[str]) -> tuple[np.ndarray, sparse.csr_matrix]:
        ngrams = self._ngrams.transform(words)
        dense = np.hstack([self._lexicon.features(words), self._spelling.predict_log_proba(ngrams) / 4])
        return dense.astype(np.float32), sparse.hstack([ngrams, dense * 0.3], format="csr")

    def _verdicts(self, words: list[str], features: sparse.csr_matrix) -> np.ndarray:
        votes = np.array([self._votes.get(word.lower(), np.zeros(len(LABELS))) for word in words])
        return np.hstack([self._alone.predict_proba(features), votes / (votes.sum(1, keepdims=True) + 0.5)])


def _in_context(tokens: _Tokens, dense: np.ndarray, verdicts: np.ndarray, corpus: np.ndarray) -> np.ndarray:
    """Each token's own features, those of its neighbours, and its text's means."""
    own = dense[tokens.word]
    case = np.array([(word[0].isupper(), word.isupper(), word.isalpha()) for word in tokens.distinct])[
        tokens.word
    ]
    shared = np.hstack([verdicts[:, : len(LABELS)], case, own[:, 1:2]], dtype=np.float32)
    columns = [own, verdicts, corpus[:, None]]
    for offset in (-3, -2, -1, 1, 2, 3):
        near = np.roll(shared if abs(offset) < 3 else shared[:, :2], offset, axis=0)
        near[np.roll(tokens.text, offset) != tokens.text] = -1
        columns.append(near)
    leaning = shared[:, 0] - shared[:, 1]
    sides = [
        np.roll(leaning, offset) * (np.roll(tokens.text, offset) == tokens.text) for offset in (-2, -1, 1, 2)
    ]
    columns += [(sides[1] + sides[2])[:, None], np.sum(sides, axis=0)[:, None]]
    lengths = np.bincount(tokens.text)
    means = np.stack([np.bincount(tokens.text, column) / lengths for column in shared[:, :5].T], axis=1)
    return np.hstack([*columns, means[tokens.text]], dtype=np.float32)
