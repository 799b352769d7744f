"""Rows of a corpus as token ids with their measured mixing, and the batches that PARADOX trains on."""

import json
import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from random import random
from typing import NamedTuple

import regex
import torch
from datasets import Dataset
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from evaluate_metrics import LanguageTagger
from evaluate_metrics.formulas import cmi
from modeling_paradox import UNKNOWN_PERSONA, ParadoxConfig, ParadoxForConditionalGeneration
from modeling_paradox.conditioning import CONTROLS
from modeling_paradox.inputs import IGNORED_LABEL, encoder_inputs, join_history, padded, shift_labels_right
from paradox_hit.generation.arguments import ParadoxArguments

logger = logging.getLogger(__name__)

SIMPLE_FLUENCY = 0.5  # of a real text that `is_simple`; one that was written with care has 1
_PLAIN_PUNCTUATION = regex.compile(r"(?:[\p{L}\p{M}'’]+[,.?!।]?(?: |$))+")
# Most texts are later written with nothing asked for, or with one thing.
_MIXING_DROPOUT, _CONTROL_DROPOUT = 0.4, 0.5
_LAST_TEXT_ONLY = 0.5
_FLUENCY_DROPOUT = 0.5  # so that a fluency of 0 still covers every kind of real text


class Example(NamedTuple):
    persona: int
    history: list[int]
    target: list[int]
    mixing: tuple[float, ...] | None = None
    register: int | None = None
    fluency: float = 0.0

    def __repr__(self) -> str:
        """An unfinished run knows its data by this, so a model without registers keeps the first form."""
        shown = self._fields[:4] if self.register is None else self._fields
        return f"Example({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


def encode(rows: Dataset, tokenizer: PreTrainedTokenizerFast, config: ParadoxConfig) -> list[Example]:
    """`rows` have an author, a text and a history. Targets stay whole."""
    table = rows.to_dict()
    texts = list({*table["text"], *(text for history in table["history"] for text in history)})
    ids = dict(zip(texts, tokenizer(texts, verbose=False).input_ids, strict=True)) if texts else {}
    histories = [join_history([ids[text] for text in history], config) for history in table["history"]]
    if cut := sum(was_cut for _, was_cut in histories):
        logger.warning("Cut %d of %d histories to %d tokens.", cut, len(rows), config.max_position_embeddings)
    return [
        Example(config.persona2id.get(author, UNKNOWN_PERSONA), history, ids[text])
        for author, text, (history, _) in zip(table["author"], table["text"], histories, strict=True)
    ]


def is_simple(text: str, ids: Sequence[int]) -> bool:
    """Whether a text is short, plainly punctuated, and made of words so common that most are one token."""
    words, marks = len(text.split()), len(regex.findall(r"\p{P}", text))
    tokens_per_word = 1.25 if text.isascii() else 1.7  # the vocabulary has fewer whole words in other scripts
    return (
        5 <= words <= 18
        and len(ids) - 1 - marks <= tokens_per_word * words
        and _PLAIN_PUNCTUATION.fullmatch(text) is not None
    )


def cut_targets(examples: Sequence[Example], window: int) -> list[Example]:
    if cut := sum(len(example.target) > window for example in examples):
        logger.warning(
            "Cut %d of %d training texts to %d tokens (max_position_embeddings).", cut, len(examples), window
        )
    return [example._replace(target=example.target[:window]) for example in examples]


def bucket_keys(examples: Sequence[Example]) -> list[int]:
    """Sorts by the history's rough length, then by the target's, so that neither is padded much.

    The targets' order turns round from one kind of history to the next, so a batch can span two kinds.
    """
    span = 2 * max(len(example.target) for example in examples)
    kinds = [math.ceil((len(example.history) - 1) / 48) for example in examples]
    return [
        kind * span + (-1) ** kind * len(example.target)
        for kind, example in zip(kinds, examples, strict=True)
    ]


def without_persona(example: Example) -> Example:
    return example._replace(persona=UNKNOWN_PERSONA)


def without_history(example: Example, config: ParadoxConfig) -> Example:
    return example._replace(history=join_history([], config)[0])


def collate(examples: Sequence[Example], config: ParadoxConfig) -> dict[str, Tensor]:
    batch = {
        **encoder_inputs([example.history for example in examples], config),
        "persona_ids": torch.tensor([example.persona for example in examples]),
        "labels": padded([example.target for example in examples], IGNORED_LABEL),
    }
    if examples[0].mixing is not None:
        batch["mixing"] = torch.tensor([example.mixing for example in examples])
    if examples[0].register is not None:
        batch["register_ids"] = torch.tensor([example.register for example in examples])
        batch["fluency"] = torch.tensor([example.fluency for example in examples])
    return batch


class TrainingCollator:
    """Hides parts of each example at random, so that the model learns to do without them.

    It draws from `random` and torch, which the loop seeds. The BPE dropout of `tokenizers` has no seed.
    """

    def __init__(
        self, config: ParadoxConfig, tokenizer: PreTrainedTokenizerFast, args: ParadoxArguments
    ) -> None:
        self.config, self.args = config, args
        bpe = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
        ids = bpe["vocab"]
        self.halves = {ids[left + right]: (ids[left], ids[right]) for left, right in bpe["merges"]}

    def __call__(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        config = self.config
        batch = collate([self._with_dropout(example) for example in examples], config)
        if self.args.token_dropout:
            ids = batch["decoder_input_ids"] = shift_labels_right(batch["labels"], config)
            seen = ids[:, 1:]
            seen.masked_fill_(torch.rand(seen.shape) < self.args.token_dropout, config.pad_token_id or 0)
        return batch

    def mixing_dropout(self, example: Example) -> Sequence[float]:
        """The chance of hiding each of the `CONTROLS`."""
        return [1 if random() < _MIXING_DROPOUT else _CONTROL_DROPOUT] * len(CONTROLS)

    def _with_dropout(self, example: Example) -> Example:
        if random() < self.args.persona_dropout:
            example = without_persona(example)
        if random() < self.args.history_dropout:
            example = without_history(example, self.config)
        elif self.config.eos_token_id in example.history[:-1] and random() < _LAST_TEXT_ONLY:
            example = example._replace(
                history=example.history[: example.history.index(self.config.eos_token_id) + 1]
            )
        if self.args.bpe_dropout:
            example = example._replace(target=self._bpe_dropout(example.target))
        if example.mixing is not None:
            shares = self.mixing_dropout(example)
            example = example._replace(
                mixing=tuple(
                    math.nan if random() < share else value
                    for value, share in zip(example.mixing, shares, strict=True)
                )
            )
        if 0 < example.fluency < 1 and random() < _FLUENCY_DROPOUT:
            example = example._replace(fluency=0.0)
        return example

    def _bpe_dropout(self, ids: Sequence[int]) -> list[int]:
        pieces = []
        for token in ids:
            splits = token in self.halves and random() < self.args.bpe_dropout
            pieces += self._bpe_dropout(self.halves[token]) if splits else [token]
        return pieces


_LETTER = regex.compile(r"[\p{L}\p{M}]")
_LATIN = regex.compile(r"\p{Latin}")


def measure_mixing(texts: Sequence[str], tagger: LanguageTagger, language: str) -> list[tuple[float, ...]]:
    """Each text's `CONTROLS`. NaN where there is nothing to measure."""
    measured: list[tuple[float, ...]] = []
    for text, tags in zip(texts, tagger(texts), strict=True):
        letters = len(_LETTER.findall(text))
        share = tags.count(language) / len(tags) if tags else math.nan
        native = 1 - len(_LATIN.findall(text)) / letters if letters else math.nan
        measured.append((share, cmi(tags) if tags else math.nan, native))
    return measured


def record_habits(model: ParadoxForConditionalGeneration, examples: Sequence[Example]) -> None:
    """Give each persona among `examples` the mean mixing of its texts."""
    steering, measured = model.encoder.embed_mixing, defaultdict(list)
    assert steering is not None
    for example in examples:
        if example.persona != UNKNOWN_PERSONA:
            measured[example.persona].append(example.mixing)
    for persona, mixings in measured.items():
        steering.habits[persona] = torch.tensor(mixings).nanmean(0)
