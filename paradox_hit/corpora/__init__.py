"""Read, clean and split corpora: users' files, `datasets` names and the named public sets."""

from paradox_hit.corpora.cleaning import Cleaner
from paradox_hit.corpora.columns import Row, parse_columns
from paradox_hit.corpora.lines import stream_lines
from paradox_hit.corpora.loading import load_author_corpus, load_task_data, read_authored_texts, stream_rows
from paradox_hit.corpora.named.catalog import NAMED_SETS
from paradox_hit.corpora.same_text import HeldOut, copy_key, text_key
from paradox_hit.corpora.sources import read_table
from paradox_hit.corpora.splits import with_history, without_held_out
from paradox_hit.corpora.writing import write_rows

__all__ = [
    "NAMED_SETS",
    "Cleaner",
    "HeldOut",
    "Row",
    "copy_key",
    "load_author_corpus",
    "load_task_data",
    "parse_columns",
    "read_authored_texts",
    "read_table",
    "stream_lines",
    "stream_rows",
    "text_key",
    "with_history",
    "without_held_out",
    "write_rows",
]
