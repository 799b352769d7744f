"""A text for a text: translation, or a reply."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import pad

from modeling_hit import HitForConditionalGeneration
from modeling_hit.words import split_words
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.scores import text_scores


class Seq2Seq(Head):
    model_class = HitForConditionalGeneration
    metrics = ("bleu", "rouge_l", "meteor")
    writes_words = True
    min_word_count = 1  # the decoder can write no other words than the vocabulary's

    @staticmethod
    def read(row: Record) -> Example:
        return Example(split_words(row["source"]), split_words(row["target"]))

    def label_count(self, example: Example) -> int:
        return len(example.target) + 1

    def configure_model(self, model: Any, examples: Sequence[Example]) -> None:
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
        return {**self.inputs(examples), "labels": labels}

    def predict(self, model: Any, examples: Sequence[Example]) -> tuple[list[list[str]], int]:
        """The words of each output, and how many outputs the length limit cut off."""
        written: dict[int, list[int]] = {}
        for rows, inputs in self.batches(examples, model.device):
            written.update(zip(rows, model.generate(**inputs).tolist(), strict=True))
        outputs = [written[row] for row in range(len(examples))]
        words = [self.tokenizer.convert_ids_to_tokens(ids, skip_special_tokens=True) for ids in outputs]
        return words, sum(self.config.eos_token_id not in ids for ids in outputs)

    def score(self, model: Any, examples: Sequence[Example]) -> Scores:
        words, cut_off = self.predict(model, examples)
        return {**text_scores([example.target for example in examples], words), "cut_off": cut_off}
