"""Notice an author or a label that is typed in two ways, and so counts as two."""

import logging
import unicodedata
from collections.abc import Iterable

from paradox_hit.corpora.values import NAME_COLUMNS, Row

logger = logging.getLogger(__name__)


def warn_of_lookalikes(rows: Iterable[Row]) -> None:
    """They are not merged, because ids such as aB3 and Ab3 do name two authors."""
    first_places: dict[tuple[str, str], str] = {}
    for row in rows:
        for column in row.values.keys() & NAME_COLUMNS:
            first_places.setdefault((column, row.values[column]), row.place)
    first_spellings: dict[tuple[str, str], str] = {}
    lookalikes = []
    for (column, name), place in first_places.items():
        if (earlier := first_spellings.setdefault((column, _plain(name)), name)) != name:
            lookalikes.append(f"{place}: the {column} {name!r} is kept apart from {earlier!r}")
    if lookalikes:
        logger.warning(
            "%s (%d such in all). Spell them alike if they are one.", lookalikes[0], len(lookalikes)
        )


def _plain(name: str) -> str:
    words = unicodedata.normalize("NFKC", name).casefold().split()
    return " ".join(words).removesuffix(".0").rstrip(".")
