import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from rouge_score.rouge_scorer import RougeScorer
from scipy import stats

from evaluate_metrics.formulas import (
    SMOOTHINGS,
    bleu_scores,
    cmi,
    cmi_distance,
    mixing_statistics,
    rouge_1,
    rouge_l,
    script_of,
)

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
tags = st.lists(st.sampled_from(["hi", "hi", "en", "ta"]), max_size=14).map(tuple)
references = st.lists(tags, min_size=1, max_size=3)


def split(text):
    return tuple(text.split())


def test_worked_values_of_the_paper():
    prediction, reference = split("hi hi hi hi"), split("hi en hi en hi hi")
    assert bleu_scores([prediction], [[reference]], max_order=1) == pytest.approx([0.6065], abs=5e-5)
    assert bleu_scores([prediction], [[reference]], max_order=2) == pytest.approx([0.3502], abs=5e-5)
    assert cmi(split("en en en en hi")) == 0.2


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", range(len(SMOOTHINGS)))
@seeded
@given(st.lists(st.tuples(tags, references), min_size=1, max_size=3), st.integers(1, 5))
def test_bleu_agrees_with_nltk(method, pairs, order):
    smoothing = getattr(SmoothingFunction(), f"method{method}")
    expected = [sentence_bleu(group, tags, [1 / order] * order, smoothing) for tags, group in pairs]
    found = bleu_scores(*zip(*pairs, strict=True), order, SMOOTHINGS[method])
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_bleu_agrees_with_nltk_on_many_long_texts():
    chance = random.Random(0)
    texts = [tuple(chance.choices(["hi", "en"], k=chance.randrange(60))) for _ in range(2400)]
    predictions, groups = texts[:1200], [[tags] for tags in texts[1200:]]
    expected = list(map(sentence_bleu, groups, predictions))
    assert bleu_scores(predictions, groups) == pytest.approx(expected, abs=1e-12)


@seeded
@given(tags, references)
def test_rouge_agrees_with_rouge_score(prediction, references):
    scorer = RougeScorer(["rouge1", "rougeL"])
    expected = scorer.score_multi([" ".join(tags) for tags in references], " ".join(prediction))
    assert rouge_1(prediction, references) == pytest.approx(expected["rouge1"].fmeasure)
    assert rouge_l(prediction, references) == pytest.approx(expected["rougeL"].fmeasure)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(seeded, max_examples=60)
@given(st.lists(st.tuples(tags, references, st.sampled_from("abcd")), min_size=1, max_size=8))
def test_ks_agrees_with_scipy_over_texts_and_over_authors(rows):
    predictions, groups, authors = zip(*rows, strict=True)
    by_text = stats.ks_2samp([cmi(tags) for tags in predictions], [cmi(t) for g in groups for t in g])
    assert cmi_distance(predictions, groups) == pytest.approx(by_text.statistic)
    generated = [np.mean([cmi(p) for p, _, by in rows if by == author]) for author in set(authors)]
    real = [np.mean([cmi(t) for _, g, by in rows if by == author for t in g]) for author in set(authors)]
    by_author = stats.ks_2samp(np.round(generated, 9), np.round(real, 9))
    assert cmi_distance(predictions, groups, authors) == pytest.approx(by_author.statistic)


def test_ks_takes_equal_means_for_a_tie():
    tenths = [("en",) * count + ("hi",) * (10 - count) for count in range(5)]
    assert (0.1 + 0.2) / 2 != (0.0 + 0.3) / 2
    assert cmi_distance([tenths[1], tenths[2]], [[tenths[0]], [tenths[3]]], ["a", "a"]) == 0


def test_corpus_statistics_by_hand():
    found = mixing_statistics([split("hi hi hi en"), (), split("en hi hi")])
    spans = [3, 1, 1, 2]
    assert found["m_index"] == pytest.approx((1 - 29 / 49) / (29 / 49))
    assert found["switch_point_fraction"] == 2 / 5
    assert found["burstiness"] == pytest.approx((np.std(spans) - 1.75) / (np.std(spans) + 1.75))
    assert found["span_entropy"] == 1.5
    assert found["language_shares"] == {"hi": 5 / 7, "en": 2 / 7}


@seeded
@given(st.lists(tags, max_size=5))
def test_corpus_statistics_stay_in_their_ranges(texts):
    found = mixing_statistics(texts)
    assert 0 <= found["m_index"] <= 1
    assert 0 <= found["switch_point_fraction"] <= 1
    assert -1 <= found["burstiness"] < 1
    assert 0 <= found["span_entropy"] <= math.log2(14)


def test_script_is_that_of_the_first_letter():
    scripts = {"Yaar": "Latin", "2day": "Latin", "𝐛𝐨𝐥𝐝": "Latin", "किताब": "Devanagari", "ॐ": "Devanagari"}
    scripts |= {"வணக்கம்": "Tamil", "你好": "Han", "😂": None}
    assert {word: script_of(word) for word in scripts} == scripts
