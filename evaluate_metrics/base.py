"""What the five `evaluate` modules share: their inputs, their options and their signature."""

import inspect
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import datasets
import evaluate

from evaluate_metrics.inputs import as_authors, as_pairs, as_texts
from evaluate_metrics.options import Options
from evaluate_metrics.signature import reference_count, sign
from evaluate_metrics.tagging import TagReader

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

    def _feature_names(self) -> list[str]:
        # evaluate demands every column named here, and authors are optional.
        return [name for name in self.features if name != "authors"]

    def add(
        self, *, prediction: Any = None, reference: Any = None, author: Any = None, **plural: Any
    ) -> None:
        """Add one prediction, with its reference or references and, optionally, its author."""
        # evaluate.combine passes the single example under the plural names.
        prediction = plural.pop("predictions", prediction)
        reference, author = plural.pop("references", reference), plural.pop("authors", author)
        authors = None if author is None else [author]
        self.add_batch(predictions=[prediction], references=[reference], authors=authors, **plural)

    def add_batch(self, *, predictions: Any = None, references: Any = None, authors: Any = None) -> None:
        """Add predictions, with a reference or a list of references for each and, optionally, authors."""
        batch: dict[str, list] = {}
        if self.needs_references:
            batch["predictions"], batch["references"] = as_pairs(predictions, references)
        else:
            batch["predictions"] = as_texts(predictions, "predictions")
        texts = batch["predictions"]
        batch["authors"] = [None] * len(texts) if authors is None else as_authors(authors, texts)
        # The base class would drop the authors, and check each text again.
        if self.writer is None:
            self.selected_feature_format = self.features
            self._init_writer()
        self.writer.write_batch(batch)

    def compute(
        self, *, predictions: Any = None, references: Any = None, authors: Any = None, **options: Any
    ) -> dict | None:
        """Score what is given here together with what was added before."""
        settled = self._options.updated(options)
        # Before anything is consumed, so that a mistyped tagger does not cost the added batches.
        reader = settled.reader() if self.process_id == 0 else None
        if predictions is not None or references is not None:
            self.add_batch(predictions=predictions, references=references, authors=authors)
            authors = None
        elif self.writer is None:
            raise ValueError("There is nothing to score: pass predictions, or call add or add_batch first.")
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
        return {**columns, "authors": self.data["authors"][:]}


def _examples(columns: dict[str, list], late_authors: Any) -> Examples:
    predictions = columns["predictions"]
    if not predictions:
        raise ValueError("There is nothing to score: the list of predictions is empty.")
    authors = late_authors
    if authors is None and any(author is not None for author in columns["authors"]):
        authors = columns["authors"]
    checked = None if authors is None else as_authors(authors, predictions)
    return Examples(predictions, columns.get("references", []), checked)
