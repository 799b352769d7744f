"""The student's examples: texts in both scripts, with each word's probabilities for both tasks."""

import hashlib
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from paradox_hit.atomic import atomic_file
from paradox_hit.languages.scripts import is_devanagari, romanize
from paradox_hit.tasks.word_taggers.forms import Texts, in_devanagari
from paradox_hit.tasks.word_taggers.linear_teacher import LinearTeacher
from paradox_hit.tasks.word_taggers.tag_sets import NER, TAG_SETS, Tagged, TagSet, log_probabilities, one_hot
from paradox_hit.tasks.word_taggers.teacher import Teacher

LINEAR_SHARES = {"ner": 0.2, "pos": 0.5}  # of the teachers' logits, chosen on validation
_TEXTS_PER_FILE = 4000


@dataclass
class Example:
    """`copies` are the same words in the other script. `swapped` is the chance that a name is replaced."""

    words: list[str]
    copies: list[list[str]]
    probabilities: np.ndarray = field(repr=False)  # [words, LABELS]
    swapped: float = 0.25


class Teachers:
    """Labels texts by the blend of XLM-R and the SVMs. `work` keeps XLM-R's answers for a later run."""

    def __init__(self, teacher: Path, labelled: dict[str, list[Tagged]], work: Path) -> None:
        self._teacher, self._work = teacher, work
        self._linear = {task: LinearTeacher(TAG_SETS[task], rows) for task, rows in labelled.items()}

    def __call__(self, texts: Texts) -> list[np.ndarray]:
        parts = (texts[start : start + _TEXTS_PER_FILE] for start in range(0, len(texts), _TEXTS_PER_FILE))
        logits = np.concatenate(list(map(self._kept_logits, parts)))
        for task, linear in self._linear.items():
            own = logits[:, TAG_SETS[task].columns]
            own += LINEAR_SHARES[task] * (np.concatenate(linear(texts)) - own)
        probabilities = log_probabilities(torch.from_numpy(logits)).exp().numpy()
        return np.split(probabilities, np.cumsum([len(words) for words in texts[:-1]]))

    def _kept_logits(self, texts: Texts) -> np.ndarray:
        record = (self._teacher / "training.json").read_text(encoding="utf-8")
        file = self._work / f"{hashlib.sha256(repr((record, texts)).encode()).hexdigest()[:12]}.npy"
        if not file.is_file():
            logits = np.concatenate(Teacher.from_pretrained(self._teacher)(texts))
            with atomic_file(file) as scratch, scratch.open("wb") as stream:
                np.save(stream, logits)
        return np.load(file)


Labeller = Callable[[Texts], list[np.ndarray]]


def unlabelled_examples(texts: Sequence[list[str]], label: Labeller) -> list[Example]:
    copies = [iter(other_script(texts[start::2], english=bool(start))) for start in range(2)]
    return [
        Example(words, [next(copies[row % 2])], probabilities)
        for row, (words, probabilities) in enumerate(zip(texts, label(texts), strict=True))
    ]


def labelled_examples(rows: Sequence[Tagged], tag_set: TagSet, label: Labeller) -> list[Example]:
    """The rows' own tags stand for `tag_set`, and the teachers' for the other task."""
    texts = [row.words for row in rows]
    copies = zip(other_script(texts, english=False), other_script(texts, english=True), strict=True)
    examples = list(map(Example, texts, map(list, copies), label(texts)))
    for example, row in zip(examples, rows, strict=True):
        example.probabilities[:, tag_set.columns] = one_hot(row.tags)[:, tag_set.columns]
    return examples


def unlabel_missed_names(
    examples: Iterable[Example], names: Iterable[list[str]], rows: Iterable[Tagged]
) -> None:
    """The teachers miss many brands and towns, and the student must not learn that from them.

    So a listed name that they tag `O` gets no label, unless `rows` show it to be an ordinary word too.
    """
    ordinary = {word.lower() for row in rows for word, tag in zip(*row, strict=True) if tag == "O"}
    listed = {name[0].lower() for name in names if len(name) == 1} - ordinary
    for example in examples:
        for place, tag in enumerate(NER.likeliest(example.probabilities)):
            if tag == "O" and example.words[place].lower() in listed:
                example.probabilities[place, NER.columns] = 0


def other_script(texts: Sequence[list[str]], english: bool) -> list[list[str]]:
    """A text with Devanagari comes back in Roman letters, and any other in Devanagari."""
    has_devanagari = [any(map(is_devanagari, words)) for words in texts]
    kinds = list(zip(texts, has_devanagari, strict=True))
    roman = iter(romanize(chain(*(words for words, has in kinds if has)), random.Random(0)))
    devanagari = iter(in_devanagari([words for words, has in kinds if not has], english))
    return [[next(roman) or word for word in words] if has else next(devanagari) for words, has in kinds]
