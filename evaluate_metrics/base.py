"""What the five `evaluate` modules share: their inputs, their options and their signature.

evaluate has no optional columns, and `authors` is one. This is the only module that reaches past evaluate's
public interface for that: in `add_batch`, and in `_allow_optional_authors`.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import wraps
from numbers import Integral
from statistics import fmean
from typing import Any

import datasets
import evaluate
from evaluate import CombinedEvaluations

from evaluate_metrics.adapters import Tagger
from evaluate_metrics.formulas import SMOOTHINGS, reference_count, sign
from evaluate_metrics.input_checks import as_authors, as_pairs, as_texts
from evaluate_metrics.tagging import LanguageTagger, ReadyTags, TagReader
from modeling_hit.errors import ModelInputError

Texts = str | Iterable[str]
Authors = int | str | Iterable[int | str]


@dataclass(frozen=True)
class Options:
    """`evaluate.combine` sends every keyword to every module, so each module accepts them all."""

    tagger: Tagger = None
    tagged: bool = False
    languages: Sequence[str] | None = None
    label_map: Mapping[str, str] | None = None
    no_language: str | None = None
    max_order: int = 4
    smoothing: str = "none"
    use_aggregator: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.max_order, Integral) or self.max_order < 1:
            raise ModelInputError(f"max_order must be a whole number of 1 or more, not {self.max_order!r}.")
        if self.smoothing not in SMOOTHINGS:
            raise ModelInputError(f"smoothing must be one of {SMOOTHINGS}, not {self.smoothing!r}.")
        if self.tagged and self.tagger is not None:
            raise ModelInputError("tagged=True says that the input is tags already; leave out it or tagger.")

    def updated(self, changes: Mapping[str, Any]) -> "Options":
        names = [field.name for field in fields(self)]
        if unknown := [name for name in changes if name not in names]:
            raise ModelInputError(f"Unknown option {unknown[0]!r}. The options are {', '.join(names)}.")
        return replace(self, **changes)

    def reader(self) -> TagReader:
        names = ("languages", "label_map", "no_language")
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        return ReadyTags(**given) if self.tagged else LanguageTagger.of(self.tagger, **given)

    def aggregate(self, scores: Iterable[float]) -> float | list[float]:
        return fmean(scores) if self.use_aggregator else list(scores)


_EVALUATE_ARGUMENTS = inspect.signature(evaluate.EvaluationModule.__init__).parameters
_TAGGING_DESCRIPTION = """
Options for tagging, here or in `evaluate.load`:
    tagger: A token-classification model (folder, Hub id, object or pipeline), or a function from a text to
        its labels. The default tags Hindi and English.
    tagged: Read each string as space-separated language tags.
    languages: The labels that are languages.
    label_map: New names for labels.
    no_language: "drop" or "inherit", for words of no language.
"""
_CITATION = """\
@misc{sengupta-paradox,
  title = {Persona-aware Generative Model for Code-mixed Language},
  author = {Sengupta, Ayan and Akhtar, Md. Shad and Chakraborty, Tanmoy}
}
"""


@dataclass(frozen=True)
class Examples:
    predictions: list[str]
    references: list[list[str]]  # empty for a module that needs none
    authors: list[str] | None


class CodeMixingMetric(evaluate.Metric, ABC):
    """A subclass's docstring is its description, and that of its `_score` describes its inputs."""

    needs_references = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        options = {name: kwargs.pop(name) for name in list(kwargs) if name not in _EVALUATE_ARGUMENTS}
        self._options = Options().updated(options)
        super().__init__(*args, **kwargs)

    @abstractmethod
    def _score(self, examples: Examples, reader: TagReader, options: Options) -> tuple[dict, dict]:
        """The scores, and the settings that the signature must show."""

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        references = {"references": datasets.List(text)} if self.needs_references else {}
        return evaluate.MetricInfo(
            description=inspect.getdoc(type(self)),
            citation=_CITATION,
            inputs_description=f"\n{inspect.getdoc(self._score)}\n{_TAGGING_DESCRIPTION}",
            features=datasets.Features({"predictions": text, **references, "authors": text}),
            license="MIT",
        )

    def add(
        self,
        *,
        prediction: str | None = None,
        reference: Texts | None = None,
        author: str | int | None = None,
        **plural: Any,
    ) -> None:
        """Add one prediction, with its reference or references and, optionally, its author."""
        # evaluate.combine passes the single example under the plural names.
        prediction = plural.pop("predictions", prediction)
        reference, author = plural.pop("references", reference), plural.pop("authors", author)
        authors = None if author is None else [author]
        self.add_batch(predictions=[prediction], references=[reference], authors=authors, **plural)

    def add_batch(
        self,
        *,
        predictions: Texts | None = None,
        references: Iterable | None = None,
        authors: Authors | None = None,
    ) -> None:
        """Add predictions, with a reference or a list of references for each and, optionally, authors."""
        batch: dict[str, list] = {}
        if self.needs_references:
            batch["predictions"], batch["references"] = as_pairs(predictions, references)
        else:
            batch["predictions"] = as_texts(predictions, "predictions")
        texts = batch["predictions"]
        batch["authors"] = [None] * len(texts) if authors is None else as_authors(authors, texts)
        # The base class would refuse a missing author, and encode each text again, slowly.
        if self.writer is None:
            self.selected_feature_format = self.features
            self._init_writer()
        self.writer.write_batch(batch)

    def compute(
        self,
        *,
        predictions: Texts | None = None,
        references: Iterable | None = None,
        authors: Authors | None = None,
        **options: Any,
    ) -> dict | None:
        """Score what is given here together with what was added before."""
        settled = self._options.updated(options)
        # Before anything is consumed, so that a mistyped tagger does not cost the added batches.
        reader = settled.reader() if self.process_id == 0 else None
        if predictions is not None or references is not None:
            self.add_batch(predictions=predictions, references=references, authors=authors)
            authors = None
        elif self.writer is None:
            raise ModelInputError(
                "There is nothing to score: pass predictions, or call add or add_batch first."
            )
        columns = super().compute()
        if reader is None:
            return None
        examples = _examples(columns, authors)
        scores, settings = self._score(examples, reader, settled)
        if self.needs_references:
            settings["references"] = reference_count(examples.references)
        return {**scores, "signature": sign(self.name, **settings, **reader.settings)}

    def _compute(self, **columns: list) -> dict[str, list]:
        # This only gathers: an error raised here would leave evaluate's cache file locked.
        return columns


def _allow_optional_authors(method: Callable[..., None]) -> Callable[..., None]:
    """Wrap `add` or `add_batch` of `evaluate.combine`.

    They hand each module exactly the columns of its features, and fail if one is not given, so that a column
    cannot be optional. The wrapper gives `authors` a default. Modules without that column never see it.
    """

    @wraps(method)
    def with_authors(*args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("authors", kwargs.get("author"))
        method(*args, **kwargs)

    return with_authors


CombinedEvaluations.add = _allow_optional_authors(CombinedEvaluations.add)
CombinedEvaluations.add_batch = _allow_optional_authors(CombinedEvaluations.add_batch)


def _examples(columns: dict[str, list], late_authors: Authors | None) -> Examples:
    predictions = columns["predictions"]
    if not predictions:
        raise ModelInputError("There is nothing to score: the list of predictions is empty.")
    authors = late_authors
    if authors is None and any(author is not None for author in columns["authors"]):
        authors = columns["authors"]
    checked = None if authors is None else as_authors(authors, predictions)
    return Examples(predictions, columns.get("references", []), checked)
