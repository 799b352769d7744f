import json
import random
from collections import Counter

import pytest
import torch
from datasets import Dataset

from modeling_hit import HitForSequenceClassification, HitForTokenClassification, WordTagger
from modeling_hit.hit_heads import CONSTANT_KEY, word_features
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.tasks.hit import HitArguments, evaluate_hit, hit_task
from paradox_hit.tasks.hit.classification import choose_share
from paradox_hit.training import TrainingArguments

CLASSIFIERS = ["text-classification", "token-classification"]


def features(tokenizer, texts):
    """A set of (key, value) for each word."""
    inputs = tokenizer(texts, padding=True, return_tensors="pt")
    keys, values = word_features(inputs.character_ids, inputs.attention_mask.bool())
    return [
        {pair for pair in zip(*word, strict=True) if pair[1]}
        for word in zip(keys.tolist(), values.tolist(), strict=True)
    ]


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_words_features_do_not_depend_on_the_batch(tokenizer, side):
    rng, tokenizer.padding_side = random.Random(0), side
    words = ["kya", "Hua", "YAAR", "a", "किताब", "x" * 5 + "yz" * 10]
    texts = [" ".join(rng.choices(words, k=rng.randint(1, 7))) for _ in range(20)]
    assert features(tokenizer, texts) == [word for text in texts for word in features(tokenizer, [text])]


def test_features_are_the_ngrams_and_the_two_neighbours_on_each_side(tokenizer):
    near, far, same = (features(tokenizer, [text])[0] for text in ("kya a a a", "kya a hua a", "kya a a hua"))
    assert near == same != far
    assert len([key for key, _ in near if key % 16 == 0]) == 4 + 3 + 2  # of <kya>
    assert (CONSTANT_KEY, 1.0) in near


@pytest.mark.parametrize("task", CLASSIFIERS)
def test_the_linear_part_alone_knows_the_rule_before_any_training(train_toy, toy_data, task):
    folder, model, _ = train_toy(task, 1, ["linear_share=1"])
    assert model.config.linear_share == 1
    assert evaluate_hit(folder, toy_data[task])["macro_f1"] == 1


@pytest.mark.parametrize("task", CLASSIFIERS)
def test_the_network_learns_alike_whatever_the_linear_share(train_toy, task, uncalibrated):
    low, high = (train_toy(task, 3, [f"linear_share={share}"])[1].state_dict() for share in (0.1, 0.9))
    assert all(torch.equal(weight, high[name]) for name, weight in low.items())


@pytest.mark.parametrize("task", CLASSIFIERS)
def test_the_saved_share_gives_the_recorded_scores(trained, toy_data, task):
    folder = trained[task][0]
    recorded = json.loads((folder / "training.json").read_text())["validation"]
    scores = evaluate_hit(folder, toy_data[task], "validation")
    assert 0 < load_checkpoint(str(folder), "hit")[0].config.linear_share < 1
    assert {name: scores[name] for name in recorded} == pytest.approx(recorded)


def test_the_share_that_validates_best_is_kept(make_model):
    model = make_model(HitForSequenceClassification)
    scores = choose_share(lambda model: {"f1": -abs(model.config.linear_share - 0.7)}, "f1", model)
    assert (model.config.linear_share, scores["f1"]) == (0.65, pytest.approx(-0.05))


@pytest.mark.parametrize(("repeats", "shown"), [(4, 4), (64, 7)])
def test_rows_that_crowd_out_the_rest_are_shown_less_often(repeats, shown):
    rows = [{"text": f"baat {number}", "label": "a"} for number in range(8)]
    train = Dataset.from_list(rows + [{"text": "haan", "label": "b"}] * repeats)
    data = {"train": train, "validation": Dataset.from_list(rows)}
    task = hit_task(HitArguments("text-classification", "rows"), TrainingArguments(), data)
    assert Counter(example.target for example in task.examples) == {"a": 8, "b": shown}


def test_logits_are_the_blend(trained):
    _, model, tokenizer = trained["text-classification"]
    inputs, share = tokenizer("one mast two", return_tensors="pt"), model.config.linear_share
    linear = (model.tfidf_classifier.weight[inputs.tfidf_ids[0]].T @ inputs.tfidf_values[0]) * 10
    network = model(**inputs, network_only=True).logits[0]
    assert torch.allclose(model(**inputs).logits[0], (1 - share) * network + share * linear, atol=1e-5)


@pytest.mark.parametrize("task", CLASSIFIERS)
def test_a_kept_head_keeps_its_linear_part(trained, train_toy, task, uncalibrated):
    folder, old, _ = trained[task]
    _, new, _ = train_toy(task, 1, model_name_or_path=str(folder))
    assert new.config.linear_share == old.config.linear_share
    for name, weight in old.state_dict().items():
        if "tfidf" in name or "ngram" in name:
            assert torch.allclose(new.state_dict()[name], weight, atol=0.05), name


@pytest.mark.parametrize(
    "settings",
    [{"tfidf_features": 0}, {"overrides": ["linear_share=0"]}, {"overrides": ["use_characters=false"]}],
)
def test_a_tagger_can_go_without_it(train_toy, settings):
    _, model, _ = train_toy("token-classification", 1, **settings)
    assert model.ngram_tagger is None
    assert model.config.use_crf  # the tags mark spans


def test_the_papers_preset_has_none_of_the_additions(train_toy):
    config = train_toy("token-classification", 1, preset="paper")[1].config
    assert (config.linear_share, config.use_crf) == (0, False)


def test_a_tagger_takes_empty_texts_and_half_precision(trained):
    folder, model, tokenizer = trained["token-classification"]
    half = HitForTokenClassification.from_pretrained(folder, dtype=torch.bfloat16)
    texts = [[], ["one", "Nayi", "Dilli"]]
    for one in (model, half):
        assert WordTagger(one, tokenizer).label_words(texts) == [[], ["O", "B-PLACE", "I-PLACE"]]
