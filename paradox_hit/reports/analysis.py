"""Look into a HIT checkpoint: its errors, its vectors and its attention (HIT, chapter 7)."""

import random
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from sklearn.cluster import KMeans
from sklearn.manifold import SpectralEmbedding
from sklearn.metrics import davies_bouldin_score, silhouette_score
from transformers import PreTrainedModel

from evaluate_metrics.formulas import sign
from modeling_hit import HitTokenizer
from modeling_hit.attended import MOST_WORDS, attended
from modeling_hit.words import split_words
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora import NAMED_SETS
from paradox_hit.corpora.columns import Columns, MissingColumnError
from paradox_hit.corpora.sources import read_rows
from paradox_hit.errors import InputError
from paradox_hit.reports.plots import draw_confusion, draw_vectors
from paradox_hit.reports.report import AttendedText, Attention, Cell, Plot, Report, Section, Table
from paradox_hit.reports.tagged_texts import counted
from paradox_hit.tasks.hit.evaluation import rows_of
from paradox_hit.tasks.hit.head import Example, Head
from paradox_hit.tasks.hit.model_setup import HEADS

_MOST_VECTORS = 2000
_SAMPLES_OF_EACH_KIND = 6
_WORDS_AROUND = 16  # on each side of a tagged word, so that a long text is not repeated for each of its words
_TAGGING = "token-classification"
_MOST_PLOTTED_LABELS = 25
_FEWEST_VECTORS = 12
_WORDS_NAMED = 3


@torch.no_grad()
def analyze_hit(
    checkpoint: str | Path,
    data: str | Path,
    split: str = "validation",
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    device: str | torch.device | None = None,
) -> Report:
    """On labelled or tagged `data`. A checkpoint that predicts no labels gets only its vectors examined."""
    model, tokenizer, task = _load(checkpoint, device)
    data_task = task or _task_of_data(data, columns)
    head = HEADS[data_task](model.config, tokenizer)
    examples = [head.prepare(head.read(row)) for row in rows_of(data, data_task, split, columns)[0]]
    examples = head.with_model_labels(examples) if task else examples
    rng, tags_words = random.Random(seed), data_task == _TAGGING
    # One item for each label: a text, or a word of one.
    items = [(row, word) for row, one in enumerate(examples) for word in _labelled_words(one, tags_words)]
    gold = _flat([example.target for example in examples], tags_words)
    predicted = None
    samples: list[AttendedText] = []
    if task:
        predicted = _flat(head.predict(model, examples), tags_words)
        for place in _right_and_wrong(gold, predicted, rng):
            row, word = items[place]
            if len(words := examples[row].words) <= MOST_WORDS:
                samples += _attention(model, tokenizer, words, {word: predicted[place]}, gold[place])
    drawn = sorted(rng.sample(range(len(items)), min(len(items), _MOST_VECTORS)))
    vectors = _vectors(model, head, examples, [items[place] for place in drawn])
    return analysis_report(
        f"{Path(checkpoint).resolve().name} on {Path(data).name}, {split}",
        "word" if tags_words else "text",
        gold=gold,
        predicted=predicted,
        vectors=(vectors, [gold[place] for place in drawn]),
        samples=samples,
        seed=seed,
    )


@torch.no_grad()
def explain_hit(
    checkpoint: str | Path,
    texts: Sequence[str],
    labels: Sequence[str] = (),
    device: str | torch.device | None = None,
) -> Report:
    """What the prediction for each text, or for each of its words, attends to. `labels` are for zero-shot."""
    model, tokenizer, task = _load(checkpoint, device)
    if task is None:
        raise InputError(f"{checkpoint} predicts no labels. Give a classifier or a tagger.")
    head = HEADS[task](model.config, tokenizer)
    if head.matches_labels != bool(labels):
        raise InputError("A zero-shot model needs --labels to choose from, and no other model takes them.")
    examples = [head.prepare(Example(split_words(text), features=labels)) for text in texts]
    if not all(1 <= len(example.words) <= MOST_WORDS for example in examples):
        raise InputError(f"Each text must have from 1 to {MOST_WORDS:,} words.")
    samples: list[AttendedText] = []
    for example, found in zip(examples, head.predict(model, examples), strict=True):
        predictions: dict[int | None, str] = dict(enumerate(found)) if task == _TAGGING else {None: found}
        samples += _attention(model, tokenizer, example.words, predictions)
    return analysis_report(
        Path(checkpoint).resolve().name, "word" if task == _TAGGING else "text", samples=samples
    )


def _load(
    checkpoint: str | Path, device: str | torch.device | None
) -> tuple[PreTrainedModel, HitTokenizer, str | None]:
    """The task is None unless the model predicts labels."""
    model, tokenizer = load_checkpoint(str(checkpoint), "hit")
    tasks = (
        task for task, head in HEADS.items() if head.is_head_of(model.config) and not head.predicts_words
    )
    return model.to(device or PartialState().device), tokenizer, next(tasks, None)


def _task_of_data(data: str | Path, columns: Mapping[str, str] | None) -> str:
    named = NAMED_SETS.get(str(data))
    has_tags = named.task == _TAGGING if named else "tags" in (columns or {})
    if not (named or columns):
        with suppress(MissingColumnError):
            has_tags = bool(read_rows(data, Columns(["tokens", "tags"])))
    return _TAGGING if has_tags else "text-classification"


def _labelled_words(example: Example, tags_words: bool) -> Sequence[int | None]:
    return range(len(example.words)) if tags_words else [None]


def _flat(labels: list, tags_words: bool) -> list[str]:
    return list(chain.from_iterable(labels)) if tags_words else labels


def _right_and_wrong(gold: list[str], predicted: list[str], rng: random.Random) -> Iterator[int]:
    for is_right in (True, False):
        places = [place for place, label in enumerate(gold) if (label == predicted[place]) == is_right]
        yield from rng.sample(places, min(len(places), _SAMPLES_OF_EACH_KIND))


def _attention(
    model: PreTrainedModel,
    tokenizer: HitTokenizer,
    words: list[str],
    predictions: Mapping[int | None, str],
    gold: str | None = None,
) -> Iterator[AttendedText]:
    """`predictions` are by a word's index, or under None for the whole text."""
    weights, characters = attended(model, tokenizer, words)
    for word, label in predictions.items():
        if word is None:
            yield AttendedText(words, None, label, gold, weights.mean(0).tolist(), characters)
        else:
            near = slice(max(word - _WORDS_AROUND, 0), word + _WORDS_AROUND + 1)
            yield AttendedText(
                words[near], word - near.start, label, gold, weights[word, near].tolist(), characters[near]
            )


def _vectors(
    model: PreTrainedModel, head: Head, examples: list[Example], items: list[tuple[int, int | None]]
) -> np.ndarray:
    rows = list(dict.fromkeys(row for row, _ in items))
    states = {}
    for places, inputs in head.batches([examples[row] for row in rows], model.device):
        for place, own in zip(places, model.base_model(**inputs).last_hidden_state, strict=True):
            states[rows[place]] = own[: len(examples[rows[place]].words)].float().cpu().numpy()
    return np.stack([states[row].mean(0) if word is None else states[row][word] for row, word in items])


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
