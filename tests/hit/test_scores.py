import random

import pytest
from rouge_score.rouge_scorer import RougeScorer
from seqeval.metrics import f1_score

from paradox_hit.tasks.hit.metrics import label_scores, tag_scores, text_scores


def test_averages_are_over_the_gold_labels():
    scores = label_scores(list("aaab"), list("aacb"))
    assert scores["accuracy"] == 0.75
    assert scores["macro_recall"] == pytest.approx((2 / 3 + 1) / 2)
    assert scores["macro_f1"] == pytest.approx((0.8 + 1) / 2)
    assert scores["weighted_f1"] == pytest.approx((3 * 0.8 + 1) / 4)


def test_span_f1_equals_seqeval():
    rng = random.Random(0)
    gold, predicted = ([rng.choices(["O", "B-X", "I-X", "B-Y"], k=5) for _ in range(50)] for _ in range(2))
    assert tag_scores(gold, predicted)["span_f1"] == pytest.approx(f1_score(gold, predicted))
    assert "span_f1" not in tag_scores([["NOUN"]], [["NOUN"]])


def test_rouge_equals_the_reference_implementation():
    rng = random.Random(0)
    for _ in range(20):
        reference, words = (rng.choices("abcde", k=rng.randint(1, 9)) for _ in range(2))
        expected = RougeScorer(["rougeL"]).score(" ".join(reference), " ".join(words))["rougeL"].fmeasure
        assert text_scores([reference], [words])["rouge_l"] == pytest.approx(expected)


def test_devanagari_matches_itself_in_any_form():
    scores = text_scores(
        [["मुझे", "\u095bरा", "किताब", "चाहिए"]], [["मुझे", "ज\u093cरा", "कि\u200dताब", "चाहिए"]]
    )
    assert scores == pytest.approx({"bleu": 1, "rouge_l": 1, "meteor": 1 - 0.5 / 4**3})


@pytest.mark.parametrize("words", [[], ["?!"]])
def test_an_empty_prediction_scores_zero(words):
    assert text_scores([["kya", "hua"]], [words]) == {"bleu": 0, "rouge_l": 0, "meteor": 0}


def test_unequal_lists_give_both_lengths():
    with pytest.raises(ValueError, match="1 predictions for 2 references"):
        text_scores([["a"], ["b"]], [["a"]])


@pytest.mark.parametrize(
    "gold", ["B-PER I-PER B-LOC", "B-PER L-PER U-LOC", "B-PER E-PER S-LOC"], ids=["BIO", "BILOU", "IOBES"]
)
@pytest.mark.parametrize(
    ("predicted", "f1"),
    [("B-PER O O", 0), ("U-PER U-PER U-LOC", 0.4), ("B-PER L-PER O", 2 / 3), ("B-PER I-PER S-LOC", 1)],
)
def test_every_scheme_of_span_tags_counts_as_bio_does(gold, predicted, f1):
    assert tag_scores([gold.split()], [predicted.split()])["span_f1"] == pytest.approx(f1)
