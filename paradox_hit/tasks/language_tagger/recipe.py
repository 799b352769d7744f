"""Train the Hinglish language tagger, from the public files to a checkpoint and its card."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from accelerate import PartialState
from torch import Tensor
from transformers import set_seed

from modeling_hit import HitConfig, HitForTokenClassification, HitTokenizer, WordTagger
from paradox_hit.errors import InputError
from paradox_hit.languages.word_lists import load_word_lists
from paradox_hit.tasks.language_tagger.soft_labels import Augmenter, Example, make_augmenter, make_examples
from paradox_hit.tasks.language_tagger.sources import LABELS, OTHER, SETS, Labelled, load_sources
from paradox_hit.tasks.language_tagger.teacher import label_with_teacher
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.arguments import flag
from paradox_hit.training.cards import credit, metadata, score_table
from paradox_hit.training.checkpoints import refuse_to_overwrite

TRAINING_DEFAULTS = {
    "output_dir": "outputs/hit-hinglish-lid",
    "max_steps": 3000,
    "per_device_train_batch_size": 96,
    "learning_rate": 5e-3,
    "weight_decay": 0.05,
    "eval_steps": 3000,  # 3,000 words are too few to tell late checkpoints apart, so the last one is kept
}
_VOCABULARY = 40_000


@dataclass
class TaggerArguments:
    leave_out: str | None = flag(None, "a corpus to score and not to train on: ud, singh2018 or icon2016")
    work_dir: str = flag("outputs/tagger-teacher", "where the teacher's labels are kept between runs")


def train_language_tagger(args: TaggerArguments, training: TrainingArguments) -> dict[str, dict[str, float]]:
    """Returns the accuracies on the validation split, and on the corpus that was left out."""
    refuse_to_overwrite(training)
    if PartialState().num_processes > 1:
        raise InputError("The tagger's recipe runs in one process. Start it with python.")
    lists, sources = load_word_lists(), load_sources(args.leave_out)
    examples = make_examples(sources, lists, label_with_teacher(sources, lists, Path(args.work_dir)))
    set_seed(training.seed)
    task = student_task(examples, make_augmenter(sources, lists), lists.likeliest_first(), sources.validation)
    task.card = partial(write_card, task.model, args.leave_out)
    scores = {"validation": train(task, training).validation}
    if args.leave_out:
        scores[args.leave_out] = accuracies(WordTagger.from_pretrained(training.output_dir), sources.left_out)
    return scores


def student_task(
    examples: list[Example],
    augment: Augmenter,
    listed_words: Sequence[str],
    validation: Sequence[Labelled],
) -> Task:
    """`listed_words`, the likeliest first, fill what room the examples leave in the vocabulary."""
    distinct = dict.fromkeys(tuple(example.words) for example in examples)
    spelt = [[word for word in words if word[0] not in "@#" and "/" not in word] for words in distinct]
    tokenizer = HitTokenizer.from_texts(spelt, _VOCABULARY, min_count=3, do_lower_case=True)
    tokenizer.learn([listed_words], _VOCABULARY, min_count=1)
    config = HitConfig(
        vocab_size=len(tokenizer),
        character_vocab_size=tokenizer.character_vocab_size,
        word_embedding_dim=32,
        word_dropout=0.15,
        dropout=0.0,  # the augmentation regularises enough
        max_position_embeddings=40,
        id2label=dict(enumerate(LABELS)),
        label2id={label: id for id, label in enumerate(LABELS)},
    )
    model = HitForTokenClassification(config)
    return Task(
        model,
        tokenizer,
        examples,
        lengths=[len(example.words) for example in examples],
        collate=partial(_collate, tokenizer, augment),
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


def _collate(tokenizer: HitTokenizer, augment: Augmenter, examples: list[Example]) -> dict[str, Tensor]:
    augmented = list(map(augment, examples))
    arrays = tokenizer.encode_words([example.words for example in augmented])
    batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
    labels = torch.zeros(*batch["input_ids"].shape, len(LABELS))
    labels[batch["attention_mask"].bool()] = torch.tensor(
        [own for example in augmented for own in example.probabilities]
    )
    return {**batch, "labels": labels}


_CARD = """---
{metadata}
---

# hit-hinglish-lid

Tags each word of Hindi-English text as `hi`, `en` or `other`, in Roman or Devanagari script, cased or
lowercased. Names, acronyms, numbers, punctuation, emoji, hashtags, mentions and URLs are `other`. It is a HIT
token classifier with {parameters:,} parameters.

```python

pipeline("token-classification", "<this folder>", trust_remote_code=True)("I don't want your nautanki")
```

## Scores

{scores}

These are shares of the words of `lid-hinglish`: as written, lowercased, the mean of both, and without the
words labelled `other`. The paradox-hit manual, `docs/results.md`, has the test scores and the speed.

## Training

```
python examples/train_hinglish_tagger.py {flags}
```

It learns from the labels of `lid-hinglish` and from model-labelled text. The teacher is boosted trees
over word lists and corpus counts. Texts are shown cropped, recased, misspelt and with rare words swapped in.
No validation or test text of any named set is trained on.

## Data

{data}
- The English and Hindi word lists of wordfreq, by Robyn Speer. Terms: CC BY-SA 4.0.
- The vocabularies of BERT and multilingual BERT (Google, Apache-2.0), and of RoBERTa and XLM-R (Meta, MIT).

## Limits

- Every Devanagari word is `hi`, English loans and names included.
- Roman Urdu is `hi`. Other languages in Latin letters get wrong tags, and other scripts are `other`.
- Most errors are names against ordinary words, and words that both languages have, such as `to` and `me`.
- The vocabulary comes from tweets, and holds offensive words.
"""


def write_card(model: HitForTokenClassification, leave_out: str | None, result: TrainingResult) -> str:
    task, tags = "token-classification", ["code-mixing", "hit", "language-identification"]
    flags = f"--max_steps {result.steps}"
    return _CARD.format(
        metadata=metadata(
            "hit-hinglish-lid", task, "lid-hinglish", result.validation, pipeline_tag=task, tags=tags
        ),
        parameters=model.num_parameters(),
        scores=score_table(result.validation),
        flags=f"{flags} --leave_out {leave_out}" if leave_out else flags,
        data="\n".join(f"- {credit(name)}" for name in SETS),
    )
