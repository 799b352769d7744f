"""Train hit-indic-lid: an SVM on n-grams and a small network, fitted apart and blended."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import log

import torch
from accelerate import PartialState
from scipy.sparse import vstack
from torch import Tensor
from tqdm.auto import trange
from transformers import PreTrainedModel, set_seed

from modeling_hit import HitConfig, HitForSequenceClassification, HitTokenizer
from modeling_hit.text_features import Tfidf, character_ngrams, word_ngrams
from modeling_hit.words import can_have_language, split_words
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.classification import SvmSettings, TextClassification, choose_share, fit_svm
from paradox_hit.tasks.hit.head import Example, Scores
from paradox_hit.tasks.text_language.card import write_card
from paradox_hit.tasks.text_language.corpus import Corpus, Text, load_corpus, without_sources
from paradox_hit.tasks.text_language.mixing import Mixer, Words
from paradox_hit.tasks.text_language.sources import FOREIGN, LABELS, MODEL_WRITTEN, SOURCES
from paradox_hit.training import Task, TrainingArguments, train
from paradox_hit.training.arguments import flag
from paradox_hit.training.checkpoints import refuse_to_overwrite
from paradox_hit.training.compact import compact_checkpoint

TRAINING_DEFAULTS = {
    "output_dir": "outputs/hit-indic-lid",
    "num_train_epochs": 1,
    "per_device_train_batch_size": 128,
    "learning_rate": 8e-3,
    "weight_decay": 0.02,
    "save_steps": 500,
}
_WORD_FEATURES, _CHARACTER_FEATURES, _LONGEST_NGRAM = 14_000, 58_000, 5
_VOCABULARY = 6_000
_CHUNK = 2048  # texts whose n-grams are held as lists at one time
_SVM = SvmSettings(0.2, balance=0)
_VALIDATION_TEXTS_PER_LANGUAGE = 300


@dataclass
class TextLanguageArguments:
    leave_out: list[str] = flag([], f"sources not to learn from, of: {', '.join(SOURCES)}")
    texts: int = flag(120_000, "how many training texts to draw")


def train_text_language(args: TextLanguageArguments, training: TrainingArguments) -> Scores:
    """Returns the scores on validation."""
    refuse_to_overwrite(training)
    if PartialState().num_processes > 1:
        raise InputError("This recipe runs in one process. Start it with python.")
    if args.texts < 100 * len(LABELS):
        raise InputError(f"texts is {args.texts}, but must be {100 * len(LABELS)} or more.")
    for name in set(args.leave_out) - SOURCES.keys():
        raise InputError(f"{name!r} is not a source. Choose from: {', '.join(SOURCES)}.")
    corpus = without_sources(load_corpus(), args.leave_out)
    set_seed(training.seed)
    task = text_language_task(corpus, args.texts)
    task.card = partial(write_card, task.model, args.leave_out)
    scores = train(task, training).validation
    compact_checkpoint(training.output_dir)
    return scores


def text_language_task(corpus: Corpus, count: int) -> Task:
    """The model comes with its SVM fitted to `count` drawn texts, which then train its network."""
    mixer = Mixer(corpus.splits["train"], corpus.shared)
    examples = [Example(*mixer.draw()) for _ in trange(count, desc="mixing", disable=None)]
    texts = [list(filter(can_have_language, example.words)) for example in examples]
    tokenizer = HitTokenizer.from_texts(texts, _VOCABULARY, do_lower_case=True)
    tokenizer.tfidf = _fit_tfidf(texts)
    model = HitForSequenceClassification(_config(tokenizer))
    head = TextClassification(model.config, tokenizer)

    chunks = (
        examples[start : start + _CHUNK] for start in trange(0, count, _CHUNK, desc="n-grams", disable=None)
    )
    features = vstack([head.feature_matrix(list(map(head.prepare, chunk))) for chunk in chunks], format="csr")
    # A foreign text is a negative example for every language.
    labels = [(*LABELS, FOREIGN).index(example.target) for example in examples]
    weights = fit_svm(features, labels, len(LABELS), _SVM)
    model.tfidf_classifier.requires_grad_(False).weight.copy_(weights / model.config.tfidf_scale)

    validation = list(map(head.prepare, _validation_examples(corpus.splits["validation"])))
    validate = partial(head.score, examples=validation)

    def adjust(model: PreTrainedModel) -> Scores:
        scores = choose_share(validate, "macro_f1", model)
        head.calibrate(model, validation)
        return scores

    return Task(
        model,
        tokenizer,
        examples,
        lengths=[len(example.words) for example in examples],
        collate=partial(_collate, tokenizer),
        validate=validate,
        metric="macro_f1",
        greater_is_better=True,
        adjust=adjust,
    )


def _config(tokenizer: HitTokenizer) -> HitConfig:
    return HitConfig(
        vocab_size=len(tokenizer),
        character_vocab_size=tokenizer.character_vocab_size,
        tfidf_size=tokenizer.tfidf_size,
        linear_share=0.5,
        d_model=64,
        encoder_layers=1,
        encoder_ffn_dim=128,
        character_layers=1,
        word_embedding_dim=16,
        word_dropout=0.3,
        dropout=0.0,  # each drawn text is seen once
        problem_type="single_label_classification",
        id2label=dict(enumerate(LABELS)),
        label2id={label: id for id, label in enumerate(LABELS)},
    )


def _fit_tfidf(texts: Sequence[Words]) -> Tfidf:
    """Of single words and their characters. Signs and handles are not in `texts`, so they get no feature."""

    def idf(ngrams: Callable[[Words], Iterator[str]], most: int) -> dict[str, float]:
        counts = Counter(ngram for words in texts for ngram in dict.fromkeys(ngrams(words)))
        return {ngram: round(1 + log(len(texts) / count), 1) for ngram, count in counts.most_common(most)}

    words = idf(partial(word_ngrams, longest=1), _WORD_FEATURES)
    characters = idf(partial(character_ngrams, longest=_LONGEST_NGRAM), _CHARACTER_FEATURES)
    del characters[" "]  # as the only feature of a text in an unknown script, it would decide alone
    return Tfidf(words, characters, 1, _LONGEST_NGRAM)


def _validation_examples(texts: Sequence[Text]) -> list[Example]:
    """Comments of any length as they were written, up to equally many of each language."""
    by_language = defaultdict(list)
    for text in random.sample(texts, len(texts)):
        if text.language != FOREIGN and (SOURCES[text.source].is_social or text.source == MODEL_WRITTEN):
            by_language[text.language].append(Example(split_words(text.written), text.language))
    return [example for own in by_language.values() for example in own[:_VALIDATION_TEXTS_PER_LANGUAGE]]


def _collate(tokenizer: HitTokenizer, examples: list[Example]) -> dict[str, Tensor]:
    """A foreign text gets a label at random, which teaches even scores."""
    arrays = tokenizer.encode_words([example.words for example in examples])
    labels = [random.choice(LABELS) if example.target == FOREIGN else example.target for example in examples]
    return {
        **{name: torch.from_numpy(array) for name, array in arrays.items()},
        "labels": torch.tensor(list(map(LABELS.index, labels))),
        "network_only": torch.tensor(True),
    }
