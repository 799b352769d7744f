"""The HIT model that learns the lessons, as a task for the training loop."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from modeling_hit import HitConfig, HitForTokenClassification, HitTokenizer, WordTagger
from paradox_hit.tasks.language_tagger.noise import Lesson, Noise
from paradox_hit.tasks.language_tagger.sources import LABELS, OTHER, Labelled
from paradox_hit.training import Task

_VOCABULARY = 40_000


def student_task(
    lessons: list[Lesson],
    noise: Noise,
    listed_words: Sequence[str],
    validation: Sequence[Labelled],
) -> Task:
    """`listed_words`, the likeliest first, fill what room the lessons leave in the vocabulary."""
    distinct = dict.fromkeys(tuple(lesson.words) for lesson in lessons)
    spelt = [[word for word in words if word[0] not in "@#" and "/" not in word] for words in distinct]
    tokenizer = HitTokenizer.from_texts(spelt, _VOCABULARY, min_count=3, do_lower_case=True)
    tokenizer.learn([listed_words], _VOCABULARY, min_count=1)
    config = HitConfig(
        vocab_size=len(tokenizer),
        character_vocab_size=tokenizer.character_vocab_size,
        word_embedding_dim=32,
        word_dropout=0.15,
        dropout=0.0,  # the noise does its work
        max_position_embeddings=40,
        id2label=dict(enumerate(LABELS)),
        label2id={label: id for id, label in enumerate(LABELS)},
    )
    model = HitForTokenClassification(config)
    return Task(
        model,
        tokenizer,
        lessons,
        lengths=[len(lesson.words) for lesson in lessons],
        collate=partial(_collate, tokenizer, noise),
        validate=lambda model: accuracies(WordTagger(model, tokenizer), validation),
        metric="mean_accuracy",
        greater_is_better=True,
    )


def accuracies(tagger: WordTagger, rows: Sequence[Labelled]) -> dict[str, float]:
    """Over all words, as written and in lowercase, and over the Hindi and English words as written."""
    gold = torch.tensor([label for row in rows for label in row.labels])

    def right(casing: Callable[[str], str]) -> Tensor:
        labels = tagger.label_words([list(map(casing, row.words)) for row in rows])
        return (torch.tensor([LABELS.index(label) for own in labels for label in own]) == gold).double()

    written, lowercase = right(str), right(str.lower)
    return {
        "accuracy": float(written.mean()),
        "lowercase_accuracy": float(lowercase.mean()),
        "mean_accuracy": float((written + lowercase).mean() / 2),
        "hindi_english_accuracy": float(written[gold != OTHER].mean()),
    }


def _collate(tokenizer: HitTokenizer, noise: Noise, lessons: list[Lesson]) -> dict[str, Tensor]:
    noisy = list(map(noise, lessons))
    arrays = tokenizer.encode_words([lesson.words for lesson in noisy])
    batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
    labels = torch.zeros(*batch["input_ids"].shape, len(LABELS))
    labels[batch["attention_mask"].bool()] = torch.tensor([own for lesson in noisy for own in lesson.chances])
    return {**batch, "labels": labels}
