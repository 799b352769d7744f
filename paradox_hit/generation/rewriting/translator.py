"""Translate English sentences, whose facts are masked, into Roman Hinglish."""

from collections.abc import Sequence
from itertools import compress
from typing import Self

import regex
import torch
from transformers import PreTrainedModel

from modeling_hit import HitForConditionalGeneration, HitTokenizer
from modeling_hit.predictors import length_batches
from modeling_hit.words import split_words
from paradox_hit.checkpoints import load_checkpoint, load_config
from paradox_hit.errors import InputError
from paradox_hit.generation.rewriting.facts import PLACEHOLDER

DEFAULT_TRANSLATOR = "paradox-hinglish-rewrite"
_FEWEST_BEAMS = 4
_WORDS_PER_BATCH = 2048  # over all beams
_SPLIT_CONTRACTION = regex.compile(r"(?i)(?<=\p{L}) ?['’] (?=(?:s|t|m|d|re|ll|ve|clock)\b)")
_SPACE_BEFORE_MARK = regex.compile(r" (?=[,.?!;%]+(?: |$))")

Candidate = tuple[str, float]


def masked_words(text: str) -> list[str]:
    """The words of `text`, among which a placeholder is one, and so is `don ' t`."""
    pieces = regex.split(f"({PLACEHOLDER.pattern})", _SPLIT_CONTRACTION.sub("'", text))
    return [
        word for place, piece in enumerate(pieces) for word in ([piece] if place % 2 else split_words(piece))
    ]


class Translator:
    """HIT's translator. Placeholders and other words that it does not know are copied as they are."""

    def __init__(self, model: PreTrainedModel, tokenizer: HitTokenizer) -> None:
        self.model, self.tokenizer = model.eval(), tokenizer

    @classmethod
    def from_pretrained(cls, name: str | None = None, device: str | torch.device = "cpu") -> Self:
        name = name or DEFAULT_TRANSLATOR
        if not load_config(name, "hit").copy_token_ids:
            raise InputError(
                f"{name} is no translator that copies. Train one with examples/train_rewriter.py."
            )
        model, tokenizer = load_checkpoint(name, "hit", HitForConditionalGeneration)
        assert isinstance(tokenizer, HitTokenizer)
        return cls(model.to(device), tokenizer)

    def candidates(self, masked_texts: Sequence[str], count: int) -> list[list[Candidate]]:
        """Up to `count` translations of each sentence, best first, with their mean log-probability."""
        sources = list(map(masked_words, masked_texts))
        found: list[list[Candidate]] = [[] for _ in sources]
        beams = max(count, _FEWEST_BEAMS)
        for rows in length_batches(list(map(len, sources)), _WORDS_PER_BATCH // beams):
            if rows := [row for row in rows if sources[row]]:
                for row, own in zip(rows, self._search([sources[row] for row in rows], beams), strict=True):
                    found[row] = own[:count]
        return found

    @torch.no_grad()
    def _search(self, sources: list[list[str]], beams: int) -> list[list[Candidate]]:
        inputs = self.tokenizer.encode_words(sources)
        output = self.model.generate(
            **{name: torch.from_numpy(array).to(self.model.device) for name, array in inputs.items()},
            num_beams=beams,
            num_return_sequences=beams,
            max_length=2 * max(map(len, sources)) + 8,
            return_dict_in_generate=True,
            output_scores=True,
        )
        is_unknown = inputs["input_ids"] == self.tokenizer.unk_token_id
        found: list[dict[str, float]] = [{} for _ in sources]
        written = zip(output.sequences.tolist(), output.sequences_scores.tolist(), strict=True)
        for place, (ids, score) in enumerate(written):
            row = place // beams
            words = self.tokenizer.written_words(ids, list(compress(sources[row], is_unknown[row])))
            found[row].setdefault(_SPACE_BEFORE_MARK.sub("", " ".join(words)), score)
        return [list(own.items()) for own in found]
