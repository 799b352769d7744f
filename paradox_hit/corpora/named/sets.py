"""What declares a named set, and how its splits are made from that."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pickle import UnpicklingError
from xml.etree.ElementTree import ParseError

from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.splits import Record, Splits, split_by_bucket
from paradox_hit.errors import InputError

Reader = Callable[..., Iterator[Record]]


@dataclass(frozen=True)
class Part:
    """A public file, its reader and the split it belongs to. The reader also gets the `companions`."""

    split: str
    file: str
    reader: Reader
    companions: Sequence[str] = ()


@dataclass(frozen=True)
class NamedSet:
    """A public data set. Model cards quote its `credit` and `terms`; `languages` are ISO 639 codes."""

    task: str
    languages: tuple[str, ...]
    credit: str
    terms: str
    parts: Sequence[Part] = field(default=(), repr=False)
    keep_repeats: bool = field(default=False, repr=False)
    label_words: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)  # for zero-shot


def read_named(named: NamedSet) -> Splits:
    given: Splits = {}
    for part in named.parts:
        paths = [fetch(name) for name in (part.file, *part.companions)]
        try:
            records = list(part.reader(*paths))
            if not records:
                raise EOFError("it has no rows")
        # A file under PARADOX_HIT_DATA is read whatever its checksum.
        except (LookupError, ValueError, EOFError, ParseError, UnpicklingError) as error:
            raise InputError(f"{paths[0]}: not the published file ({error}). Download it again.") from error
        given.setdefault(part.split, []).extend(records)
    return split_by_bucket(given, named.keep_repeats)
