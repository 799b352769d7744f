"""Train the Hinglish language tagger, from the public files to a checkpoint and its card."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import torch
from accelerate import PartialState
from torch import Tensor
from transformers import set_seed

from modeling_hit import HitConfig, HitForTokenClassification, HitTokenizer, WordTagger
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora.named.running_text import TEXT_SOURCES
from paradox_hit.errors import InputError
from paradox_hit.languages.word_lists import load_word_lists
from paradox_hit.tasks.language_tagger.look_alikes import look_alike_examples
from paradox_hit.tasks.language_tagger.soft_labels import (
    Augmenter,
    Example,
    make_augmenter,
    make_examples,
    taught_translations,
)
from paradox_hit.tasks.language_tagger.sources import (
    LABELS,
    MORE_TEXT,
    OTHER,
    SETS,
    Labelled,
    load_sources,
    with_more_text,
)
from paradox_hit.tasks.language_tagger.teacher import label_with_teacher
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.arguments import flag
from paradox_hit.training.cards import credit, metadata, score_table
from paradox_hit.training.checkpoints import refuse_to_overwrite
from paradox_hit.training.compact import compact_checkpoint

TRAINING_DEFAULTS = {
    "output_dir": "outputs/hit-hinglish-lid",
    "max_steps": 3000,
    "per_device_train_batch_size": 96,
    "learning_rate": 5e-3,
    "weight_decay": 0.05,
    "eval_steps": 3000,  # 3,000 words are too few to tell late checkpoints apart, so the last one is kept
}
_VOCABULARY = 40_000

Student = tuple[HitForTokenClassification, HitTokenizer]


@dataclass
class TaggerArguments:
    leave_out: str | None = flag(None, "a corpus to score and not to train on: ud, singh2018 or icon2016")
    work_dir: str = flag("outputs/tagger-teacher", "where the teacher's labels are kept between runs")
    start_from: str | None = flag(None, "the first stage's folder: train on, with more text and look-alikes")


def train_language_tagger(
    args: TaggerArguments, training: TrainingArguments, translations: Iterable[tuple[str, str]] = ()
) -> dict[str, dict[str, float]]:
    """Returns the accuracies on the validation split, and on the corpus that was left out.

    The second stage learns from the English-Hinglish `translations` too.
    """
    refuse_to_overwrite(training)
    if PartialState().num_processes > 1:
        raise InputError("The tagger's recipe runs in one process. Start it with python.")
    start = _load_first_stage(args.start_from) if args.start_from else None
    lists, sources = load_word_lists(), load_sources(args.leave_out)
    if start:
        sources = with_more_text(sources, translations)
    soft_labels = label_with_teacher(sources, lists, Path(args.work_dir))
    examples = make_examples(sources, lists, soft_labels)
    examples += look_alike_examples(taught_translations(sources, soft_labels), Random(training.seed))
    set_seed(training.seed)
    augment = make_augmenter(sources, lists)
    task = student_task(examples, augment, lists.likeliest_first(), sources.validation, start)
    task.card = partial(write_card, task.model, args.leave_out, second_stage=training if start else None)
    train(task, training)
    compact_checkpoint(training.output_dir)
    stored = WordTagger.from_pretrained(training.output_dir)
    scores = {"validation": accuracies(stored, sources.validation)}
    if args.leave_out:
        scores[args.leave_out] = accuracies(stored, sources.left_out)
    return scores


def student_task(
    examples: list[Example],
    augment: Augmenter,
    listed_words: Sequence[str],
    validation: Sequence[Labelled],
    start: Student | None = None,
) -> Task:
    """Without `start`, the model is new."""
    model, tokenizer = start or _new_student(examples, listed_words)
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


def _load_first_stage(folder: str) -> Student:
    model, tokenizer = load_checkpoint(folder, "hit")
    if not isinstance(model, HitForTokenClassification) or model.config.id2label != dict(enumerate(LABELS)):
        raise InputError(f"{folder} is no tagger with the labels {', '.join(LABELS)}. Train the first stage.")
    return model, tokenizer


def _new_student(examples: Sequence[Example], listed_words: Sequence[str]) -> Student:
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
    return HitForTokenClassification(config), tokenizer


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
from transformers import pipeline

pipeline("token-classification", "<this folder>", trust_remote_code=True)("I don't want your nautanki")
```

## Scores

{scores}

These are shares of the words of `lid-hinglish`: as written, lowercased, the mean of both, and without the
words labelled `other`. The paradox-hit manual, `docs/results.md`, has the test scores and the speed.

## Training

```
{commands}
```

It learns from the labels of `lid-hinglish` and from model-labelled text. The teacher is boosted trees
over word lists and corpus counts. Texts are shown cropped, recased, misspelt and with rare words swapped in.
No validation or test text of any named set is trained on.
{second_stage}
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
_COMMAND = "python examples/train_hinglish_tagger.py"
_SECOND_STAGE = """
The second stage adds tweets, reviews and model-written service messages. From the messages and their English
it makes texts that switch language between clauses, with words that both languages spell alike.
"""


def write_card(
    model: HitForTokenClassification,
    leave_out: str | None,
    result: TrainingResult,
    second_stage: TrainingArguments | None = None,
) -> str:
    task, tags = "token-classification", ["code-mixing", "hit", "language-identification"]
    command = f"{_COMMAND} --leave_out {leave_out}" if leave_out else _COMMAND
    commands, data = [f"{command} --max_steps {result.steps}"], list(map(credit, SETS))
    if second_stage:
        flags = f"--start_from outputs/first-stage --learning_rate {second_stage.learning_rate}"
        commands = [f"{command} --output_dir outputs/first-stage", f"{commands[0]} {flags}"]
        data += [f"{TEXT_SOURCES[name].credit}. Terms: {TEXT_SOURCES[name].terms}." for name in MORE_TEXT]
        data.append("The model-written English and Hinglish pairs of this project. Terms: MIT.")
    return _CARD.format(
        metadata=metadata(
            "hit-hinglish-lid", task, "lid-hinglish", result.validation, pipeline_tag=task, tags=tags
        ),
        parameters=model.num_parameters(),
        scores=score_table(result.validation),
        commands="\n".join(commands),
        second_stage=_SECOND_STAGE if second_stage else "",
        data="\n".join(f"- {line}" for line in data),
    )
