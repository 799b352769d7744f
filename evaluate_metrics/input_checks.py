"""Check predictions, references and authors, and bring them to one form."""

from collections.abc import Iterable, Mapping, Sized
from collections.abc import Set as AbstractSet

from modeling_hit.errors import ModelInputError


def as_texts(texts: object, name: str) -> list[str]:
    """A list of strings. One string is one text."""
    items = _as_list(texts, name)
    for place, text in enumerate(items):
        if not isinstance(text, str):
            raise ModelInputError(
                f"{name}[{place}] is {repr(text)[:60]}, not a string. Each text is one string: "
                "decode token ids, and join ready tags with spaces."
            )
    return items


def as_pairs(predictions: object, references: object) -> tuple[list[str], list[list[str]]]:
    """The predictions, and a list of one or more references for each."""
    texts, groups = as_texts(predictions, "predictions"), _as_list(references, "references")
    if isinstance(predictions, str) and len(groups) > 1:
        groups = [groups]
    check_same_length(texts, groups, "references")
    groups = [
        [group] if isinstance(group, str) else as_texts(group, f"references[{place}]")
        for place, group in enumerate(groups)
    ]
    if not all(groups):
        raise ModelInputError(
            f"references[{groups.index([])}] is an empty list; each prediction needs a reference."
        )
    return texts, groups


def as_authors(authors: object, predictions: Sized) -> list[str]:
    """One name per prediction. Numbers serve as names."""
    items = _as_list([authors] if isinstance(authors, int) else authors, "authors")
    check_same_length(predictions, items, "authors")
    for place, author in enumerate(items):
        if author is None or author != author:  # NaN is how pandas says None
            raise ModelInputError(
                f"authors[{place}] is missing. Give every text an author, or leave authors out."
            )
    return [str(author) for author in items]


def check_same_length(predictions: Sized, others: Sized, name: str) -> None:
    if len(predictions) != len(others):
        raise ModelInputError(f"There are {len(predictions)} predictions but {len(others)} {name}.")


def _as_list(values: object, name: str) -> list:
    if hasattr(values, "tolist"):  # arrays, tensors and pandas columns
        values = values.tolist()
        values = values if isinstance(values, list) else [values]
    if isinstance(values, str):
        return [values]
    if not isinstance(values, Iterable) or isinstance(values, Mapping | AbstractSet | bytes):
        raise ModelInputError(f"{name} must be a string or a list, not {repr(values)[:60]}.")
    return list(values)
