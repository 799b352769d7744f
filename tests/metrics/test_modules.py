import unicodedata
from concurrent.futures import ThreadPoolExecutor

import datasets
import evaluate
import numpy as np
import pandas as pd
import pytest

from evaluate_metrics.bare_names import METRIC_NAMES

PREDICTIONS = ["hi hi hi hi", "en hi en hi hi", "en en"]
REFERENCES = ["hi en hi en hi hi", ["hi", "en hi en hi hi"], "hi en"]
AUTHORS = ["007", "7", "007"]


def test_worked_values_from_raw_text(load, lexicon):
    pair = {"predictions": ["mujhe ghar jaana hai"], "references": ["mujhe rice aur curry khana hai"]}
    metric = load("cm_bleu", tagger=lexicon)
    assert metric.compute(**pair, max_order=1)["cm_bleu"] == pytest.approx(0.6065, abs=5e-5)
    assert metric.compute(**pair, max_order=2)["cm_bleu"] == pytest.approx(0.3502, abs=5e-5)
    assert load("cmi").compute(predictions="I don't want your nautanki", tagger=lexicon)["cmi"] == 0.2


@pytest.mark.parametrize("name", METRIC_NAMES)
def test_add_and_add_batch_equal_one_compute(load, name):
    metric = load(name, tagged=True)
    expected = metric.compute(predictions=PREDICTIONS, references=REFERENCES, authors=AUTHORS)
    metric.add(prediction=PREDICTIONS[0], reference=REFERENCES[0], author=AUTHORS[0])
    metric.add(prediction=PREDICTIONS[1], reference=REFERENCES[1], author=AUTHORS[1])
    metric.add_batch(predictions=PREDICTIONS[2:], references=REFERENCES[2:], authors=AUTHORS[2:])
    assert metric.compute() == expected


def test_a_batch_may_mix_one_reference_with_several(load):
    result = load("cm_rouge").compute(
        predictions=PREDICTIONS, references=REFERENCES, tagged=True, use_aggregator=False
    )
    assert result["cm_rouge1"] == [0.8, 1.0, 0.5]
    assert "references:varying" in result["signature"]


def test_combine_gives_what_each_module_gives_alone(load):
    combined = evaluate.combine([load(name) for name in METRIC_NAMES])
    combined.add(PREDICTIONS[0], REFERENCES[0])
    combined.add_batch(PREDICTIONS[1:], REFERENCES[1:])
    options = {"tagged": True, "max_order": 2, "authors": AUTHORS}
    expected = {}
    for name in METRIC_NAMES:
        alone = load(name).compute(predictions=PREDICTIONS, references=REFERENCES, **options)
        expected[f"{name}_signature"] = alone.pop("signature")
        expected |= alone
    assert combined.compute(**options) == expected
    assert expected["cmi_by_author"] == {"007": 0.0, "7": 0.4}


def test_combined_modules_tag_each_distinct_text_once(load, lexicon):
    combined = evaluate.combine([load(name) for name in METRIC_NAMES])
    combined.compute(["kya match", "kya match"], ["too good", "kya match"], tagger=lexicon)
    assert lexicon.calls == ["kya match", "too good"]


def test_ranks_are_scored_together(load, tmp_path):
    def run(rank):
        metric = load_rank[rank]
        metric.add(prediction=["hi en", "hi hi"][rank], author=["a", "b"][rank])
        return metric.compute(tagged=True)

    load_rank = [load("cmi", num_process=2, process_id=rank, cache_dir=str(tmp_path)) for rank in (0, 1)]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(run, (0, 1))
    assert (first["cmi_by_author"], second) == ({"a": 0.5, "b": 0.0}, None)


def test_authors_change_the_unit_of_ks(load):
    pairs = {"predictions": ["hi en", "hi"], "references": ["hi hi hi en"] * 2, "tagged": True}
    by_text, by_author = load("cm_ks").compute(**pairs), load("cm_ks").compute(**pairs, authors=[1, 1])
    assert (by_text["cm_ks"], by_author["cm_ks"]) == (0.5, 0.0)
    assert "unit:text" in by_text["signature"] and "unit:author" in by_author["signature"]


def test_every_setting_shows_in_the_signature(load):
    changes = [{}, {"max_order": 2}, {"smoothing": "exp"}, {"no_language": "inherit"}]
    changes += [{"languages": ["hi"]}, {"label_map": {"hin": "hi"}}]
    metric = load("cm_bleu", tagged=True)
    results = [metric.compute(predictions="hi", references="hi", **change) for change in changes]
    assert len({result["signature"] for result in results}) == len(changes)


@pytest.mark.parametrize("text", ["", "  ", "?! ...", "😂 #IPL @name"])
def test_a_prediction_without_words_scores_zero(load, lexicon, text):
    combined = evaluate.combine([load(name) for name in METRIC_NAMES])
    result = combined.compute([text], ["kya hua bhai aaj"], tagger=lexicon)
    assert {value for value in result.values() if isinstance(value, float)} == {0.0}
    assert result["language_shares"] == result["script_shares"] == {}


def test_devanagari_scores_alike_in_every_unicode_form(load):
    text = unicodedata.normalize("NFC", "मुझे किताब चाहिए ऩ")
    forms = [text, unicodedata.normalize("NFD", text), text.replace("कि", "कि\u200d")]
    assert len(set(forms)) == 3

    def exact_spelling(written):
        return ["hi" if word in text.split() else "en" for word in written.split()]

    result = load("cm_rouge").compute(predictions=forms, references=[text] * 3, tagger=exact_spelling)
    assert result["cm_rouge1"] == result["cm_rougeL"] == 1


def test_scripts_count_only_words_of_a_language(load, lexicon):
    result = load("code_mixing_stats").compute(predictions=["यह match good tha #IPL"], tagger=lexicon)
    assert result["script_shares"] == {"Latin": 0.75, "Devanagari": 0.25}


def test_ready_tags_may_be_in_any_language(load):
    metric = load("cmi", tagged=True)
    assert metric.compute(predictions=["ES es B-EN other univ"])["cmi"] == 1 / 3
    assert metric.compute(predictions=["other es other other en"], no_language="inherit")["cmi"] == 1 / 4
    assert metric.compute(predictions=["ne ne ne en"], languages=["ne", "en"])["cmi"] == 1 / 4
    assert metric.compute(predictions=["hin_Deva hi"], label_map={"hin_Deva": "hi"})["cmi"] == 0
    with pytest.warns(UserWarning, match="Nepali"):
        assert metric.compute(predictions=["ne ne ne en"])["cmi"] == 0
    with pytest.warns(UserWarning, match="raw text"):
        metric.compute(predictions=[" ".join(f"word{number}" for number in range(40))])


def test_arrays_and_columns_serve_as_lists(load):
    result = load("cm_rouge").compute(
        predictions=np.array(["hi en"]), references=pd.Series(["hi en"], index=[5]), tagged=True
    )
    assert result["cm_rougeL"] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"references": ["hi"] * 3}, "2 predictions but 3 references"),
        ({"references": None}, "references must be"),
        ({"references": ["hi", []]}, r"references\[1\] is an empty list"),
        ({"predictions": ["hi", None]}, r"predictions\[1\] is None"),
        ({"predictions": [], "references": []}, "nothing to score"),
        ({"predictions": None, "references": None}, "nothing to score"),
        ({"authors": ["a"]}, "2 predictions but 1 authors"),
        ({"authors": ["a", float("nan")]}, r"authors\[1\] is missing"),
        ({"max_order": 0}, "max_order"),
        ({"smoothing": True}, "smoothing"),
        ({"taged": True}, "Unknown option 'taged'"),
        ({"tagger": str.split}, "tags already"),
        ({"languages": ["es"]}, "leaves no word"),
        ({"no_language": "keep"}, "no_language"),
    ],
)
def test_bad_input_is_named_and_leaves_the_module_usable(load, change, message):
    metric = load("cm_bleu", tagged=True, max_order=1)
    good = {"predictions": ["hi", "en"], "references": ["hi", "hi"]}
    with pytest.raises(ValueError, match=message):
        metric.compute(**good | change)
    assert metric.compute(**good)["cm_bleu"] == 0.5


def test_combine_hands_on_the_authors_by_every_route(load):
    inputs = {"predictions": PREDICTIONS, "references": REFERENCES}
    combined = evaluate.combine([load(name, tagged=True) for name in ("cm_ks", "cmi")])
    expected = combined.compute(**inputs, authors=AUTHORS)
    assert expected["cm_ks"] != combined.compute(**inputs)["cm_ks"]
    combined.add_batch(**inputs, authors=AUTHORS)
    assert combined.compute() == expected
    for keyword in ("author", "authors"):
        for prediction, reference, author in zip(PREDICTIONS, REFERENCES, AUTHORS, strict=True):
            combined.add(prediction, reference, **{keyword: author})
        assert combined.compute() == expected


def test_combine_still_serves_a_module_that_knows_no_authors(load):
    class Count(evaluate.Metric):
        def _info(self):
            return evaluate.MetricInfo("", "", datasets.Features(predictions=datasets.Value("string")))

        def _compute(self, predictions):
            return {"count": len(predictions)}

    combined = evaluate.combine([Count(), load("cmi", tagged=True)])
    combined.add_batch(PREDICTIONS, authors=AUTHORS)
    result = combined.compute()
    assert (result["count"], result["cmi_by_author"]) == (3, {"007": 0.0, "7": 0.4})
