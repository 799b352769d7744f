"""What may be given as a tagger, and what a tagger gives."""

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import torch
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

OTHER = "other"  # the label of a word that has no language
# The default, a name or a folder, a model with its tokenizer, or a callable: a model, pipeline or function.
Tagger = None | str | PathLike[str] | tuple["PreTrainedModel", "PreTrainedTokenizerBase"] | Callable
Device: TypeAlias = "str | torch.device | None"
Span = tuple[int, int, str]  # start, end, label
