"""Look into a HIT checkpoint: its errors, its vectors and its attention (HIT, chapter 7)."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from transformers import PreTrainedModel

from modeling_hit import HitTokenizer
from modeling_hit.attended import MOST_WORDS, attended
from modeling_hit.words import split_words
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora import NAMED_SETS
from paradox_hit.corpora.columns import Columns, MissingColumnError
from paradox_hit.corpora.sources import read_rows
from paradox_hit.errors import InputError
from paradox_hit.reports import Report
from paradox_hit.reports.analysis import analysis_report
from paradox_hit.reports.report import AttendedText
from paradox_hit.tasks.hit.evaluation import rows_of
from paradox_hit.tasks.hit.head import Example, Head
from paradox_hit.tasks.hit.model_setup import HEADS

_MOST_VECTORS = 2000
_SAMPLES_OF_EACH_KIND = 6
_WORDS_AROUND = 16  # on each side of a tagged word, so that a long text is not repeated for each of its words
_TAGGING = "token-classification"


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
