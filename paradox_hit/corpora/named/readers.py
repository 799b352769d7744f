"""The formats of the public files.

Each file is pinned by its checksum, so these readers trust its layout and leave its quirks as published.
"""

import json
import pickle
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NoReturn
from xml.etree import ElementTree

from paradox_hit.corpora.columns import Columns
from paradox_hit.corpora.lines import stream_lines
from paradox_hit.corpora.sources import read_rows
from paradox_hit.corpora.splits import Record

_DELETED_TWEET = ["not found"]


def table(path: Path, **columns: str) -> Iterator[Record]:
    """A table with a header. The keywords map our column names to its own."""
    rows = read_rows(path, Columns(list(columns), renamed=columns), keep_empty=True)
    return (row.values for row in rows if any(row.values.values()))


def tabbed_lines(path: Path, header: bool = False, **fields: int) -> Iterator[Record]:
    """A row on each line, with no quoting. The keywords give each column's position."""
    for line in list(stream_lines(path))[header:]:
        cells = line.split("\t")
        yield {name: cells[i].strip() for name, i in fields.items()}


def tagged_words(path: Path, field: int = -1, separator: str = "\t") -> Iterator[Record]:
    """A word on each line, with its tag in `field`."""
    for block in _blocks(path, separator):
        words = [fields for fields in block if len(fields) > 1 and fields[0]]
        if words:
            yield {"tokens": [fields[0] for fields in words], "tags": [fields[field] for fields in words]}


def word_languages(path: Path, corpus: str) -> Iterator[Record]:
    """Words with their language in the second field, reduced to hi, en and other."""
    for sentence in tagged_words(path, field=1):
        if sentence["tokens"] != _DELETED_TWEET:
            tags = [tag.lower() if tag.lower() in ("hi", "en") else "other" for tag in sentence["tags"]]
            yield {**sentence, "tags": tags, "corpus": corpus}


def words_with_separate_tags(path: Path, ids: Path, annotations: Path) -> Iterator[Record]:
    """Words whose true tags stand in a JSON file, under the tweet id of the same position in `ids`."""
    tweets = json.loads(annotations.read_text("utf-8"))
    for sentence, tweet_id in zip(tagged_words(path), stream_lines(ids), strict=True):
        if sentence["tokens"] != _DELETED_TWEET:
            yield {**sentence, "tags": tweets[tweet_id]["pos"]}


def labelled_words(path: Path) -> Iterator[Record]:
    """A word on each line, under a line that ends in the label of the whole text."""
    for heading, *words in _blocks(path, "\t"):
        yield {"text": " ".join(fields[0] for fields in words), "label": heading[-1]}


def outermost_slots(path: Path, field: int) -> Iterator[Record]:
    """Bracketed parses such as `[IN:PAUSE mera [SL:METHOD timer ] roko ]`, as words with BIO tags."""
    for row in tabbed_lines(path, header=True, parse=field):
        tokens, tags = [], []
        open_nodes: list[str] = []
        prefix = "B"
        for piece in row["parse"].split():
            slot = next((node[len("[SL:") :] for node in open_nodes if node.startswith("[SL:")), None)
            if piece.startswith(("[IN:", "[SL:")):
                open_nodes.append(piece)
                prefix = prefix if slot else "B"
            elif piece == "]":
                del open_nodes[-1:]
            else:
                tokens.append(piece)
                tags.append(f"{prefix}-{slot}" if slot else "O")
                prefix = "I"
        yield {"tokens": tokens, "tags": tags}


def slot_names(path: Path, turns: Callable[[Path], Iterator[Record]]) -> Iterator[Record]:
    """Texts whose label is the names of the slots that they fill, in alphabetical order."""
    for turn in turns(path):
        yield {"text": turn["text"], "label": ", ".join(sorted(turn["slots"].split(", "))) or "none"}


def xml_sentences(path: Path) -> Iterator[Record]:
    for sentence in ElementTree.parse(path).iter("sentence"):
        if text := sentence.findtext("text", "").strip():
            yield {"text": text, "label": sentence.get("polarity")}


def dialogue_turns(path: Path) -> Iterator[Record]:
    """bAbI dialogues: a turn is `number user<TAB>reply`, and a line with no tab is a database result."""
    for line in stream_lines(path):
        user, is_turn, reply = line.partition(" ")[2].partition("\t")
        if is_turn:
            yield {"source": user.strip(), "target": reply.strip()}


class _PlainDataUnpickler(pickle.Unpickler):
    """A pickle can run code only through a class or function that it names."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}, where only lists and strings belong")


def pickled_words(path: Path) -> Iterator[Record]:
    """A Python 2 pickle of sentences, each word a list from its spelling to its tag."""
    with path.open("rb") as file:
        sentences = _PlainDataUnpickler(file, encoding="utf-8").load()
    for words in sentences:
        yield {"tokens": [word[0] for word in words], "tags": [word[-1] for word in words]}


def _blocks(path: Path, separator: str) -> Iterator[list[list[str]]]:
    # Not stream_lines: the Magahi set's splits were hashed with the byte-order marks inside its words.
    for is_blank, lines in groupby(path.read_text("utf-8").split("\n"), key=lambda line: not line.strip()):
        if not is_blank:
            yield [[field.strip() for field in line.split(separator)] for line in lines]
