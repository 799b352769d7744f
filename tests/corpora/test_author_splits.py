"""Properties of splits and histories, over seeded random corpora."""

import random
from collections import defaultdict
from itertools import product

import pytest
from datasets import Dataset, DatasetDict

from paradox_hit.corpora import load_author_corpus, text_key, with_history, without_held_out
from paradox_hit.errors import InputError

TRAINING, HELD_OUT = ("train", "occasional"), ("validation", "test")
# So few that authors repeat themselves and one another.
PHRASES = [" ".join(words) for words in product(["chai", "Chai", "kal", "ok", "yaar", "घर"], repeat=3)]


@pytest.fixture(params=range(20))
def drawn(request, write):
    """A corpus from a shuffled file, and each author's distinct texts in time order."""
    rng = random.Random(request.param)
    authors = [f"{author:03}" for author in range(rng.randint(4, 12)) for _ in range(rng.randint(1, 14))]
    rng.shuffle(authors)
    rows = [(author, rng.choice(PHRASES), time) for time, author in enumerate(authors)]
    timelines = defaultdict(list)
    for author, text, _ in rows:
        if text.lower() not in timelines[author]:
            timelines[author].append(text.lower())
    rng.shuffle(rows)
    content = "author,text,time\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    return load_author_corpus(write("a.csv", content)), timelines


def texts_of(corpus, author, splits):
    return [row["text"] for name in splits for row in corpus[name].to_list() if row["author"] == author]


def test_splits_cut_each_timeline_once(drawn):
    corpus, timelines = drawn
    assert sum(map(len, corpus.values())) == sum(map(len, timelines.values()))
    for author, timeline in timelines.items():
        train, occasional, validation, test = (texts_of(corpus, author, [n]) for n in TRAINING + HELD_OUT)
        if len(timeline) < 3:
            assert occasional == timeline
        else:
            assert train + validation + test == timeline
            assert sorted([len(validation), len(test)]) == [0, round(len(timeline) / 4)]
    assert len(set(corpus["validation"]["author"])) - len(set(corpus["test"]["author"])) in (0, 1)


@pytest.mark.parametrize("size", [0, 1, 3])
def test_a_history_is_the_authors_latest_earlier_training_texts(drawn, size):
    corpus, timelines = drawn
    trained = {author: texts_of(corpus, author, TRAINING) for author in timelines}
    for name, split in with_history(corpus, size).items():
        assert split["text"][:] == corpus[name]["text"][:]
        for row in split.to_list():
            timeline = timelines[row["author"]]
            earlier = [
                text for text in timeline[: timeline.index(row["text"])] if text in trained[row["author"]]
            ]
            assert row["history"] == earlier[::-1][:size]


def test_held_out_text_reaches_neither_training_nor_any_history(drawn):
    corpus, _ = drawn
    held_out = {text_key(text) for name in HELD_OUT for text in corpus[name]["text"]}
    guarded = with_history(without_held_out(corpus), 5)
    for name, split in guarded.items():
        kept = [text for text in corpus[name]["text"] if name in HELD_OUT or text not in held_out]
        assert split["text"][:] == kept
        assert held_out.isdisjoint(text for history in split["history"] for text in history)


def test_a_single_author_fills_both_held_out_splits(write):
    corpus = load_author_corpus(write("a.csv", "author,text\n" + "".join(f"a,{c}\n" for c in "abcdefgh")))
    texts = {name: "".join(split["text"]) for name, split in corpus.items()}
    assert texts == {"train": "abcdef", "validation": "g", "test": "h", "occasional": ""}


def test_no_training_text_left_and_a_negative_size_are_errors():
    rows = Dataset.from_list([{"author": "a", "text": "ok"}])
    corpus = DatasetDict(train=rows, test=rows)
    with pytest.raises(InputError, match="Every training text also stands in validation or test"):
        without_held_out(corpus)
    with pytest.raises(InputError, match="cannot be -1"):
        with_history(corpus, -1)
