"""Score a system and the trivial systems against the same references, with bootstrap intervals."""

import random
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from evaluate_metrics import LanguageTagger
from evaluate_metrics.adapters import Tagger
from evaluate_metrics.formulas import Tags, bleu_scores, cmi_distance, reference_count, rouge_1, rouge_l, sign
from evaluate_metrics.input_checks import as_authors, as_pairs
from evaluate_metrics.tagging import TaggedText, tag_pairs
from paradox_hit.corpora import copy_key
from paradox_hit.errors import InputError
from paradox_hit.reports.tagged_texts import frequent_words, languages_by_frequency, mixing_table

PAIR_METRICS = ("cm_bleu", "cm_rouge1", "cm_rougeL")


def pair_scores(generated: Sequence[Tags], real: Sequence[Sequence[Tags]]) -> dict[str, list[float]]:
    """Each of PAIR_METRICS for each generated text."""
    rouges = (list(map(rouge, generated, real)) for rouge in (rouge_1, rouge_l))
    return dict(zip(PAIR_METRICS, (bleu_scores(generated, real), *rouges), strict=True))


def cm_scores(
    predictions: str | Sequence[str],
    references: str | Sequence[str | Sequence[str]],
    authors: Sequence[str] | None = None,
    tagger: Tagger = None,
) -> dict[str, Any]:
    """cm_bleu, cm_rouge1, cm_rougeL and cm_ks, as the `evaluate` modules give them, and a signature."""
    texts, groups = as_pairs(predictions, references)
    if not texts:
        raise InputError("There is nothing to score: the list of predictions is empty.")
    authors = None if authors is None else as_authors(authors, texts)
    tagger = LanguageTagger.of(tagger)
    generated, real = tag_pairs(tagger, texts, groups)
    unit = "text" if authors is None else "author"
    return {
        **{name: fmean(scores) for name, scores in pair_scores(generated, real).items()},
        "cm_ks": cmi_distance(generated, real, authors),
        "signature": sign("cm_scores", unit=unit, references=reference_count(groups), **tagger.settings),
    }


RESAMPLES = 1000
SCORES = (*PAIR_METRICS, "cm_ks", "cmi_correlation", "share_correlation")
_PERCENTILES = (2.5, 97.5)
_VALUES_PER_BATCH = 500_000


@dataclass(frozen=True)
class Resampled:
    """A score, and what it came to on each resample. NaN stands for undefined."""

    value: float
    resamples: np.ndarray

    def __sub__(self, other: "Resampled") -> "Resampled":
        return Resampled(self.value - other.value, self.resamples - other.resamples)

    def to_dict(self) -> dict:
        if np.isnan(self.value):
            return {"value": None, "interval": None}
        defined = self.resamples[~np.isnan(self.resamples)]
        interval = np.percentile(defined, _PERCENTILES).tolist() if len(defined) else None
        return {"value": self.value, "interval": interval}


def resample_scores(authors: pd.DataFrame, seed: int) -> dict[str, Resampled]:
    """`authors` holds each author's means and number of texts.

    Systems that share a seed share their resamples, so that their differences have intervals too.
    """
    statistic = partial(_scores, {name: column.to_numpy() for name, column in authors.items()})
    everyone = np.arange(len(authors))
    with warnings.catch_warnings():
        # Constant outputs have no correlation, and KS's p-value is not used.
        warnings.simplefilter("ignore", RuntimeWarning)
        values = statistic(everyone)
        resamples = np.empty((len(SCORES), 0))
        if len(authors) > 1:
            resamples = stats.bootstrap(
                (everyone,),
                statistic,
                n_resamples=RESAMPLES,
                batch=_VALUES_PER_BATCH // len(authors) + 1,
                method="percentile",
                random_state=np.random.default_rng(seed),
            ).bootstrap_distribution
            # Resampling adds noise, and noise inflates a distance: near 0, every resample would exceed it.
            row = SCORES.index("cm_ks")
            resamples[row] = np.clip(resamples[row] - np.median(resamples[row]) + values[row], 0, 1)
    return {name: Resampled(float(values[row]), resamples[row]) for row, name in enumerate(SCORES)}


def _scores(columns: Mapping[str, np.ndarray], chosen: np.ndarray, axis: int = -1) -> np.ndarray:
    drawn = {name: column[chosen] for name, column in columns.items()}  # each (resamples, authors)
    means = [np.average(drawn[name], axis, weights=drawn["texts"]) for name in PAIR_METRICS]
    distance = stats.ks_2samp(drawn["cmi"], drawn["real_cmi"], method="asymp", axis=axis).statistic
    correlations = [
        stats.pearsonr(drawn[name], drawn[f"real_{name}"], axis=axis).statistic
        if chosen.shape[axis] > 2  # a line fits any two points
        else np.full_like(distance, np.nan)
        for name in ("cmi", "share")
    ]
    return np.stack([*means, distance, *correlations])


class Variety:
    """How varied and how new a set of texts is. The CM metrics see neither."""

    def __init__(self, training_texts: Iterable[str], seeded: bool) -> None:
        self._seeded = seeded
        self._training = {" ".join(self._words(text)) for text in training_texts}

    def measure(self, texts: Sequence[str]) -> dict[str, float | None]:
        sequences = [self._words(text) for text in texts]
        copies = [bool(words) and " ".join(words) in self._training for words in sequences]
        return {
            "distinct_texts": _distinct_share(sequences),
            "distinct_1": _distinct_share([word for words in sequences for word in words]),
            "distinct_2": _distinct_share([pair for words in sequences for pair in pairwise(words)]),
            "copy_share": fmean(copies) if self._training else None,
            "empty_share": fmean(not words for words in sequences),
        }

    def _words(self, text: str) -> tuple[str, ...]:
        if self._seeded:  # the seed word was given, so it shows neither variety nor novelty
            text = " ".join(text.split()[1:])
        return tuple(copy_key(text).split())


def _distinct_share(items: Sequence[Hashable]) -> float:
    return len(set(items)) / max(len(items), 1)


# Systems that need no model. A score means little until it beats theirs.
TRIVIAL_SYSTEMS = {
    "fixed_text": "one fixed text",
    "random_text": "random training text",
    "earlier_text": "author's earlier text",
    "last_text": "author's last text",
}
_FIXED_TEXT_CANDIDATES = 100
_FIXED_TEXT_REFERENCES = 300


def trivial_outputs(
    authors: Sequence[str],
    training_authors: Sequence[str],
    training_texts: Sequence[str],
    tagger: LanguageTagger,
    seed: int,
) -> dict[str, list[str]]:
    """Each system's output for each of `authors`. An author without training texts gets a random one."""
    if not training_texts:
        return {}
    rng = random.Random(seed)
    histories = defaultdict(list)
    for author, text in zip(training_authors, training_texts, strict=True):
        histories[author].append(text)
    random_texts = rng.choices(training_texts, k=len(authors))
    outputs = {
        "fixed_text": [_best_fixed_text(training_texts, tagger, rng)] * len(authors),
        "random_text": random_texts,
    }
    if any(author and author in histories for author in authors):
        pools = [histories.get(author, [text]) for author, text in zip(authors, random_texts, strict=True)]
        outputs["earlier_text"] = [rng.choice(pool) for pool in pools]
        outputs["last_text"] = [pool[-1] for pool in pools]
    return outputs


def _best_fixed_text(texts: Sequence[str], tagger: LanguageTagger, rng: random.Random) -> str:
    """The candidate with the best CM BLEU against other training texts. It never sees a reference."""
    sample = rng.sample(texts, min(len(texts), _FIXED_TEXT_REFERENCES))
    tags = tagger(sample)

    def total_bleu(place: int) -> float:
        others = [[other] for other in tags[:place] + tags[place + 1 :]]
        return sum(bleu_scores([tags[place]] * len(others), others))

    return sample[max(range(min(len(sample), _FIXED_TEXT_CANDIDATES)), key=total_bleu)]


def with_seed_words(texts: Sequence[str], references: Sequence[str]) -> list[str]:
    """Each text with its first word replaced by that of its reference."""
    return [
        " ".join(reference.split()[:1] + text.split()[1:])
        for text, reference in zip(texts, references, strict=True)
    ]


_CORRELATIONS = ("cmi_correlation", "share_correlation")


@dataclass(frozen=True)
class ScoredOutputs:
    """One system's outputs. `by_unit` has a row for each author, or for each text if there is one author."""

    texts: list[TaggedText]
    by_text: pd.DataFrame
    by_unit: pd.DataFrame
    scores: dict[str, Resampled]
    variety: dict[str, float | None]

    def to_dict(self) -> dict[str, Any]:
        scores = {name: score.to_dict() for name, score in self.scores.items()}
        return {**scores, **_mean_mixing(self.by_text), **self.variety}

    def metric_correlations(self) -> pd.DataFrame:
        """CM KS belongs to the whole set, so each author's gap in CMI stands for it."""
        table = self.by_unit
        gaps = {f"{name}_gap": (table[name] - table[f"real_{name}"]).abs() for name in ("cmi", "words")}
        return table[list(PAIR_METRICS)].assign(**gaps).round(10).corr(min_periods=3)


class Comparison:
    """Holds what every system is measured against."""

    def __init__(
        self,
        references: list[str],
        authors: list[str],
        training_texts: list[str],
        tagger: LanguageTagger,
        seed: int,
    ) -> None:
        self.references, self.authors = references, authors
        self.real = tagger.annotate(references)
        self.languages = languages_by_frequency(self.real, "the references")
        self.real_by_text = mixing_table([text.tags for text in self.real], self.languages[0])
        # One author's mean is no distribution, and resampling one author tells nothing.
        self.unit = "author" if len(set(authors)) > 1 else "text"
        self._variety = cache(partial(Variety, training_texts))
        self._tagger, self._seed = tagger, seed

    def score(self, outputs: Sequence[str], seeded: bool) -> ScoredOutputs:
        texts = self._tagger.annotate(outputs)
        generated, real = [text.tags for text in texts], [[text.tags] for text in self.real]
        by_text = mixing_table(generated, self.languages[0]).join(self.real_by_text.add_prefix("real_"))
        by_text = by_text.assign(**pair_scores(generated, real))
        groups = by_text.groupby(np.array(self.authors, object) if self.unit == "author" else by_text.index)
        # KS counts ties, so means that differ only by rounding errors must come out equal.
        by_unit = groups.mean().round(12).assign(texts=groups.size())
        scores = resample_scores(by_unit, self._seed)
        if self.unit == "text":
            scores |= dict.fromkeys(_CORRELATIONS, Resampled(np.nan, np.empty(0)))
        return ScoredOutputs(texts, by_text, by_unit, scores, self._variety(seeded).measure(outputs))

    def condition_results(
        self, system: ScoredOutputs, trivial: Mapping[str, ScoredOutputs], seeded: bool
    ) -> dict[str, Any]:
        correlations = system.metric_correlations()
        return {
            "system": system.to_dict(),
            "trivial_systems": {name: outputs.to_dict() for name, outputs in trivial.items()},
            "margins": {score: _margin(system, trivial, score) for score in SCORES},
            "real": {**_mean_mixing(self.real_by_text), **self._variety(seeded).measure(self.references)},
            "metric_correlations": correlations.astype(object).where(correlations.notna(), None).to_dict(),
            "frequent_words": frequent_words(system.texts),
            "by_author": system.by_unit.to_dict("index") if self.unit == "author" else {},
        }


def _mean_mixing(by_text: pd.DataFrame) -> dict[str, float]:
    return {f"mean_{name}": float(by_text[name].mean()) for name in ("cmi", "share", "words")}


def _margin(system: ScoredOutputs, trivial: Mapping[str, ScoredOutputs], score: str) -> dict[str, Any] | None:
    """How far the system is ahead of the trivial system that does best on this score."""
    baselines = {name: outputs.scores[score] for name, outputs in trivial.items()}
    defined = [name for name, baseline in baselines.items() if not np.isnan(baseline.value)]
    own = system.scores[score]
    if not defined or np.isnan(own.value):
        return None
    lower_is_better = score == "cm_ks"
    best = (min if lower_is_better else max)(defined, key=lambda name: baselines[name].value)
    lead = (baselines[best] - own if lower_is_better else own - baselines[best]).to_dict()
    low, high = lead["interval"] or (0, 0)
    return {"over": best, **lead, "standing": "ahead" if low > 0 else "behind" if high < 0 else "unclear"}
