"""The heads that predict words of the vocabulary: masked language modelling, and seq2seq."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import PreTrainedModel

from modeling_hit import HitConfig, HitForConditionalGeneration, HitForMaskedLM, HitTokenizer
from modeling_hit.tokenization_hit import COPY_TOKENS
from modeling_hit.words import normalize_word, split_words
from paradox_hit.corpora.splits import Record
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.hit_arguments import HitArguments
from paradox_hit.tasks.hit.metrics import text_scores

_SCORED_EVERY = 7  # scoring masks every seventh word: about training's 15%, without a seed
_MASKED, _SWAPPED = 0.8, 0.1  # BERT's shares of the words to predict; the rest stay as they are


class FillMask(Head):
    """Masked language modelling. Only words of the vocabulary are predicted, never the unknown token."""

    model_class = HitForMaskedLM
    metrics = ("perplexity", "accuracy")
    predicts_words = True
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
        ids[chosen & (treatment < _MASKED)] = self.config.mask_token_id  # the model then hides the characters
        return {**inputs, "labels": labels, "masked_logits_only": True}

    def score(self, model: PreTrainedModel, examples: Sequence[Example]) -> Scores:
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


class Seq2Seq(Head):
    """A text for a text: a translation, or a reply."""

    model_class = HitForConditionalGeneration
    metrics = ("bleu", "rouge_l", "meteor")
    predicts_words = True
    min_word_count = 1  # the decoder can write no other words than the vocabulary's
    # To teach copying, a source word that training has n times is shown as unknown with this chance / n.
    hidden_if_seen_once = 0.6

    def __init__(self, config: HitConfig, tokenizer: HitTokenizer) -> None:
        super().__init__(config, tokenizer)
        self._counts: Counter[str] = Counter()

    @staticmethod
    def read(row: Record) -> Example:
        return Example(split_words(row["source"]), split_words(row["target"]))

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        config, tokenizer = self.config, self.tokenizer
        if args.copy_unknown_words:
            tokenizer.learn([COPY_TOKENS], len(tokenizer) + len(COPY_TOKENS), min_count=1)
            config.use_copying, config.copy_token_ids = True, tokenizer.convert_tokens_to_ids(COPY_TOKENS)
        self._counts = Counter(_plain(word) for example in examples for word in example.words)
        return super().fit(examples, args, is_trained)

    def label_count(self, example: Example) -> int:
        return len(example.target) + 1

    def configure_model(self, model: PreTrainedModel, examples: Sequence[Example]) -> None:
        config = self.config
        model.generation_config.update(
            max_length=max(len(example.target) for example in examples) + 2,  # with the start and the end
            suppress_tokens=[
                config.pad_token_id,
                config.unk_token_id,
                config.bos_token_id,
                config.mask_token_id,
            ],
        )

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        targets = self.tokenizer.encode_words([example.target for example in examples])
        labels = torch.from_numpy(targets["input_ids"]).masked_fill(
            torch.tensor(targets["attention_mask"] == 0), -100
        )
        labels = pad(labels, (0, 1), value=-100)
        ends = [len(example.target) for example in examples]
        labels[range(len(labels)), ends] = torch.tensor(self.config.eos_token_id)
        inputs = self.inputs(examples)
        if self.config.copy_token_ids:
            for example, source, target in zip(examples, inputs["input_ids"], labels, strict=True):
                self._teach_copying(example, source, target)
        return {**inputs, "labels": labels}

    def _teach_copying(self, example: Example, source: Tensor, labels: Tensor) -> None:
        """Show some rare words of `source` as unknown, and put copy tokens for them into `labels`."""
        words, unknown = list(map(_plain, example.words)), self.config.unk_token_id
        hidden = {word for word in words if random.random() * self._counts[word] < self.hidden_if_seen_once}
        places = [
            place
            for place, id in enumerate(source.tolist()[: len(words)])
            if id == unknown or words[place] in hidden
        ]
        source[places] = unknown
        copies: dict[str, int] = {}
        for place, token in zip(places, self.config.copy_token_ids or [], strict=False):
            copies.setdefault(words[place], token)
        for place, word in enumerate(map(_plain, example.target)):
            if word in copies:
                labels[place] = copies[word]

    def predict(self, model: PreTrainedModel, examples: Sequence[Example]) -> list[list[str]]:
        return self._generate(model, examples)[0]

    def _generate(self, model: PreTrainedModel, examples: Sequence[Example]) -> tuple[list[list[str]], int]:
        """The words of each output, and how many outputs the length limit cut off."""
        sources = [Example(list(words)) for words in dict.fromkeys(tuple(one.words) for one in examples)]
        written: dict[tuple[str, ...], tuple[list[str], bool]] = {}
        for rows, inputs in self.batches(sources, model.device):
            is_unknown = (inputs["input_ids"] == self.config.unk_token_id).tolist()
            for row, flags, ids in zip(rows, is_unknown, model.generate(**inputs).tolist(), strict=True):
                words = self.tokenizer.written_words(ids, list(compress(sources[row].words, flags)))
                written[tuple(sources[row].words)] = words, self.config.eos_token_id not in ids
        outputs = [written[tuple(example.words)] for example in examples]
        return [words for words, _ in outputs], sum(is_cut for _, is_cut in outputs)

    def score(self, model: PreTrainedModel, examples: Sequence[Example]) -> Scores:
        words, cut_off = self._generate(model, examples)
        return {**text_scores([example.target for example in examples], words), "cut_off": cut_off}


def _plain(word: str) -> str:
    return normalize_word(word).lower()
