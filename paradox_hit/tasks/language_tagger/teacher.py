"""The tagger's teacher: a slow model that knows word lists and corpus counts, and labels HIT's text."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from tqdm.auto import tqdm

from modeling_hit.words import can_have_language
from paradox_hit.atomic import atomic_file
from paradox_hit.languages.scripts import is_devanagari
from paradox_hit.languages.word_lists import WordLists
from paradox_hit.tasks.language_tagger.sources import LABELS, Labelled, Sources, Words

_FOLDS = 5
_HASHED_NGRAMS = 2**17
_BOOSTING_ROUNDS = 200
# How much each corpus's labels count. The corpora differ in their conventions, so the corpus is a feature,
# and new text is labelled as the first of these that is trained on would label it.
_CORPUS_WEIGHTS = {"ud": 1.0, "singh2018": 0.6, "icon2016": 0.15}
_TEXTS_PER_CALL = 10_000


def label_with_teacher(sources: Sources, lists: WordLists, work: Path) -> list[np.ndarray]:
    """[words, labels] probabilities for each text to label. `work` keeps them for a resumed run."""
    texts = sources.texts_to_label()
    file = work / f"{hashlib.sha256(repr((texts, sources.labelled)).encode()).hexdigest()[:12]}.npy"
    if not file.is_file():
        known = [(word, label) for label, words in enumerate(lists.by_label()) for word in words]
        probabilities = np.concatenate(
            TreeTeacher(WordFeatures(sources, lists), sources.labelled, known)(texts)
        )
        with atomic_file(file) as scratch, scratch.open("wb") as stream:
            np.save(stream, probabilities)
    return np.split(np.load(file), np.cumsum([len(words) for words in texts[:-1]]))


class Rate:
    """How often something holds for a lowercased word, drawn towards `prior` for a rare word."""

    def __init__(self, cases: Iterable[tuple[str, float]], prior: float) -> None:
        self._sums: dict[str, list[float]] = defaultdict(lambda: [prior / 2, 0.5])
        for word, value in cases:
            sums = self._sums[word.lower()]
            sums[0] += value
            sums[1] += 1

    def __getitem__(self, word: str) -> float:
        sums = self._sums.get(word)
        return sums[0] / sums[1] if sums else -1.0


class WordFeatures:
    """What unlabelled text and word lists say about each word, whatever its sentence."""

    def __init__(self, sources: Sources, lists: WordLists) -> None:
        mixed = sources.mixed + [row.words for row in sources.labelled]
        self._counts = [
            Counter(word.lower() for words in texts for word in words) for texts in (sources.english, mixed)
        ]
        self._lists = lists
        # Capitals inside a sentence mark names, unless the writer puts them everywhere or nowhere.
        cased = [words for words in mixed + sources.english if 0 < _capitalised_share(words) < 0.5]
        inner = [word for words in cased for before, word in pairwise(words) if before[-1] not in '.!?":']
        self._rates = [
            Rate(((word, word.istitle()) for word in inner), 0.1),
            Rate(((word, word.isupper()) for word in inner), 0.05),
            Rate(
                (case for words, is_name in sources.names for case in zip(words, is_name, strict=True)), 0.1
            ),
            Rate((case for pair in sources.pairs for case in _kept_in_translation(*pair)), 0.4),
            Rate((case for words in mixed for case in self._neighbours(words, -1)), 0),
            Rate((case for words in mixed for case in self._neighbours(words, 1)), 0),
        ]

    def features(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._describe(word) for word in words], dtype=np.float32)

    def _describe(self, word: str) -> list[float]:
        lower = word.lower()
        forms = (lower, lower.title(), lower.upper())
        return [
            self._englishness(lower),
            *(math.log1p(counts[lower]) / 3 for counts in self._counts),
            *(
                math.log(shares.get(lower, 0) * 1e8 + 1) / 5
                for shares in (self._lists.english, self._lists.romanized)
            ),
            *(rate[lower] for rate in self._rates),
            *(
                1 - math.log(ranks[form] + 1) / 12 if form in ranks else -0.3
                for ranks in self._lists.ranks
                for form in forms
            ),
            min(len(word), 15) / 5,
            word.istitle(),
            word.isupper(),
            word.islower(),
            word.isalpha(),
            can_have_language(word),
            is_devanagari(word),
        ]

    def _englishness(self, lower: str) -> float:
        english, mixed = (float(counts[lower]) for counts in self._counts)
        english += 3e5 * self._lists.english.get(lower, 0)
        hindi = 1e5 * self._lists.romanized.get(lower, 0)
        return math.log((english + 0.1) / (hindi + 0.3 * mixed + 0.1)) / 2

    def _neighbours(self, words: Words, step: int) -> Iterable[tuple[str, float]]:
        """Each word with how English its neighbour on one side is."""
        spoken = [word.lower() for word in words if word.isalpha()][::step]
        return zip(spoken, map(self._englishness, spoken[1:]), strict=False)


def _capitalised_share(words: Words) -> float:
    return sum(word[0].isupper() for word in words[1:]) / len(words)


def _kept_in_translation(english: Words, hinglish: Words) -> Iterable[tuple[str, float]]:
    """English words and names stand in the translation too. Hindi words do not."""
    translation = {word.lower() for word in english}
    return ((word, word.lower() in translation) for word in hinglish)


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
        self, word_features: WordFeatures, rows: Sequence[Labelled], known_words: Sequence[tuple[str, int]]
    ) -> None:
        """`known_words` come from word lists, with their labels: they label_with_teacher spelling."""
        self._word_features = word_features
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
        corpus = np.array([list(_CORPUS_WEIGHTS).index(row.corpus) for row in rows] * 2)[tokens.text]
        sample_weights = np.array(list(_CORPUS_WEIGHTS.values()))[corpus]
        self._corpus = corpus.min()
        dense, features = self._describe(tokens.distinct)
        lowercase = _Tokens.of([[word.lower() for word in tokens.distinct]]).word[tokens.word]

        # The trees must see the linear model's predictions on text that it was not fitted to.
        predictions = np.zeros((len(labels), 2 * len(LABELS)), dtype=np.float32)
        folds = tokens.text % len(rows) % _FOLDS
        for fold in tqdm(range(_FOLDS + 1), desc="Fitting the teacher", disable=None):
            seen = folds != fold  # the last round sees everything, and stays
            cases, case = np.unique(tokens.word[seen] * len(LABELS) + labels[seen], return_inverse=True)
            weights = np.bincount(case, sample_weights[seen] / 2) ** 0.7
            self._word_classifier = LogisticRegression(C=8, max_iter=150, tol=1e-3)
            self._word_classifier.fit(features[cases // len(LABELS)], cases % len(LABELS), weights)
            votes = np.zeros((lowercase.max() + 1, len(LABELS)))
            np.add.at(votes, (lowercase[seen], labels[seen]), sample_weights[seen] / 2)
            self._votes = dict(zip(dict.fromkeys(map(str.lower, tokens.distinct)), votes, strict=True))
            predictions[~seen] = self._predict_alone(tokens.distinct, features)[tokens.word[~seen]]
        self._trees = HistGradientBoostingClassifier(
            learning_rate=0.06,
            max_iter=_BOOSTING_ROUNDS,
            min_samples_leaf=40,
            l2_regularization=5,
            max_features=0.3,
            early_stopping=False,
            random_state=0,
        )
        self._trees.fit(_in_context(tokens, dense, predictions, corpus), labels, sample_weights)

    def __call__(self, texts: Sequence[Words]) -> list[np.ndarray]:
        """For each text, [words, labels] probabilities."""
        probabilities = []
        for start in tqdm(range(0, len(texts), _TEXTS_PER_CALL), desc="Labelling", disable=None):
            tokens = _Tokens.of(texts[start : start + _TEXTS_PER_CALL])
            dense, features = self._describe(tokens.distinct)
            predictions = self._predict_alone(tokens.distinct, features)[tokens.word]
            context = _in_context(tokens, dense, predictions, np.full(len(predictions), self._corpus))
            flat = self._trees.predict_proba(context).astype(np.float32)
            probabilities += np.split(flat, np.flatnonzero(np.diff(tokens.text)) + 1)
        return probabilities

    def _describe(self, words: list[str]) -> tuple[np.ndarray, sparse.csr_matrix]:
        ngrams = self._ngrams.transform(words)
        dense = np.hstack([self._word_features.features(words), self._spelling.predict_log_proba(ngrams) / 4])
        return dense.astype(np.float32), sparse.hstack([ngrams, dense * 0.3], format="csr")

    def _predict_alone(self, words: list[str], features: sparse.csr_matrix) -> np.ndarray:
        votes = np.array([self._votes.get(word.lower(), np.zeros(len(LABELS))) for word in words])
        return np.hstack(
            [self._word_classifier.predict_proba(features), votes / (votes.sum(1, keepdims=True) + 0.5)]
        )


def _in_context(
    tokens: _Tokens, dense: np.ndarray, predictions: np.ndarray, corpus: np.ndarray
) -> np.ndarray:
    """Each token's own features, those of its neighbours, and its text's means."""
    own = dense[tokens.word]
    case = np.array([(word[0].isupper(), word.isupper(), word.isalpha()) for word in tokens.distinct])[
        tokens.word
    ]
    shared = np.hstack([predictions[:, : len(LABELS)], case, own[:, 1:2]], dtype=np.float32)
    columns = [own, predictions, corpus[:, None]]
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
