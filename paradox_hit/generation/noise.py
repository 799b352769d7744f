"""What training hides from the model at random, so that it does without, and memorises less."""

import json
import math
from collections.abc import Sequence
from random import random
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from modeling_paradox import ParadoxConfig
from paradox_hit.generation.arguments import ParadoxArguments
from paradox_hit.generation.examples import Example, collate, without_history, without_persona

# Most texts are later written with nothing asked for, or with one thing.
_MIXING_DROPOUT, _CONTROL_DROPOUT = 0.4, 0.5
_LAST_TEXT_ONLY = 0.5


class TrainingCollator:
    """Draws from `random` and torch, which the loop seeds. The BPE dropout of `tokenizers` has no seed."""

    def __init__(self, config: ParadoxConfig, tokenizer: Any, args: ParadoxArguments) -> None:
        self.config, self.args = config, args
        bpe = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
        ids = bpe["vocab"]
        self.halves = {ids[left + right]: (ids[left], ids[right]) for left, right in bpe["merges"]}

    def __call__(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        config = self.config
        batch = collate([self._disturbed(example) for example in examples], config)
        if self.args.token_dropout:
            seen = batch["labels"][:, :-1]
            hidden = (seen < 0) | (torch.rand(seen.shape) < self.args.token_dropout)
            seen = seen.masked_fill(hidden, config.pad_token_id or 0)
            batch["decoder_input_ids"] = pad(seen, (1, 0), value=config.decoder_start_token_id)
        return batch

    def _disturbed(self, example: Example) -> Example:
        if random() < self.args.persona_dropout:
            example = without_persona(example)
        if random() < self.args.history_dropout:
            example = without_history(example, self.config)
        elif self.config.eos_token_id in example.history[:-1] and random() < _LAST_TEXT_ONLY:
            example = example._replace(
                history=example.history[: example.history.index(self.config.eos_token_id) + 1]
            )
        if self.args.bpe_dropout:
            example = example._replace(target=self._unmerged(example.target))
        if example.mixing is not None:
            share = 1 if random() < _MIXING_DROPOUT else _CONTROL_DROPOUT
            example = example._replace(
                mixing=tuple(math.nan if random() < share else value for value in example.mixing)
            )
        return example

    def _unmerged(self, ids: Sequence[int]) -> list[int]:
        pieces = []
        for token in ids:
            splits = token in self.halves and random() < self.args.bpe_dropout
            pieces += self._unmerged(self.halves[token]) if splits else [token]
        return pieces
