import json
import random
from pathlib import Path

import evaluate
import numpy as np
import pytest
from scipy import stats

import evaluate_metrics
from paradox_hit.errors import InputError
from paradox_hit.reports import cm_scores, generation_report

CM_METRICS = ("cm_bleu", "cm_rouge1", "cm_rougeL", "cm_ks")
AUTHORS = [f"{number:03}" for number in range(12)]


def write(author, chance):
    """The higher an author's number, the more English they use."""
    vocabularies = [["the", "game", "was", "good"], ["que", "pasa", "muy", "bien", "hoy"]]
    return " ".join(chance.choice(vocabularies[chance.random() > int(author) / 24]) for _ in range(20))


@pytest.fixture(scope="module")
def data(corpus):
    chance = random.Random(0)
    references = corpus([(by, write(by, chance)) for by in AUTHORS for _ in range(2 + int(by) % 3)])
    training = corpus([(by, write(by, chance)) for by in AUTHORS for _ in range(3)])
    return references, training, [write(by, chance) for by in references["author"]]


@pytest.fixture(scope="module")
def results(data, spanglish):
    references, training, outputs = data
    conditions = {"seeded": references["text"][:], "unseeded": outputs}
    likelihood = {"perplexity": 12.5, "bits_per_character": 2.25}
    report = generation_report(
        references, training, conditions, name="x", tagger=spanglish, likelihood=likelihood
    )
    return json.loads(json.dumps(report.to_dict(), allow_nan=False))


@pytest.fixture
def score(corpus, spanglish):
    def score(references, training, **outputs):
        report = generation_report(corpus(references), corpus(training), outputs, name="x", tagger=spanglish)
        json.dumps(report.to_dict(), allow_nan=False)
        assert "nan" not in report.to_text().split()
        return report

    return score


def test_scores_are_those_of_the_evaluate_modules(data, results, spanglish):
    references, _, outputs = data
    folder = Path(evaluate_metrics.__file__).parent
    modules = evaluate.combine([str(folder / name) for name in ("cm_bleu", "cm_rouge", "cm_ks")])
    expected = modules.compute(outputs, references["text"], authors=references["author"], tagger=spanglish)
    plain = cm_scores(outputs, references["text"], references["author"], spanglish)
    for name in CM_METRICS:
        found = results["conditions"]["unseeded"]["system"][name]
        assert found["value"] == pytest.approx(expected[name])
        assert found["interval"][0] < found["value"] < found["interval"][1]
        assert plain[name] == expected[name]
    assert (results["authors"], results["share_language"], results["bits_per_character"]) == (12, "es", 2.25)


def test_correlation_is_pearsons_over_the_authors_means(data, results, spanglish):
    references, _, outputs = data

    def means(texts):
        shares = np.array([spanglish(text).count("es") / 20 for text in texts])
        return [shares[np.array(references["author"][:]) == author].mean() for author in AUTHORS]

    expected = stats.pearsonr(means(outputs), means(references["text"])).statistic
    assert results["conditions"]["unseeded"]["system"]["share_correlation"]["value"] == pytest.approx(
        expected
    )


def test_the_references_themselves_lead_every_trivial_system(results):
    found = results["conditions"]["seeded"]
    assert found["system"]["cm_bleu"] == {"value": 1, "interval": [1, 1]}
    assert found["system"]["cm_ks"]["value"] == 0
    assert all(margin["value"] > 0 for margin in found["margins"].values())
    best = max(rival["cm_bleu"]["value"] for rival in found["trivial_systems"].values())
    assert found["margins"]["cm_bleu"]["value"] == pytest.approx(1 - best)


def test_the_finding_goes_only_as_far_as_the_intervals(score):
    texts = [(by, write(by, random.Random(by))) for by in AUTHORS]
    others = [(by, write(by, random.Random(f"earlier {by}"))) for by in AUTHORS]

    def finding(training, outputs):
        return " ".join(score(texts, training, unseeded=outputs).to_text().split())

    real = [text for _, text in texts]
    assert "system: ahead on CM BLEU, CM Rouge-1, CM Rouge-L" in finding(others, real)
    # A constant output has no correlation to compare.
    assert "system: behind on CM BLEU, CM Rouge-1, CM Rouge-L, CM KS." in finding(others, ["hoy"] * 12)
    copied = finding(texts, real)
    assert "system: no clear difference on CM BLEU, CM Rouge-1, CM Rouge-L, CM KS, r of CMI" in copied
    assert "too narrow with so few" in copied


def test_trivial_systems_are_exposed_by_diversity_and_copying(results):
    trivial = results["conditions"]["unseeded"]["trivial_systems"]
    assert list(trivial) == ["fixed_text", "random_text", "earlier_text", "last_text"]
    assert trivial["fixed_text"]["distinct_texts"] == 1 / 36
    assert trivial["fixed_text"]["cmi_correlation"] == {"value": None, "interval": None}
    assert trivial["last_text"]["distinct_texts"] == 12 / 36
    for condition in results["conditions"].values():
        assert {rival["copy_share"] for rival in condition["trivial_systems"].values()} == {1}
        assert condition["system"]["copy_share"] == 0


def test_intervals_resample_authors_not_texts(score):
    references = [("a", "que pasa muy bien")] * 30 + [("b", "the game was good")] * 30
    found = score(references, [], unseeded=["que pasa muy bien"] * 60).to_dict()["conditions"]["unseeded"]
    assert found["system"]["cm_bleu"] == {"value": 0.5, "interval": [0, 1]}


def test_a_seed_repeats_a_report(data, spanglish):
    references, _, outputs = data
    first, again, other = (
        generation_report(references, None, {"unseeded": outputs}, name="x", tagger=spanglish, seed=seed)
        for seed in (1, 1, 2)
    )
    assert first.to_dict() == again.to_dict()
    assert first.to_dict()["conditions"] != other.to_dict()["conditions"]
    assert "no trivial systems" in " ".join(first.to_text().split())


def test_history_is_the_authors_own_and_gets_the_seed_word(score):
    training = [("a", "good game today"), ("a", "que pasa hoy")]
    report = score([("a", "the que pasa"), ("new", "muy bien")], training, seeded=["x", "y"]).to_dict()
    assert report["authors_without_history"] == 1
    alone = score([("a", "the que pasa")], training, seeded=["x"], unseeded=["x"]).to_dict()["conditions"]
    assert alone["seeded"]["trivial_systems"]["last_text"]["cm_rougeL"]["value"] == 1
    assert alone["unseeded"]["trivial_systems"]["last_text"]["cm_rougeL"]["value"] == pytest.approx(2 / 3)


def test_case_punctuation_and_hashtags_hide_no_copy(score):
    outputs = ["Que  PASA, hoy! #gol 2", "que pasa", "", "..."]
    report = score([("a", "muy bien")] * 4, [("b", "que pasa hoy")], unseeded=outputs).to_dict()
    system = report["conditions"]["unseeded"]["system"]
    assert (system["copy_share"], system["empty_share"]) == (0.25, 0.5)
    assert (system["distinct_1"], system["distinct_2"]) == (3 / 5, 2 / 3)


def test_texts_without_authors_are_resampled_one_by_one(score):
    references = [("", "que pasa"), ("", "good game hoy"), ("", "muy good")]
    report = score(references, references, unseeded=["", "!", ""])
    results = report.to_dict()
    assert (results["unit"], results["authors"]) == ("text", 0)
    found = results["conditions"]["unseeded"]
    assert list(found["trivial_systems"]) == ["fixed_text", "random_text"]
    assert found["system"]["cm_rouge1"] == {"value": 0, "interval": [0, 0]}
    assert found["system"]["cm_ks"]["value"] == pytest.approx(2 / 3)
    assert "Each author's" not in report.to_html()


@pytest.mark.parametrize(
    ("references", "outputs", "message"),
    [
        ([("a", "hoy")] * 2, {"seeded": ["hoy"] * 3}, "3 seeded outputs but 2 references"),
        ([("a", "hoy")], {"greedy": ["hoy"]}, "'unseeded', 'seeded' or both"),
        ([], {"seeded": []}, "no references"),
        ([("a", "?!")], {"seeded": ["hoy"]}, "no word of the references"),
    ],
)
def test_bad_input_is_named(score, references, outputs, message):
    with pytest.raises(InputError, match=message):
        score(references, [], **outputs)
