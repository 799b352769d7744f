"""Have the teacher label every text. Its verdicts are kept in a folder, so that a run can resume."""

import hashlib
from pathlib import Path

import numpy as np

from paradox_hit.atomic import atomic_file
from paradox_hit.tasks.language_tagger.lessons import texts_to_label
from paradox_hit.tasks.language_tagger.lexicon import Lexicon
from paradox_hit.tasks.language_tagger.sources import Sources
from paradox_hit.tasks.language_tagger.tree_teacher import TreeTeacher
from paradox_hit.tasks.language_tagger.word_lists import WordLists


def teach(sources: Sources, lists: WordLists, work: Path) -> list[np.ndarray]:
    """For each of `texts_to_label`, [words, labels] probabilities."""
    texts = texts_to_label(sources)
    file = work / f"{hashlib.sha256(repr((texts, sources.labelled)).encode()).hexdigest()[:12]}.npy"
    if not file.is_file():
        known = [(word, label) for label, words in enumerate(lists.by_label()) for word in words]
        chances = np.concatenate(TreeTeacher(Lexicon(sources, lists), sources.labelled, known)(texts))
        with atomic_file(file) as scratch, scratch.open("wb") as stream:
            np.save(stream, chances)
    return np.split(np.load(file), np.cumsum([len(words) for words in texts[:-1]]))
