"""The recipes of the base and of the text classifiers, on a few made-up texts."""

import random

import numpy as np
import pytest
import torch
from transformers import pipeline

from modeling_hit import HitTokenizer, TextClassifier
from modeling_hit.words import split_words
from paradox_hit.corpora import HeldOut
from paradox_hit.corpora.named.labelled_text import joined_handles, whole_tweet
from paradox_hit.languages.scripts import is_devanagari
from paradox_hit.languages.variants import in_other_script, respell
from paradox_hit.tasks.hit.head import Example
from paradox_hit.tasks.pretraining import corpus
from paradox_hit.tasks.pretraining.corpus import Text, masked_words, model_written
from paradox_hit.tasks.pretraining.recipe import SIZES, pretraining_task
from paradox_hit.tasks.pretraining.vectors import count_vectors
from paradox_hit.tasks.text_classifiers.examples import Collector
from paradox_hit.tasks.text_classifiers.recipe import ClassifierArguments, classifier_task
from paradox_hit.training import TrainingArguments, train


def test_masking_leaves_no_handle_address_or_phone_number():
    words = masked_words("@asha @ravi_1: Order 42 &amp; call 98765 43210, a.b@mail.com ya https://x.in/me 😡")
    assert " ".join(words) == "@user Order 42 & call 00000000000 , https://link ya https://link 😡"


def test_a_tweet_in_pieces_is_joined_again():
    pieces = "RT @ asha _ k mast # IPL match th … https // t . co / Ab1"
    assert joined_handles(pieces) == "RT @asha_k mast #IPL match th … https://t.co/Ab1"
    assert whole_tweet(pieces) == "@asha_k mast #IPL match …"
    assert whole_tweet("mast match https // t . co / Ab1") == "mast match "


def test_variants_keep_one_word_for_each():
    texts = [split_words(text) for text in ("mera phone kharab hai, 2 din se!", "मुझे पानी चाहिए।", "@asha 😂")]
    devanagari, roman, signs = in_other_script(texts, random.Random(0))
    assert [devanagari[0], *devanagari[3:]] == ["मेरा", "है", ",", "2", "दिन", "से", "!"]
    assert len(roman) == 4
    assert all(word.isascii() for word in roman[:3])
    assert signs == texts[2]
    random.seed(0)
    respelt = [respell(texts[0]) for _ in range(100)]
    assert len({*map(tuple, respelt)}) > 10
    assert all(len(words) == 9 and all(words) and words[4:6] == [",", "2"] for words in respelt)


def test_the_corpus_has_no_repeat_and_nothing_that_is_held_out(monkeypatch):
    rows = [
        ("ghar chalo yaar", "a", "go home"),
        ("Ghar chalo, yaar!", "b", ""),
        ("kal milte hain", "a", ""),
        ("phir milenge dost", "a", "see you, friend"),
        ("घर चलो", "a", ""),
    ]
    monkeypatch.setattr(corpus, "_read", lambda: rows)
    texts = corpus.load_texts(HeldOut([["Kal", "milte", "hain"], ["see", "you", "friend"]]))
    assert texts == [Text(["ghar", "chalo", "yaar"], "a", "go home"), Text(["घर", "चलो"], "a", "घर चलो")]


def test_words_with_like_neighbours_get_like_vectors():
    vectors = count_vectors(
        [[0, 2, 3], [1, 2, 3], [4, 6, 7], [5, 6, 7]] * 5, vocab_size=12
    )  # some ids unused
    assert vectors[0] @ vectors[1] > 0.99
    assert abs(vectors[0] @ vectors[4]) < 0.01


def test_pretraining_turns_texts_towards_their_meanings(tmp_path):
    texts = [
        Text(split_words(text), "phinc") for text in ("khana mast hai", "train late hai", "kal milo")
    ] * 8
    tokenizer = HitTokenizer.from_texts([text.words for text in texts], do_lower_case=True)
    meanings = np.tile(np.eye(3, SIZES["d_model"], dtype=np.float32), (8, 1))
    meanings[2::3] = 0
    embeddings = np.random.default_rng(0).normal(0, 0.1, (len(tokenizer), SIZES["word_embedding_dim"]))
    torch.manual_seed(0)
    task = pretraining_task(texts, ["khana mast hai"], tokenizer, embeddings, meanings)
    train(task, TrainingArguments(str(tmp_path), max_steps=30, eval_steps=30, learning_rate=1e-2))
    embed = pipeline("feature-extraction", str(tmp_path))
    means = [np.mean(embed(text)[0], 0) for text in ("khana mast hai", "train late hai")]
    assert [mean.argmax() for mean in means] == [0, 1]
    assert embed.model.config.dropout > 0
    assert "PHINC" in (tmp_path / "README.md").read_text()


def rows(*pairs):
    return [{"text": text, "label": label} for text, label in pairs]


def test_a_classifier_learns_its_sources_in_both_scripts_and_scores_one_left_out(tmp_path):
    train_rows = rows(("@asha khana accha hai", "Positive"), ("khana kharab hai", "Negative"))
    validation = rows(("bahut accha", "Positive"), ("bahut kharab", "Negative"))
    collector = Collector(HeldOut([["bahut", "accha"]]), ["shop-reviews"], random.Random(0))
    collector.add("sentimix", {"train": train_rows * 8 + validation[:1], "validation": validation}, repeats=2)
    collector.add("shop-reviews", {"train": rows(("wrong size", "Negative")), "validation": validation})
    examples = collector.examples
    seen = {word for example in examples.natural + examples.made for word in example.words}
    assert seen.isdisjoint({"bahut", "size", "@asha"})
    assert any(map(is_devanagari, seen))
    assert examples.made.count(Example(["khana", "kharab", "hai"], "Negative")) == 8

    torch.manual_seed(0)
    task = classifier_task(ClassifierArguments(), examples)
    result = train(task, TrainingArguments(str(tmp_path), max_steps=10, eval_steps=10, learning_rate=1e-3))
    assert result.validation == {"sentimix": 1, "shop-reviews": 1, "mean": 1}
    assert TextClassifier.from_pretrained(tmp_path)("खाना खराब है").label == "Negative"
    card = (tmp_path / "README.md").read_text()
    assert "Patwa" in card
    assert "Daraz" not in card


@pytest.mark.parametrize(
    ("task", "labels"), [("sentiment", {"Negative", "Neutral", "Positive"}), ("abuse", {"abusive", "ok"})]
)
def test_the_model_written_rows_are_whole(task, labels):
    found, texts = zip(*model_written(f"tasks/text_classifiers/model_written_{task}.tsv"), strict=True)
    assert set(found) == labels
    assert len(set(texts)) == len(texts)
    assert all(map(str.strip, texts))
