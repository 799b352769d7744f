"""The `rewriting` pipeline."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from transformers import Pipeline

from paradox_hit.corpora import Row
from paradox_hit.errors import InputError
from paradox_hit.generation.rewriting.labels import rewrite_rows
from paradox_hit.generation.rewriting.rewriter import Rewriter
from paradox_hit.generation.rewriting.translator import Translator

REWRITING_TASK = "rewriting"
_STYLE = ("persona", "language_share", "script")
_OPTIONS = (*_STYLE, "num_texts", "protect", "seed", "offsets")
_PIPELINE_FILE = '''"""The `rewriting` pipeline. It needs the package paradox-hit."""

from paradox_hit.generation.rewriting import RewritingPipeline  # noqa: F401
'''

Input = str | Mapping[str, object]
Output = list[dict[str, object]]


@dataclass
class _Batch:
    """A list that goes through the pipeline as one input: the rewriter makes its own batches."""

    inputs: Sequence[Input]


class RewritingPipeline(Pipeline):
    """A text, or a row with a `text` and its labels, gives `num_texts` rows like the command's.

    The other options are `offsets`, and those of `Rewriter`.
    """

    _load_tokenizer = True

    def __init__(self, *args: Any, personas_dir: str | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.rewriter = Rewriter(Translator(self.model, self.tokenizer), personas_dir)

    def __call__(self, inputs: Input | Iterable[Input], **kwargs: Any) -> Any:
        return super().__call__(
            _Batch(inputs) if isinstance(inputs, list | tuple) else inputs, **kwargs | {"batch_size": 1}
        )

    def _sanitize_parameters(self, **kwargs: object) -> tuple[dict[str, object], ...]:
        if unknown := kwargs.keys() - {*_OPTIONS}:
            raise InputError(f"{min(unknown)} is not an option. The options are: {', '.join(_OPTIONS)}.")
        return {}, kwargs, {}

    def preprocess(self, inputs: Input | _Batch) -> _Batch | tuple[_Batch]:
        return inputs if isinstance(inputs, _Batch) else (_Batch([inputs]),)

    def _forward(self, inputs: _Batch | tuple[_Batch], **options: Any) -> Output | list[Output]:
        batch = inputs if isinstance(inputs, _Batch) else inputs[0]
        style = self.rewriter.style(*(options.pop(name, None) for name in _STYLE))
        rows = [_as_row(one, f"input {number}") for number, one in enumerate(batch.inputs, 1)]
        found = list(rewrite_rows(self.rewriter, rows, style=style, **options))
        return found if batch is inputs else found[0]

    def postprocess(self, outputs: Output | list[Output]) -> Output | list[Output]:
        return outputs


def add_pipeline(folder: Path) -> None:
    """If `folder` holds a translator that copies, let `pipeline` open it before any import of ours."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    if config.get("copy_token_ids"):
        entry = {"impl": "pipeline_rewriting.RewritingPipeline", "pt": ["AutoModelForSeq2SeqLM"]}
        config["custom_pipelines"] = {REWRITING_TASK: entry}
        (folder / "config.json").write_text(
            json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8"
        )
        (folder / "pipeline_rewriting.py").write_text(_PIPELINE_FILE, encoding="utf-8")


def _as_row(given: Input, place: str) -> Row:
    cells = dict(given) if isinstance(given, Mapping) else {"text": given}
    if "text" not in cells and isinstance(tokens := cells.get("tokens"), list):
        cells["text"] = " ".join(map(str, tokens))
    if not isinstance(text := cells.get("text"), str):
        raise InputError(f"Each input must be a string, or a dict with a text or tokens, not {given!r}.")
    return Row(place, {"text": text.strip()}, cells)
