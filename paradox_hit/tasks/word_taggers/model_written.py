"""Names, and sentences with their names or parts of speech marked, which a large language model wrote."""

from collections import defaultdict
from importlib.resources import files
from zlib import crc32

import regex

from modeling_hit.words import split_words
from paradox_hit.corpora.same_text import copy_key
from paradox_hit.tasks.pretraining.corpus import model_written
from paradox_hit.tasks.word_taggers.tag_sets import Tagged, name_tags

_KINDS = {"PER": "PERSON", "LOC": "PLACE", "ORG": "ORGANISATION"}
_MARKED = regex.compile(rf"\[({'|'.join(_KINDS)}) ([^\]]+)\]")
_SPLITS = ("validation", "test", *["train"] * 8)


def load_names() -> dict[str, list[list[str]]]:
    """The words of each `given` name, `family` name, `place` and `organisation`."""
    names = defaultdict(list)
    for kind, name in model_written("tasks/word_taggers/model_written_names.tsv"):
        names[kind].append(split_words(name))
    return dict(names)


def load_messages(split: str) -> list[Tagged]:
    """Messages that differ only in their names fall into one split."""
    lines = _lines("model_written_messages.txt")
    return [parse_marked(line) for line in lines if _split_of(_MARKED.sub("", line)) == split]


def load_sentences(split: str) -> list[Tagged]:
    """Everyday sentences with their parts of speech. A line is as in "chai/NOUN thandi/ADJ hai/VERB"."""
    lines = (
        [word.rpartition("/") for word in line.split()] for line in _lines("model_written_sentences.txt")
    )
    rows = (Tagged([word for word, _, _ in line], [tag for _, _, tag in line]) for line in lines)
    return [row for row in rows if _split_of(" ".join(row.words)) == split]


def parse_marked(line: str) -> Tagged:
    """`line` is as in "[PER Asha Rao] ka parcel [LOC Pune] me hai"."""
    first, *rest = _MARKED.split(line)
    words = split_words(first)
    tags = ["O"] * len(words)
    for kind, name, after in zip(rest[::3], *(map(split_words, rest[at::3]) for at in (1, 2)), strict=True):
        words += name + after
        tags += name_tags(_KINDS[kind], len(name)) + ["O"] * len(after)
    return Tagged(words, tags)


def _lines(name: str) -> list[str]:
    return (files(__package__) / name).read_text(encoding="utf-8").splitlines()


def _split_of(text: str) -> str:
    return _SPLITS[crc32(copy_key(text).encode()) % len(_SPLITS)]
