"""The report of `paradox-hit analyze`: a classifier's errors, its vectors and its attention."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.manifold import SpectralEmbedding
from sklearn.metrics import davies_bouldin_score, silhouette_score

from evaluate_metrics.formulas import sign
from paradox_hit.reports.plots import draw_confusion, draw_vectors
from paradox_hit.reports.report import AttendedText, Attention, Cell, Plot, Report, Section, Table
from paradox_hit.reports.tagged_texts import counted

_MOST_PLOTTED_LABELS = 25
_FEWEST_VECTORS = 12
_WORDS_NAMED = 3


def analysis_report(
    name: str,
    unit: str,
    *,
    gold: Sequence[str] = (),
    predicted: Sequence[str] | None = None,
    vectors: tuple[np.ndarray, Sequence[str]] | None = None,
    samples: Sequence[AttendedText] = (),
    seed: int = 0,
) -> Report:
    """`unit` is what has a label: "text" or "word". `vectors` come with their true labels."""
    results: dict[str, Any] = {"name": name, "unit": unit}
    sections: list[Section] = []
    if predicted is not None:
        pairs = Counter(zip(gold, predicted, strict=True))
        labels = [label for label, _ in Counter([*gold, *dict.fromkeys(predicted)]).most_common()]
        results["confusion"] = {
            "labels": labels,
            "counts": [[pairs[true, found] for found in labels] for true in labels],
        }
        sections += _confusion_sections(labels, np.array(results["confusion"]["counts"]), unit)
    if vectors is not None:
        results["clusters"] = _cluster_scores(*vectors, seed)
        sections += _vector_sections(*vectors, results["clusters"], unit, seed)
    if samples:
        results["attention"] = list(map(asdict, samples))
        sections += [_attention_table(samples), Attention(samples)]
    return Report(
        title=f"Inside {name}",
        summary=f"{counted(len(gold or samples), unit)}.",
        signature=sign("analyze", seed=seed),
        languages=[],
        sections=sections,
        results=results,
    )


def _confusion_sections(labels: list[str], counts: np.ndarray, unit: str) -> list[Section]:
    right, totals, errors = counts.diagonal(), counts.sum(1), counts - np.diag(counts.diagonal())
    rows: list[list[Cell]] = [
        [
            label,
            int(totals[place]),
            right[place] / totals[place] if totals[place] else None,
            right[place] / found if (found := counts[:, place].sum()) else None,
            labels[errors[place].argmax()] if errors[place].any() else "",
        ]
        for place, label in enumerate(labels)
    ]
    most = _MOST_PLOTTED_LABELS
    shares = (counts / totals.clip(min=1)[:, None])[:most, :most]
    note = f"The share of each true label's {unit}s that get each prediction."
    note += f" These are the {most} most frequent labels; the JSON has all." if len(labels) > most else ""
    return [
        Table(
            "Labels", "", ["Label", f"{unit.title()}s", "Recall", "Precision", "Most often taken for"], rows
        ),
        Plot("Confusion matrix", note, partial(draw_confusion, labels[:most], shares), 2 + len(shares) / 4),
    ]


def _cluster_scores(vectors: np.ndarray, labels: Sequence[str], seed: int) -> dict[str, Any]:
    """The scores are None where there are too few labels or distinct vectors to form groups."""
    groups = len(set(labels))
    if not 2 <= groups < len(np.unique(vectors, axis=0)):
        return {"vectors": len(vectors), "by_label": None, "by_k_means": None}

    def scores(members: Sequence[str] | np.ndarray) -> dict[str, float]:
        return {
            "silhouette": float(silhouette_score(vectors, members)),
            "davies_bouldin": float(davies_bouldin_score(vectors, members)),
        }

    clusters = KMeans(groups, n_init=4, random_state=seed).fit_predict(vectors)
    return {"vectors": len(vectors), "by_label": scores(labels), "by_k_means": scores(clusters)}


def _vector_sections(
    vectors: np.ndarray, labels: Sequence[str], scores: dict[str, Any], unit: str, seed: int
) -> list[Section]:
    note = (
        f"Of the encoder's vectors for {counted(len(vectors), unit)}. A higher silhouette and a lower "
        "Davies-Bouldin index mean tighter groups. K-means makes as many groups as there are labels, "
        "and they need not be the labels."
    )
    rows: list[list[Cell]] = [
        [title, *(scores[key].values() if scores[key] else [None, None])]
        for title, key in {"True label": "by_label", "K-means": "by_k_means"}.items()
    ]
    sections: list[Section] = [Table("Groups", note, ["Grouped by", "Silhouette", "Davies-Bouldin"], rows)]
    if len(np.unique(vectors, axis=0)) >= _FEWEST_VECTORS:
        note = f"A spectral embedding. Each point is a {unit}, in the colour of its true label."
        sections.append(
            Plot("Vectors", note, lambda figure: draw_vectors(_flatten(vectors, seed), labels, figure), 4.5)
        )
    return sections


def _flatten(vectors: np.ndarray, seed: int) -> np.ndarray:
    # Repeats of one text would be each other's only neighbours, and fly off together.
    distinct, places = np.unique(vectors, axis=0, return_inverse=True)
    embedding = SpectralEmbedding(n_neighbors=max(len(distinct) // 10, 5), random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # groups that lie wholly apart
        return embedding.fit_transform(distinct)[places.ravel()]


def _attention_table(samples: Sequence[AttendedText]) -> Table:
    rows: list[list[Cell]] = []
    for sample in samples:
        others = [place for place in np.argsort(sample.weights)[::-1] if place != sample.word]
        subject = " ".join(sample.words) if sample.word is None else sample.words[sample.word]
        attended = " ".join(sample.words[place][:20] for place in others[:_WORDS_NAMED])
        rows.append([subject[:40], sample.predicted, sample.gold, attended])
    return Table("Most attended words", "", ["", "Predicted", "True", "Attends to"], rows)
