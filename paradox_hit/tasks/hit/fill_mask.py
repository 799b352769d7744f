"""Masked language modelling: words to guess from their context."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from modeling_hit import HitForMaskedLM
from modeling_hit.words import split_words
from paradox_hit.corpora.splits import Record
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.arguments import HitArguments
from paradox_hit.tasks.hit.head import Example, Head, Scores

_SCORED_EVERY = 7  # about the 15% that training masks, with no dependence on a seed
_HIDDEN, _SWAPPED = 0.8, 0.1  # of the words to predict; the rest stay as they are


class FillMask(Head):
    """Only words of the vocabulary are predicted: guessing "unknown" teaches and shows nothing."""

    model_class = HitForMaskedLM
    metrics = ("perplexity", "accuracy")
    writes_words = True
    mask_probability = HitArguments.mask_probability

    @staticmethod
    def read(row: Record) -> Example:
        return Example(split_words(row["text"]))

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        self.mask_probability = args.mask_probability
        return is_trained

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        inputs = self.inputs(examples)
        ids, known = inputs["input_ids"], self._known(inputs)
        chosen = known & (torch.rand(ids.shape) < self.mask_probability)
        labels = ids.masked_fill(~chosen, -100)
        treatment = torch.rand(ids.shape)
        # A swapped word takes the id and the characters of another word in the batch.
        swapped = chosen & (treatment >= 1 - _SWAPPED)
        donors = torch.randint(max(int(known.sum()), 1), [int(swapped.sum())])
        for name in ("input_ids", "character_ids"):
            inputs[name][swapped] = inputs[name][known][donors]
        ids[chosen & (treatment < _HIDDEN)] = self.config.mask_token_id  # the model then hides the characters
        return {**inputs, "labels": labels, "masked_logits_only": True}

    def score(self, model: Any, examples: Sequence[Example]) -> Scores:
        loss, right, masked, known_words = 0.0, 0, 0, 0
        for rows, inputs in self.batches(examples, model.device):
            ids, known = inputs["input_ids"], self._known(inputs)
            places = torch.arange(ids.shape[1]) + torch.tensor(rows)[:, None]
            chosen = known & (places % _SCORED_EVERY == 0).to(ids.device)
            inputs["input_ids"] = ids.masked_fill(chosen, self.config.mask_token_id)
            output = model(**inputs, labels=ids.masked_fill(~chosen, -100), masked_logits_only=True)
            loss += float(output.loss) * len(output.logits)
            right += int((output.logits.argmax(-1) == ids[chosen]).sum())
            masked += len(output.logits)
            known_words += int(known.sum())
        if not masked:
            raise InputError(
                "The held-out texts have too few words of the vocabulary to mask. Add more text."
            )
        return {
            "perplexity": math.exp(loss / masked),
            "accuracy": right / masked,
            "vocabulary_coverage": known_words / sum(len(example.words) for example in examples),
        }

    def _known(self, inputs: dict[str, Tensor]) -> Tensor:
        return inputs["attention_mask"].bool() & (inputs["input_ids"] != self.config.unk_token_id)
