"""Have the teachers label every text. Their verdicts are kept in a folder, so that a run can resume."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from paradox_hit.atomic import atomic_file
from paradox_hit.tasks.language_tagger.lessons import texts_to_label
from paradox_hit.tasks.language_tagger.lexicon import Lexicon
from paradox_hit.tasks.language_tagger.sources import Sources, Words
from paradox_hit.tasks.language_tagger.transformer_teacher import TransformerTeacher
from paradox_hit.tasks.language_tagger.tree_teacher import TreeTeacher
from paradox_hit.tasks.language_tagger.word_lists import WordLists


def teach(sources: Sources, lists: WordLists, transformer_words: int, work: Path) -> list[np.ndarray]:
    """Probabilities for `texts_to_label`. XLM-R adds its view on the texts that the trees doubt most."""
    texts = texts_to_label(sources)
    folder = work / hashlib.sha256(repr((texts, sources.labelled)).encode()).hexdigest()[:12]

    def trees() -> TreeTeacher:
        known = [(word, label) for label, words in enumerate(lists.by_label()) for word in words]
        return TreeTeacher(Lexicon(sources, lists), sources.labelled, known)

    def transformer() -> TransformerTeacher:
        return TransformerTeacher(sources.labelled, sources.validation, folder / "xlm-r")

    taught = _verdicts(trees, texts, folder / "trees.npy")
    if doubted := most_doubted(taught, transformer_words):
        second = _verdicts(transformer, [texts[row] for row in doubted], folder / f"xlm-r-{len(doubted)}.npy")
        for row, chances in zip(doubted, second, strict=True):
            taught[row] = (taught[row] + chances) / 2
    return taught


def most_doubted(taught: Sequence[np.ndarray], words: int) -> list[int]:
    """The places of the texts with the most doubt for each word, up to so many words in all."""
    order = np.argsort([chances.max(1).mean() for chances in taught], kind="stable")
    return order[np.cumsum([len(taught[row]) for row in order]) <= words].tolist()


def _verdicts(
    make_teacher: Callable[[], Callable[[Sequence[Words]], list[np.ndarray]]], texts: list[Words], file: Path
) -> list[np.ndarray]:
    if not file.is_file():
        chances = np.concatenate(make_teacher()(texts))
        with atomic_file(file) as scratch, scratch.open("wb") as stream:
            np.save(stream, chances)
    return np.split(np.load(file), np.cumsum([len(words) for words in texts[:-1]]))
