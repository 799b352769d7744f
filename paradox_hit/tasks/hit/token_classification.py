"""One tag for each word."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modeling_hit import HitConfig, HitForTokenClassification, WordTagger
from modeling_hit.hit_heads import CONSTANT_KEY, word_features
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit.arguments import HitArguments
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.linear_part import SvmSettings, feature_matrix, fit_svm
from paradox_hit.tasks.hit.scores import marks_spans, tag_scores

_SVM = SvmSettings(1.0, balance=0.5)
_RARE_TAG_BONUS = 0.5  # times a tag's surprisal; it offsets the network's leaning to frequent tags


class TokenClassification(Head):
    model_class = HitForTokenClassification
    metrics = ("macro_f1", "weighted_f1", "accuracy")

    @staticmethod
    def read(row: Record) -> Example:
        return Example(row["tokens"], row["tags"])

    @staticmethod
    def recommended(config: HitConfig, examples: Sequence[Example]) -> dict[str, Any]:
        has_spans = marks_spans(tag for example in examples for tag in example.target)
        return {"use_crf": has_spans, "linear_share": 0.5 if config.use_characters else 0.0}

    def fit(self, examples: Sequence[Example], args: HitArguments, is_trained: bool) -> bool:
        serves, config = super().fit(examples, args, is_trained), self.config
        self.fits_apart = bool(config.linear_share and args.tfidf_features) and not serves
        if self.fits_apart:
            self._keys = self._frequent_keys(examples, 2 * args.tfidf_features)
            config.ngram_size = len(self._keys)
        elif not (config.linear_share and args.tfidf_features and config.ngram_size):
            config.ngram_size, config.linear_share = 0, 0.0
        return serves

    def fit_linear_part(self, model: Any, examples: Sequence[Example], validation: Sequence[Example]) -> None:
        config, tagger = self.config, model.ngram_tagger.requires_grad_(False)
        tagger.keys.copy_(self._keys)
        labels: list[int] = []

        def features() -> Iterator[tuple[Tensor, Tensor]]:
            for rows, inputs in self.batches(examples, "cpu"):
                labels.extend(config.label2id[tag] for row in rows for tag in examples[row].target)
                yield tagger.look_up(inputs["character_ids"], inputs["attention_mask"].bool())

        weights = fit_svm(feature_matrix(features(), config.ngram_size), labels, config.num_labels, _SVM)
        surprisal = -(torch.tensor(labels).bincount() / len(labels)).log()
        weights[self._keys == CONSTANT_KEY] += _RARE_TAG_BONUS * surprisal
        tagger.classifier.weight.copy_(weights)

    def _frequent_keys(self, examples: Sequence[Example], most: int) -> Tensor:
        found = []
        for _, inputs in self.batches(examples, "cpu"):
            keys, values = word_features(inputs["character_ids"], inputs["attention_mask"].bool())
            found.append(keys[values > 0])
        keys, counts = torch.cat(found).unique(return_counts=True)
        return keys[counts.argsort(descending=True, stable=True)[:most]].sort().values

    def labels_of(self, examples: Sequence[Example]) -> set[str]:
        return {tag for example in examples for tag in example.target}

    def metrics_for(self, examples: Sequence[Example]) -> tuple[str, ...]:
        return ("span_f1", *self.metrics) if marks_spans(self.labels_of(examples)) else self.metrics

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        ids = self.config.label2id
        labels = [torch.tensor([ids[tag] for tag in example.target]) for example in examples]
        padded = pad_sequence(labels, batch_first=True, padding_value=-100)
        return {**self.inputs(examples), "labels": padded, "network_only": torch.tensor(self.fits_apart)}

    def predict(self, model: Any, examples: Sequence[Example]) -> list[list[str]]:
        return WordTagger(model, self.tokenizer).label_words([example.words for example in examples])

    def score(self, model: Any, examples: Sequence[Example]) -> Scores:
        return tag_scores([example.target for example in examples], self.predict(model, examples))
