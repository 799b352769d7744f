import random

import numpy as np
import pytest

from modeling_hit.words import can_have_language
from paradox_hit.corpora.named import running_text
from paradox_hit.languages.word_lists import WordLists
from paradox_hit.tasks.language_tagger import teacher
from paradox_hit.tasks.language_tagger.look_alikes import look_alike_examples
from paradox_hit.tasks.language_tagger.recipe import student_task
from paradox_hit.tasks.language_tagger.soft_labels import (
    ONE_HOT,
    Example,
    make_augmenter,
    make_examples,
    taught_translations,
)
from paradox_hit.tasks.language_tagger.sources import (
    ENGLISH,
    HINDI,
    MORE_TEXT,
    OTHER,
    Labelled,
    Sources,
    with_more_text,
)
from paradox_hit.tasks.language_tagger.teacher import label_with_teacher

WORDS = [["mujhe", "nahi", "khana", "ghar"], ["really", "good", "thing", "today"], ["Virat", "!", "#ipl"]]
LISTS = WordLists(
    english={"window": 1e-4, "london": 1e-4, "really": 1e-3},
    devanagari={"घर": 1e-3, "चलो": 1e-3},
    romanized={"chalo": 1e-3, "ghar": 1e-3},
    ranks=[{"window": 5, "London": 6}] * 2,
)


@pytest.fixture(scope="module")
def sources():
    rng = random.Random(0)
    labels = [rng.choices(range(3), k=6) for _ in range(40)]
    rows = [Labelled([rng.choice(WORDS[label]) for label in own], own, "ud") for own in labels]
    return Sources(
        labelled=rows[:30],
        validation=rows[30:],
        left_out=[],
        pairs=[(["really", "home"], ["really", "ghar"])],
        mixed=[["ghar", "good", "घर", "@fan"]],
        english=[["good", "thing"]],
        devanagari=[["घर", "चलो", "।"]],
        names=[(["Virat", "good"], [True, False])],
    )


def test_word_lists_tell_names_from_words():
    assert [set(words) for words in LISTS.by_label()] == [{"chalo", "ghar"}, {"window", "really"}, {"london"}]


def test_augmentation_keeps_each_label_with_its_word(sources):
    augment, example = (
        make_augmenter(sources, LISTS),
        Example(["khana", "good", "!", "घर"], [*ONE_HOT, ONE_HOT[HINDI]]),
    )
    random.seed(0)
    pairs = {pair for _ in range(2000) for pair in zip(*augment(example), strict=True)}
    assert {("KHANA", ONE_HOT[HINDI]), ("chalo", ONE_HOT[HINDI]), ("window", ONE_HOT[ENGLISH])} < pairs
    assert all(
        word and (can_have_language(word) or probabilities == ONE_HOT[OTHER]) for word, probabilities in pairs
    )
    assert {probabilities for word, probabilities in pairs if word.lower().startswith("khan")} == {
        ONE_HOT[HINDI]
    }


def test_the_teachers_labels_reach_the_student_and_are_kept(sources, tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "_HASHED_NGRAMS", 256)
    monkeypatch.setattr(teacher, "_BOOSTING_ROUNDS", 10)
    soft_labels = label_with_teacher(sources, LISTS, tmp_path)
    monkeypatch.setattr(teacher, "TreeTeacher", None)  # not needed again
    np.testing.assert_array_equal(
        np.concatenate(label_with_teacher(sources, LISTS, tmp_path)), np.concatenate(soft_labels)
    )
    examples = make_examples(sources, LISTS, soft_labels)
    labels = {" ".join(words): np.argmax(probabilities, axis=1).tolist() for words, probabilities in examples}
    assert labels["ghar good घर @fan"] == [HINDI, ENGLISH, HINDI, OTHER]
    assert labels["ghar chalo ।"] == [HINDI, HINDI, OTHER]

    task = student_task(examples, make_augmenter(sources, LISTS), LISTS.likeliest_first(), sources.validation)
    batch = task.collate(examples[-8:])
    np.testing.assert_allclose(batch["labels"].sum(-1), batch["attention_mask"], atol=0.01)
    assert task.model(**batch).loss.item() == pytest.approx(np.log(3), abs=0.4)


def test_a_translation_settles_look_alikes_and_they_keep_their_labels_at_a_switch():
    def taught(text, labels):
        return Example(text.split(), [labels.get(word, (0.5, 0.5, 0.0)) for word in text.split()])

    english = taught("I use it to relax", {})
    hinglish = taught("main toh ise use karta hoon", {"toh": ONE_HOT[HINDI]})
    examples = list(look_alike_examples([(english, hinglish)] * 300, random.Random(0)))
    seen = {
        (word, following, probabilities)
        for words, labels in examples
        for word, following, probabilities in zip(words, [*words[1:], ""], labels, strict=True)
        if word in ("to", "use", "main", "Hi")
    }
    assert {own for word, _, own in seen if word == "main"} == {ONE_HOT[HINDI]}
    assert {own for word, _, own in seen if word in ("use", "Hi")} == {ONE_HOT[ENGLISH]}
    assert {case for case in seen if case[0] == "to"} == {
        ("to", "relax", ONE_HOT[ENGLISH]),
        ("to", "ise", ONE_HOT[HINDI]),
    }
    assert any("relax main" in " ".join(example.words) for example in examples)


def test_the_second_stage_adds_masked_text_but_none_that_is_held_out(sources, monkeypatch):
    texts = ["@asha call karo 9876543210 par", "Kal milte hain!"]
    more = dict.fromkeys(MORE_TEXT, running_text.TextSource("tweet", "", "", lambda: iter(texts)))
    monkeypatch.setattr(running_text, "TEXT_SOURCES", more)
    monkeypatch.setattr(running_text, "held_out_texts", lambda: ["kal milte hain"])
    larger = with_more_text(sources, [("see you", "kal milte hain"), ("go home", "ghar jao")])
    assert larger.mixed == [*sources.mixed, ["call", "karo", "par"]]
    soft_labels = [np.full((len(words), 3), 1 / 3) for words in larger.texts_to_label()]
    [pair] = taught_translations(larger, soft_labels)
    assert [side.words for side in pair] == [["go", "home"], ["ghar", "jao"]]
