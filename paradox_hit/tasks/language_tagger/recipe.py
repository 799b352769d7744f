"""Train the Hinglish language tagger, from the public files to a checkpoint."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from accelerate import PartialState
from transformers import set_seed

from modeling_hit import WordTagger
from paradox_hit.errors import InputError
from paradox_hit.tasks.language_tagger.card import write_card
from paradox_hit.tasks.language_tagger.lessons import make_lessons, make_noise
from paradox_hit.tasks.language_tagger.sources import load_sources
from paradox_hit.tasks.language_tagger.student import accuracies, student_task
from paradox_hit.tasks.language_tagger.teaching import teach
from paradox_hit.tasks.language_tagger.word_lists import load_word_lists
from paradox_hit.training import TrainingArguments, train
from paradox_hit.training.arguments import flag
from paradox_hit.training.checkpoints import refuse_to_overwrite

TRAINING_DEFAULTS = {
    "output_dir": "outputs/hit-hinglish-lid",
    "max_steps": 3000,
    "per_device_train_batch_size": 96,
    "learning_rate": 5e-3,
    "weight_decay": 0.05,
    "eval_steps": 3000,  # 3,000 words are too few to tell late checkpoints apart, so the last one is kept
}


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
    lessons = make_lessons(sources, lists, teach(sources, lists, Path(args.work_dir)))
    set_seed(training.seed)
    task = student_task(lessons, make_noise(sources, lists), lists.likeliest_first(), sources.validation)
    task.card = partial(write_card, task.model, args.leave_out)
    scores = {"validation": train(task, training).validation}
    if args.leave_out:
        scores[args.leave_out] = accuracies(WordTagger(task.model, task.tokenizer), sources.left_out)
    return scores
