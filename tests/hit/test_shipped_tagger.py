import unicodedata
from pathlib import Path

import pytest
import torch
from transformers import pipeline

from modeling_hit import WordTagger
from modeling_hit.released import released_checkpoint

FOLDER = released_checkpoint("hit-hinglish-lid")
HINDI = "मुझे ज़रा किताब चाहिए"
FAMILY = "👨\u200d👩\u200d👧"


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("kya hua", "hi hi"),
        ("ok", "en"),
        ("bahuuuut", "hi"),
        ("BAHUT", "hi"),
        ("bohot", "hi"),
        ("I don't want your nautanki", "en en en en hi"),
        (HINDI, "hi hi hi hi"),
        ("mera laptop चल रहा है", "hi en hi hi hi"),
        ("main to tere pyaar me deewana ho gaya", "hi hi hi hi hi hi hi hi"),
        ("give me the main reason to stay", "en en en en en en en"),
        ("Hi team, kal meeting hai", "en en other hi en hi"),
        ("hi Rohan kaise ho", "en other hi hi"),
        ("mje nhi pta kb aaoge", "hi hi hi hi hi"),
        ("this is antidisestablishmentarianism", "en en en"),
        ("tum gadbadghotalebaaziyan karte ho", "hi hi hi hi"),
        ("привет 10:30 ?!", "other other other"),
        ("", ""),
    ],
)
def test_labels(tagger, text, labels):
    assert [word.label for word in tagger(text)] == labels.split()


def test_unicode_forms_score_alike(tagger):
    forms = [
        HINDI,
        unicodedata.normalize("NFD", HINDI),
        HINDI.replace("कि", "कि\u200d"),
        "मुझे \u095bरा किताब चाहिए",
    ]
    first, *others = ([word.score for word in words] for words in tagger(forms))
    assert all(scores == pytest.approx(first) for scores in others)


def test_words_keep_their_offsets_and_the_rest_is_other(tagger):
    rest = ["🇮🇳", FAMILY, "#IPL", "@name", "https://example.org/a?b=1"]
    text = f"yaar😂😂 too good {' '.join(rest)}"
    expected = [("yaar", "hi"), ("😂", "other"), ("😂", "other"), ("too", "en"), ("good", "en")]
    expected += [(word, "other") for word in rest]
    assert [(text[word.start : word.end], word.label) for word in tagger(text)] == expected
    stock = pipeline("token-classification", FOLDER, trust_remote_code=True)(text)
    assert [(text[word["start"] : word["end"]], word["entity"]) for word in stock] == expected


@pytest.mark.parametrize("repeats", [30, 1100])
def test_every_word_of_a_long_text_is_tagged(tagger, repeats):
    words = tagger("mujhe nahi pata what happened yesterday evening " * repeats)
    assert [word.label for word in words] == (["hi"] * 3 + ["en"] * 4) * repeats


def test_the_stock_pipeline_cuts_no_long_text(tagger):
    stock = pipeline("token-classification", tagger.model, tokenizer=tagger.tokenizer)
    assert [word["entity"] for word in stock("mujhe nahi pata " * 300)] == ["hi"] * 900


def test_a_text_scores_the_same_alone_and_among_others(tagger):
    texts = ["kya hua", "", "too good yaar " * 30, "ok"]
    for text, words in zip(texts, tagger(texts), strict=True):
        assert [word.score for word in words] == pytest.approx(
            [word.score for word in tagger(text)], abs=1e-5
        )


def test_streaming_reads_only_a_little_ahead(tagger):
    texts = iter(["kya hua " + " " * 1000] * 10_000)
    assert [word.word for word in next(tagger.stream(texts))] == ["kya", "hua"]
    assert len(list(texts)) > 9000


def test_the_signature_follows_the_weights(tagger):
    changed = WordTagger.from_pretrained()
    assert changed.signature == tagger.signature
    with torch.no_grad():
        changed.model.word_classifier.bias += 1
    assert changed.signature != tagger.signature


def test_wrong_kinds_of_input_are_named(tagger):
    with pytest.raises(TypeError, match="label_words"):
        tagger([["kya", "hua"]])
    with pytest.raises(TypeError, match="list of words"):
        tagger.label_words(["kya hua"])


def test_the_checkpoint_is_under_ten_megabytes():
    assert sum(file.stat().st_size for file in Path(FOLDER).iterdir()) < 10_000_000
