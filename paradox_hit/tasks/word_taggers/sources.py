"""The texts that the taggers learn from: masked, and without a validation or test text of any set."""

import random
from collections import defaultdict
from typing import NamedTuple

from paradox_hit.corpora.same_text import copy_key
from paradox_hit.tasks.pretraining.corpus import MODEL_WRITTEN, load_held_out, load_texts, masked_words
from paradox_hit.tasks.word_taggers.model_written import load_messages, load_sentences
from paradox_hit.tasks.word_taggers.tag_sets import TAG_SETS, Tagged

# The most texts that the teachers label from each source. Tweets have the most names.
UNLABELLED = {
    "phinc": 6500,
    "sentimix": 5000,
    "lid-hinglish": 2500,
    "sentiment-hindi": 700,
    "macd": 1200,
    "all-cs": 800,
    "translation-hinglish-top": 1200,
    "service-chat": 1000,
    "shop-reviews": 800,
    "sentiment-hindi-reviews": 500,
    MODEL_WRITTEN: 3000,
}
_LENGTHS = range(3, 36)
_MOST_TEXTS = 16_000  # a sample of those above


class Sources(NamedTuple):
    labelled: dict[str, list[Tagged]]  # by task
    messages: list[Tagged]
    sentences: list[Tagged]
    unlabelled: list[list[str]]


def load_sources() -> Sources:
    held_out = load_held_out()

    def usable(rows: list[Tagged]) -> list[Tagged]:
        return [
            Tagged(["".join(masked_words(word)) or word for word in words], tags)
            for words, tags in rows
            if words not in held_out
        ]

    labelled = {task: usable(tag_set.load("train")) for task, tag_set in TAG_SETS.items()}
    known = {copy_key(" ".join(row.words)) for rows in labelled.values() for row in rows}
    by_source = defaultdict(list)
    for text in load_texts(held_out):
        if len(text.words) in _LENGTHS and copy_key(" ".join(text.words)) not in known:
            by_source[text.source].append(text.words)
    unlabelled = [
        words
        for source, most in UNLABELLED.items()
        for words in random.Random(0).sample(by_source[source], min(most, len(by_source[source])))
    ]
    random.Random(0).shuffle(unlabelled)
    written = usable(load_messages("train")), usable(load_sentences("train"))
    return Sources(labelled, *written, unlabelled[:_MOST_TEXTS])
