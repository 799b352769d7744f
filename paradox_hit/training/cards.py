"""What every model card has: metadata with scores, and credit for the data."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from paradox_hit.corpora import NAMED_SETS


def metadata(name: str, task: str, source: str, validation: Mapping[str, float], **fields: Any) -> str:
    """The card's YAML. Of a path only the last part is kept, since cards are published."""
    named, data = NAMED_SETS.get(source), Path(source).name
    identifier = re.sub(r"[^A-Za-z0-9_.-]+", "-", data).strip("-") or "data"  # what the Hub accepts
    results = [
        EvalResult(task, identifier, data, metric, round(score, 4), dataset_split="validation")
        for metric, score in validation.items()
    ]
    fields.setdefault("language", list(named.languages) if named else None)
    return ModelCardData(
        library_name="transformers", model_name=name, eval_results=results, **fields
    ).to_yaml()


def credit(source: str) -> str:
    if named := NAMED_SETS.get(source):
        return f"`{source}`: {named.credit}. Terms: {named.terms}."
    return f"The data `{Path(source).name}`."


def score_table(scores: Mapping[str, float], baseline: Mapping[str, float] | None = None) -> str:
    if not baseline:
        rows = (f"| `{name}` | {score:.4g} |" for name, score in scores.items())
        return "\n".join(["| Validation score | |", "|---|---|", *rows])
    rows = (f"| `{name}` | {score:.4g} | {baseline[name]:.4g} |" for name, score in scores.items())
    return "\n".join(["| Validation score | This model | A linear SVM |", "|---|---|---|", *rows])
