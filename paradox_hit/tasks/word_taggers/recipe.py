"""Train `hit-hinglish-ner` and `hit-hinglish-pos`, from the public files to checkpoints and their cards."""

import random
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from accelerate import PartialState
from transformers import set_seed

from modeling_hit import HitForTokenClassification, HitTokenizer
from modeling_hit.released import SHIPPED_BASE
from paradox_hit.errors import InputError
from paradox_hit.tasks.word_taggers.augmentation import Augmenter
from paradox_hit.tasks.word_taggers.cards import write_card
from paradox_hit.tasks.word_taggers.everyday_words import (
    corrected,
    lexicon_words,
    settled_parts,
    with_other_words,
)
from paradox_hit.tasks.word_taggers.examples import (
    Example,
    Labeller,
    Teachers,
    labelled_examples,
    unlabel_missed_names,
    unlabelled_examples,
)
from paradox_hit.tasks.word_taggers.forms import in_each_form
from paradox_hit.tasks.word_taggers.model_written import load_messages, load_names, load_sentences
from paradox_hit.tasks.word_taggers.sources import Sources, load_sources
from paradox_hit.tasks.word_taggers.students import JointStudent, Validation, new_student, student_task
from paradox_hit.tasks.word_taggers.tag_sets import NER, POS, TAG_SETS
from paradox_hit.tasks.word_taggers.teacher import train_teacher
from paradox_hit.training import Task, TrainingArguments, train
from paradox_hit.training.arguments import flag
from paradox_hit.training.compact import compact_checkpoint

TRAINING_DEFAULTS = {
    "output_dir": "outputs/word-taggers",
    "max_steps": 2400,
    "per_device_train_batch_size": 64,
    "learning_rate": 3e-3,
    "weight_decay": 0.05,
    "eval_steps": 2400,  # the validation splits are too small to tell late checkpoints apart
}
_LABELLED_REPEATS, _MESSAGE_REPEATS = 3, 6  # in an epoch of the joint student
_NAMES_SWAPPED_IN_MESSAGES = 0.75
# Each task's updates, and their rate as a share of the joint student's. Names overfit sooner.
_FINISHING = {"ner": (150, 0.2), "pos": (500, 0.3)}


@dataclass
class TaggerArguments:
    model_name_or_path: str = flag(SHIPPED_BASE, "the checkpoint that the students start from")
    finishing_steps: int | None = flag(
        None, "updates of each task's tagger, in place of the task's own number"
    )


class Examples(NamedTuple):
    labelled: dict[str, list[Example]]  # by task
    messages: list[Example]
    unlabelled: list[Example]
    sentences: list[Example]
    parts: dict[str, str]  # as from `settled_parts`

    def for_both_tasks(self) -> list[Example]:
        labelled = list(chain(*self.labelled.values()))
        return labelled * _LABELLED_REPEATS + self.messages * _MESSAGE_REPEATS + self.unlabelled

    def for_finishing(self, task: str) -> list[Example]:
        """Half are the task's own rows. The other half keep what the student knows of other text."""
        own = self.labelled[task] * 4 + (self.messages * 2 if TAG_SETS[task] == NER else self.sentences)
        others = random.Random(0).sample(self.unlabelled, min(len(own), len(self.unlabelled)))
        return own + [corrected(example, self.parts) for example in others]


def train_word_taggers(args: TaggerArguments, training: TrainingArguments) -> dict[str, dict[str, float]]:
    """Returns the validation scores. A teacher or joint student that `output_dir` holds is used again."""
    if PartialState().num_processes > 1:
        raise InputError("The taggers' recipe runs in one process. Start it with python.")
    sources, teacher = load_sources(), Path(training.output_dir, "teacher")
    if not (teacher / "config.json").is_file():
        train_teacher(list(chain(*sources.labelled.values())), teacher)
    examples = make_examples(sources, Teachers(teacher, sources.labelled, teacher / "labels"))
    return train_students(examples, load_validation(), args, training)


def load_validation() -> Validation:
    messages = {f"messages_{form}": rows for form, rows in in_each_form(load_messages("validation")).items()}
    sentences = {
        f"sentences_{form}": rows for form, rows in in_each_form(load_sentences("validation")).items()
    }
    return {
        NER: in_each_form(NER.load("validation")) | messages,
        POS: in_each_form(POS.load("validation")) | sentences,
    }


def make_examples(sources: Sources, label: Labeller) -> Examples:
    messages = labelled_examples(sources.messages, NER, label)
    unlabelled = unlabelled_examples(sources.unlabelled, label)
    unlabel_missed_names(
        unlabelled, chain(*load_names().values()), sources.labelled["ner"] + sources.messages
    )
    return Examples(
        {task: labelled_examples(rows, TAG_SETS[task], label) for task, rows in sources.labelled.items()},
        [replace(example, swapped=_NAMES_SWAPPED_IN_MESSAGES) for example in messages],
        unlabelled,
        *everyday_examples(sources, label),
    )


def everyday_examples(sources: Sources, label: Labeller) -> tuple[list[Example], dict[str, str]]:
    """The model-written sentences, with copies that have the lexicon's words, and the settled words."""
    lexicon = lexicon_words()
    parts = settled_parts(sources.labelled["pos"] + sources.sentences + lexicon)
    copies = with_other_words(sources.sentences * 2, [roman for (_, roman), _ in lexicon], parts)
    return labelled_examples([*sources.sentences * 2, *copies], POS, label), parts


def train_students(
    examples: Examples, validation: Validation, args: TaggerArguments, training: TrainingArguments
) -> dict[str, dict[str, float]]:
    augment, joint = Augmenter(load_names()), Path(training.output_dir, "joint")
    if training.overwrite_output_dir or not (joint / "config.json").is_file():
        set_seed(training.seed)
        shown = examples.for_both_tasks()
        words = chain((example.words for example in shown), *[augment.name_words() for _ in range(4)])
        task = student_task(*new_student(args.model_name_or_path, words), shown, augment, validation)
        train(task, replace(training, output_dir=str(joint)))
    student, tokenizer = JointStudent.from_pretrained(joint), HitTokenizer.from_pretrained(joint)
    scores = {}
    for name, tag_set in TAG_SETS.items():
        model, own = student.tagger_for(tag_set), {tag_set: validation[tag_set]}
        task = student_task(model, tokenizer, examples.for_finishing(name), augment, own)
        task.card, task.adjust = partial(write_card, name, model), partial(_validate_in_16_bits, task)
        steps, rate = _FINISHING[name]
        finishing = replace(
            training,
            output_dir=str(Path(training.output_dir, name)),
            overwrite_output_dir=True,
            max_steps=args.finishing_steps or steps,
            learning_rate=training.learning_rate * rate,
        )
        scores[name] = train(task, finishing).validation
        compact_checkpoint(finishing.output_dir)
    return scores


def _validate_in_16_bits(task: Task, model: HitForTokenClassification) -> dict[str, float]:
    """So that the card has the scores of the stored weights."""
    return task.validate(model.half().float())
