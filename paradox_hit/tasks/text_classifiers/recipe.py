"""Fine-tune `hit-hinglish-base` for sentiment or abuse, on many sources at once."""

import random
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

from transformers import PreTrainedModel, set_seed

from modeling_hit import HitForSequenceClassification, HitTokenizer
from modeling_hit.released import SHIPPED_ABUSE_CLASSIFIER, SHIPPED_BASE, SHIPPED_CLASSIFIER
from modeling_hit.words import split_words
from paradox_hit.languages.variants import Words, respell
from paradox_hit.tasks.hit.classification import TextClassification, choose_share
from paradox_hit.tasks.hit.head import Example, Head, Scores
from paradox_hit.tasks.hit.hit_arguments import HitArguments
from paradox_hit.tasks.hit.model_setup import initial_model
from paradox_hit.tasks.pretraining.corpus import ADDRESS, HANDLE, load_held_out
from paradox_hit.tasks.text_classifiers.cards import write_card
from paradox_hit.tasks.text_classifiers.examples import Examples, abuse_examples, sentiment_examples
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.arguments import flag
from paradox_hit.training.checkpoints import refuse_to_overwrite
from paradox_hit.training.compact import compact_checkpoint

_RESPELT, _IN_PIECES = 0.4, 0.5  # shares of the texts
_CASINGS: dict[Callable[[str], str], float] = {
    str: 0.6,
    str.lower: 0.3,
    str.upper: 0.05,
    str.capitalize: 0.05,
}

_EXAMPLES = {SHIPPED_CLASSIFIER: sentiment_examples, SHIPPED_ABUSE_CLASSIFIER: abuse_examples}
_NEW_WORDS, _TFIDF_FEATURES = 300, 15_000  # as many as the package has room for
_FINISHING_RATE = 0.4  # times the first stage's
TRAINING_DEFAULTS = {
    "output_dir": "outputs/classifier",
    "num_train_epochs": 2,
    "per_device_train_batch_size": 96,
    "learning_rate": 1.5e-3,
    "weight_decay": 0.02,
}


@dataclass
class ClassifierArguments:
    name: str = flag(SHIPPED_CLASSIFIER, "the released model to rebuild", choices=list(_EXAMPLES))
    model_name_or_path: str = flag(SHIPPED_BASE, "the checkpoint to start from")
    finishing_steps: int = flag(300, "updates of the second stage, in which tweets weigh more")
    leave_out: list[str] = flag([], "sources to score and not to train on, such as shop-reviews")


def train_classifier(args: ClassifierArguments, training: TrainingArguments) -> TrainingResult:
    """`training` is for the first stage, which is used again if `output_dir` holds it."""
    refuse_to_overwrite(training)
    examples = _EXAMPLES[args.name](load_held_out(), args.leave_out, random.Random(training.seed))
    first = Path(training.output_dir, "first-stage")
    if training.overwrite_output_dir or not (first / "config.json").is_file():
        set_seed(training.seed)
        train(classifier_task(args, examples), replace(training, output_dir=str(first)))
    rate = training.learning_rate * _FINISHING_RATE
    finishing = replace(training, max_steps=args.finishing_steps, learning_rate=rate)
    result = train(finishing_task(args.name, first, examples), finishing)
    compact_checkpoint(training.output_dir)
    return result


def classifier_task(settings: ClassifierArguments, examples: Examples) -> Task:
    args = HitArguments(
        "text-classification",
        data=settings.name,
        model_name_or_path=settings.model_name_or_path,
        vocab_size=_NEW_WORDS,
        tfidf_features=_TFIDF_FEATURES,
    )
    model, head = initial_model(args, TextClassification, examples.natural)
    if head.fits_linear_apart:
        shown = [head.prepare(one._replace(words=_unmasked(one.words))) for one in examples.natural]
        head.fit_linear_part(model, shown, list(map(head.prepare, chain(*examples.validation.values()))))
    return _task(settings.name, model, head, examples, [*examples.natural, *examples.made])


def finishing_task(name: str, folder: Path, examples: Examples) -> Task:
    """Tweets are the hardest texts, and a small part of the first stage. Here they weigh more."""
    model = HitForSequenceClassification.from_pretrained(folder)
    head = TextClassification(model.config, HitTokenizer.from_pretrained(folder))
    head.fits_linear_apart = True
    model.tfidf_classifier.requires_grad_(False)
    others = random.Random(0).choices([*examples.natural, *examples.made], k=len(examples.tweets))
    return _task(name, model, head, examples, examples.tweets + others + examples.stressed)


def _task(name: str, model: PreTrainedModel, head: Head, examples: Examples, rows: list[Example]) -> Task:
    validation = {source: list(map(head.prepare, own)) for source, own in examples.validation.items()}
    validate = partial(source_scores, head, validation)

    def finish(model: PreTrainedModel) -> Scores:
        scores = choose_share(validate, "mean", model) if head.fits_linear_apart else validate(model)
        head.calibrate(model, list(chain(*validation.values())))
        return scores

    return Task(
        model,
        head.tokenizer,
        rows,
        lengths=[len(one.words) for one in rows],
        collate=partial(_collate, head),
        validate=validate,
        metric="mean",
        greater_is_better=True,
        card=partial(write_card, name, model, examples.sources),
        adjust=finish,
    )


def source_scores(head: Head, validation: Mapping[str, Sequence[Example]], model: PreTrainedModel) -> Scores:
    """Each source's macro F1, and their mean."""
    scores = {name: head.score(model, rows)["macro_f1"] for name, rows in validation.items()}
    return {**scores, "mean": fmean(scores.values())}


def _collate(head: Head, examples: list[Example]) -> dict[str, Any]:
    def varied(words: Words) -> Words:
        (casing,) = random.choices(list(_CASINGS), list(_CASINGS.values()))
        return list(map(casing, _unmasked(respell(words) if random.random() < _RESPELT else words)))

    # The network learns without the linear part, so TF-IDF need not be worked out.
    return head.collate([Example(varied(one.words), one.target, ([0], [0.0])) for one in examples])


def _unmasked(words: Words) -> Words:
    """With made-up handles and links in place of the masks, sometimes cut into pieces as in SentiMix."""

    def name() -> str:
        return "".join(random.choices(string.ascii_lowercase + "aaaeiiouANRS19", k=random.randint(5, 12)))

    gap = " " if random.random() < _IN_PIECES else ""

    def shown(word: str) -> Words:
        if word == HANDLE:
            return split_words(" ".join(f"@{gap}{name()}" for _ in range(random.choice([1, 1, 2, 3, 5]))))
        if word == ADDRESS:
            return split_words(f"https // t . co / {name()}" if gap else f"https://t.co/{name()}")
        return ["#", word[1:]] if gap and word[0] == "#" and word[1:] else [word]

    return [piece for word in words for piece in shown(word)]
