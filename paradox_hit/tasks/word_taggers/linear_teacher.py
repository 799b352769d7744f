"""A second opinion beside the teacher's: an SVM on n-grams, which is better at a set's own conventions."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from modeling_hit import HitTokenizer
from modeling_hit.hit_heads import NgramTagger, word_features
from paradox_hit.languages.scripts import is_devanagari, standard_spellings
from paradox_hit.tasks.hit.classification import SvmSettings, feature_matrix, fit_svm
from paradox_hit.tasks.word_taggers.tag_sets import Tagged, TagSet

_TEXTS_PER_BATCH = 256


class LinearTeacher:
    def __init__(self, tag_set: TagSet, rows: Sequence[Tagged]) -> None:
        texts = [row.words for row in rows]
        texts += [[word.lower() for word in words] for words in texts]
        labels = [tag_set.labels.index(tag) for row in rows for tag in row.tags] * 2
        self._tokenizer = HitTokenizer.from_texts(texts)
        features = (word_features(*batch) for batch in self._batches(texts))
        keys = torch.cat([keys[values > 0] for keys, values in features]).unique()
        self._tagger = NgramTagger(len(keys), len(tag_set.labels)).requires_grad_(False)
        self._tagger.keys.copy_(keys)
        matrix = feature_matrix((self._tagger.look_up(*batch) for batch in self._batches(texts)), len(keys))
        weights = fit_svm(matrix, labels, len(tag_set.labels), SvmSettings(0.5, balance=0.5))
        self._tagger.classifier.weight.copy_(weights)

    def __call__(self, texts: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each text, [words, the task's labels] logits. It knows Roman letters only."""
        roman = standard_spellings(filter(is_devanagari, chain(*texts))) | {"।": "."}
        spelt = [[roman.get(word, word) for word in words] for words in texts]
        return [
            logits[real].numpy()
            for spellings, mask in self._batches(spelt)
            for logits, real in zip(self._tagger(spellings, mask), mask, strict=True)
        ]

    def _batches(self, texts: Sequence[Sequence[str]]) -> Iterator[tuple[Tensor, Tensor]]:
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            arrays = self._tokenizer.encode_words(texts[start : start + _TEXTS_PER_BATCH])
            yield torch.from_numpy(arrays["character_ids"]), torch.from_numpy(arrays["attention_mask"]).bool()
