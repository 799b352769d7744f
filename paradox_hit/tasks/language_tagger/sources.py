"""The text that the tagger learns from, without any validation or test text of a named set."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from tqdm.auto import tqdm

from modeling_hit.words import normalize_word, split_words
from paradox_hit.corpora import NAMED_SETS, Cleaner, HeldOut, load_task_data
from paradox_hit.corpora.named import running_text
from paradox_hit.corpora.splits import Record
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.training import held_out_texts

LABELS = ("hi", "en", "other")
HINDI, ENGLISH, OTHER = range(3)
LABELLED_SET = "lid-hinglish"
PARALLEL_SETS = ("phinc", "translation-lince", "translation-hinglish-top")
MIXED_SETS = ("persona-twitter", "sentiment-hindi", "sarcasm-hindi")
NAME_SET, ENGLISH_SET, DEVANAGARI_SET = "ner-hindi", "lid-spanglish", "sentiment-hindi-reviews"
SETS = (LABELLED_SET, *PARALLEL_SETS, *MIXED_SETS, NAME_SET, ENGLISH_SET, DEVANAGARI_SET)
MORE_TEXT = ("sentimix", "ruhsold", "roman-urdu", "shop-reviews")  # of `running_text.TEXT_SOURCES`
_MASK = Cleaner(hashtags=False, emoji=False, lowercase=False)

Words = list[str]


class Labelled(NamedTuple):
    words: Words
    labels: list[int]
    corpus: str


@dataclass
class Sources:
    labelled: list[Labelled]
    validation: list[Labelled]
    left_out: list[Labelled]
    pairs: list[tuple[Words, Words]]  # English, Hinglish
    mixed: list[Words]
    english: list[Words]
    devanagari: list[Words]
    names: list[tuple[Words, list[bool]]]  # whether each word is part of a name
    translations: list[tuple[Words, Words]] = field(default_factory=list)  # faithful and evenly spelt pairs

    def texts_to_label(self) -> list[Words]:
        """The translations come last, each English side before its Hinglish."""
        return [row.words for row in self.labelled] + self.mixed + self.english + [*chain(*self.translations)]


def load_labelled(split: str) -> list[Labelled]:
    return [
        Labelled(_normalized(row["tokens"]), [LABELS.index(tag) for tag in row["tags"]], row["corpus"])
        for row in load_task_data(LABELLED_SET, "token-classification")[split].to_list()
    ]


def load_sources(leave_out: str | None = None) -> Sources:
    """The training splits of `SETS`. `leave_out` names a corpus of the labelled set to keep for scoring."""
    labelled, validation = load_labelled("train"), load_labelled("validation")
    corpora = sorted({row.corpus for row in labelled})
    if leave_out not in (None, *corpora):
        raise InputError(
            f"{leave_out!r} is not a corpus of {LABELLED_SET}. Choose from: {', '.join(corpora)}."
        )
    left_out = [row for row in labelled if row.corpus == leave_out]
    every_set = tqdm(NAMED_SETS, desc="Reading held-out texts", disable=None)
    held_out = HeldOut(
        chain((row.words for row in left_out), chain.from_iterable(map(held_out_texts, every_set)))
    )

    def usable(texts: Iterable[Words]) -> list[Words]:
        return [
            list(words) for words in dict.fromkeys(map(tuple, texts)) if words and list(words) not in held_out
        ]

    pairs = [
        (_words(row["source"]), _words(row["target"]))
        for name in PARALLEL_SETS
        for row in _train(name, "seq2seq")
    ]
    pairs = [pair for pair in pairs if all(side and side not in held_out for side in pair)]
    spanglish = _train(ENGLISH_SET, "token-classification")
    english = [
        row for row in spanglish if "lang1" in row["tags"] and {*row["tags"]} <= {"lang1", "ne", "other"}
    ]
    names = [
        (row["tokens"], [tag != "O" for tag in row["tags"]])
        for row in _train(NAME_SET, "token-classification")
    ]
    mixed = [_words(row["text"]) for name in MIXED_SETS for row in _train(name, "fill-mask")]
    mixed += [_normalized(words) for words, _ in names] + [hinglish for _, hinglish in pairs]
    names += [(row["tokens"], [tag == "ne" for tag in row["tags"]]) for row in english]
    return Sources(
        labelled=[row for row in labelled if row.corpus != leave_out and row.words not in held_out],
        validation=validation,
        left_out=left_out,
        pairs=pairs,
        mixed=usable(mixed),
        english=usable([side for side, _ in pairs] + [_words(" ".join(row["tokens"])) for row in english]),
        devanagari=usable(_words(row["text"]) for row in _train(DEVANAGARI_SET, "fill-mask")),
        names=[(words, is_name) for words, is_name in names if words not in held_out],
    )


def with_more_text(sources: Sources, translations: Iterable[tuple[str, str]]) -> Sources:
    """Add `MORE_TEXT` and English-Hinglish `translations`, for the second stage of training."""
    held_out = HeldOut(
        chain((row.words for row in sources.left_out), map(split_words, set(running_text.held_out_texts())))
    )
    texts = (_words(_MASK(text)) for name in MORE_TEXT for text in running_text.TEXT_SOURCES[name].read())
    mixed = dict.fromkeys(map(tuple, chain(sources.mixed, texts)))
    pairs = [(_words(english), _words(hinglish)) for english, hinglish in translations]
    pairs = [pair for pair in pairs if all(side and side not in held_out for side in pair)]
    return replace(
        sources,
        mixed=[list(words) for words in mixed if words and words not in held_out],
        pairs=sources.pairs + pairs,
        translations=pairs,
    )


def _train(name: str, task: str) -> list[Record]:
    return load_task_data(name, task)["train"].to_list()


def _words(text: str) -> Words:
    return _normalized(split_words(text))


def _normalized(words: Words) -> Words:
    return [normalize_word(word) or word for word in words]
