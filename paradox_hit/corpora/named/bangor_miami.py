"""Spanish-English conversations, stored as one word a row, rebuilt into each speaker's utterances."""

from collections.abc import Iterator
from itertools import groupby

from paradox_hit.corpora.named import readers
from paradox_hit.corpora.named.downloads import fetch, pinned_files
from paradox_hit.corpora.splits import Record

_FOLDER = "Be-better-Do-better/nudge-in-miami-bangor/"
_COLUMNS = {"author": "speakerId", "utterance": "uttId", "word": "word"}


def read() -> Iterator[Record]:
    """Utterances in the order they were spoken. Conversations have no dates, so go by their names."""
    for name in sorted(name for name in pinned_files() if name.startswith(_FOLDER)):
        rows = readers.table(fetch(name), **_COLUMNS)
        for (author, _), words in groupby(rows, key=lambda row: (row["author"], row["utterance"])):
            yield {"author": author, "text": _joined([row["word"] for row in words])}


def _joined(words: list[str]) -> str:
    """The file splits contractions, as in `do n't` and `gon+ na`."""
    return " ".join(words).replace(" n't", "n't").replace(" '", "'").replace("+ ", "")
