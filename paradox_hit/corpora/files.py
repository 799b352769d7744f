"""Choose the reader for a file, by its suffix and, for plain suffixes, by its first lines."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from paradox_hit.corpora.columns import Columns, MissingColumnError
from paradox_hit.corpora.conll import read_conll
from paradox_hit.corpora.grids import HEADER_SEARCH_ROWS, find_header, read_delimited, read_workbook
from paradox_hit.corpora.limits import check_size
from paradox_hit.corpora.lines import stream_lines
from paradox_hit.corpora.records import read_json, read_parquet
from paradox_hit.corpora.values import Row
from paradox_hit.errors import InputError

Reader = Callable[[Path, Columns], Iterator[Row]]


def _read_plain(path: Path, columns: Columns) -> Iterator[Row]:
    if len(columns.needed) > 1 or columns.renamed:
        # Only a table can serve, and its reader says which column is missing.
        yield from read_delimited(path, columns)
        return
    for number, line in enumerate(stream_lines(path), 1):
        yield Row(f"{path}, line {number}", {columns.required[0]: line})


def _read_text_file(path: Path, columns: Columns) -> Iterator[Row]:
    """A .txt file is whatever people did not find another suffix for."""
    head = [line for line in islice(stream_lines(path), HEADER_SEARCH_ROWS) if line.strip()]
    if head and all(line.lstrip().startswith('{"') for line in head):
        return read_json(path, columns)
    _, delimiter, header = find_header(path, columns)
    # One comma beside the word "text" happens in prose too, so a table must keep its shape.
    if len(header) > 1 and columns.fit(header) and sum(delimiter in line for line in head) > 0.8 * len(head):
        return read_delimited(path, columns)
    if "tokens" in columns.required:
        return read_conll(path, columns)
    tabbed = ["\t" in line.strip() for line in head if not line.startswith("# ")]
    if len(tabbed) > 1 and all(tabbed):
        return read_delimited(path, columns)
    return _read_plain(path, columns)


def _read_conll_file(path: Path, columns: Columns) -> Iterator[Row]:
    if "tokens" in columns.required:
        return read_conll(path, columns)
    if columns.needed != ["text"]:
        raise MissingColumnError(f"{path}: CoNLL has only words and tags. Give a table of {columns.needed}.")
    sentences = read_conll(path, Columns(["tokens"]))
    return (Row(place, {"text": " ".join(values["tokens"])}) for place, values in sentences)


READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json),
    **dict.fromkeys([".conll", ".conllu", ".iob", ".bio"], _read_conll_file),
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".txt": _read_text_file,
}
_OTHER_FORMATS = {".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".zip", ".gz", ".bz2", ".xz", ".zst"}


def read_file(path: Path, columns: Columns) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files are not read. Unpack it, or save it as CSV or xlsx.")
    if not path.is_file():
        raise InputError(f"{path}: not a regular file. Write the data to a file first.")
    check_size(path, path.stat().st_size)
    return READERS.get(suffix, _read_text_file)(path, columns)
