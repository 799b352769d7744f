"""Read, clean and split corpora: users' files, `datasets` names and the named public sets."""

from paradox_hit.corpora.authors import load_author_corpus, read_authored_texts
from paradox_hit.corpora.cleaning import Cleaner
from paradox_hit.corpora.columns import parse_columns
from paradox_hit.corpora.histories import with_history, without_held_out
from paradox_hit.corpora.lines import stream_lines
from paradox_hit.corpora.named.catalog import NAMED_SETS
from paradox_hit.corpora.splits import text_key
from paradox_hit.corpora.tables import read_table
from paradox_hit.corpora.tasks import load_task_data

__all__ = [
    "NAMED_SETS",
    "Cleaner",
    "load_author_corpus",
    "load_task_data",
    "parse_columns",
    "read_authored_texts",
    "read_table",
    "stream_lines",
    "text_key",
    "with_history",
    "without_held_out",
]
