"""The HIT students: one that learns both tasks, and the tagger for each task that is cut out of it."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.modeling_outputs import TokenClassifierOutput

from modeling_hit import HitForTokenClassification, HitTokenizer, WordTagger
from modeling_hit.released import released_checkpoint
from paradox_hit.tasks.word_taggers.augmentation import Augmenter
from paradox_hit.tasks.word_taggers.examples import Example
from paradox_hit.tasks.word_taggers.forms import score_forms
from paradox_hit.tasks.word_taggers.tag_sets import LABELS, Tagged, TagSet, joint_loss
from paradox_hit.training import Task

Validation = Mapping[TagSet, Mapping[str, Sequence[Tagged]]]  # each task's rows, in several forms

_NEW_WORDS = 2000


class JointStudent(HitForTokenClassification):
    def forward(self, labels: Tensor | None = None, **inputs: Any) -> TokenClassifierOutput:  # type: ignore[override]
        logits = super().forward(**inputs)[0]
        return TokenClassifierOutput(None if labels is None else joint_loss(logits, labels), logits)

    def tagger_for(self, tag_set: TagSet) -> HitForTokenClassification:
        """A copy with that task's rows of the classifier."""
        config = deepcopy(self.config)
        config.update(_label_maps(tag_set.labels))
        model = HitForTokenClassification(config)
        head = {name: weight[tag_set.columns] for name, weight in self.classifier.state_dict().items()}
        model.base_model.load_state_dict(self.base_model.state_dict())
        model.classifier.load_state_dict(head)
        return model.train(self.training)


def new_student(base: str, texts: Iterable[Sequence[str]]) -> tuple[JointStudent, HitTokenizer]:
    """The frequent words of `texts` that `base` lacks join it, with the unknown word's embedding."""
    path = released_checkpoint(base)
    model = JointStudent.from_pretrained(path, dropout=0.0, word_dropout=0.15, **_label_maps(LABELS))
    tokenizer = HitTokenizer.from_pretrained(path)
    known = len(tokenizer)
    tokenizer.learn(
        ([word for word in words if word.isalpha() or not word.isascii()] for words in texts),
        known + _NEW_WORDS,
    )
    model.resize_character_embeddings(tokenizer.character_vocab_size)
    embeddings = model.resize_token_embeddings(len(tokenizer), mean_resizing=False).weight.data
    embeddings[known:] = embeddings[tokenizer.unk_token_id]
    return model, tokenizer


def student_task(
    model: HitForTokenClassification,
    tokenizer: HitTokenizer,
    examples: Sequence[Example],
    augment: Augmenter,
    validation: Validation,
) -> Task:
    """`model` is a `JointStudent`, or the tagger for the one task of `validation`."""
    is_joint = isinstance(model, JointStudent)

    def validate(_: HitForTokenClassification) -> dict[str, float]:
        scores: dict[str, float] = {}
        for tag_set, forms in validation.items():
            tagger = WordTagger(model.tagger_for(tag_set) if is_joint else model, tokenizer)
            own = score_forms(tagger.label_words, forms, tag_set.metric)
            scores |= {f"{tag_set.metric}_{form}": score for form, score in own.items()}
        return {**scores, "mean": fmean(scores.values())}

    columns = slice(None) if is_joint else next(iter(validation)).columns
    lengths = [len(example.words) for example in examples]
    collate = partial(_collate, tokenizer, augment, columns)
    return Task(model, tokenizer, examples, lengths, collate, validate, "mean", True, label_counts=lengths)


def _label_maps(labels: Sequence[str]) -> dict[str, Any]:
    return {"id2label": dict(enumerate(labels)), "label2id": {label: id for id, label in enumerate(labels)}}


def _collate(
    tokenizer: HitTokenizer, augment: Augmenter, columns: slice, examples: list[Example]
) -> dict[str, Tensor]:
    texts, probabilities = zip(*map(augment, examples), strict=True)
    batch = {name: torch.from_numpy(array) for name, array in tokenizer.encode_words(texts).items()}
    labels = torch.zeros(*batch["input_ids"].shape, len(LABELS))
    labels[batch["attention_mask"].bool()] = torch.from_numpy(np.concatenate(probabilities))
    return {**batch, "labels": labels[..., columns]}
