import random

import numpy as np
import pytest

from modeling_hit.words import can_have_language
from paradox_hit.tasks.language_tagger import tree_teacher
from paradox_hit.tasks.language_tagger.lessons import make_lessons, make_noise
from paradox_hit.tasks.language_tagger.noise import CERTAIN, Lesson
from paradox_hit.tasks.language_tagger.romanize import romanize
from paradox_hit.tasks.language_tagger.sources import ENGLISH, HINDI, OTHER, Labelled, Sources
from paradox_hit.tasks.language_tagger.student import student_task
from paradox_hit.tasks.language_tagger.teaching import teach
from paradox_hit.tasks.language_tagger.word_lists import WordLists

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


@pytest.mark.parametrize(
    ("word", "spellings"),
    [("घर", {"ghar"}), ("करना", {"karna", "karnaa"}), ("ज़रा", {"zara", "zaraa"}), ("हैं", {"hain"})],
)
def test_romanizing_drops_the_silent_vowels(word, spellings):
    assert {romanize(word, random.Random(seed)) for seed in range(30)} == spellings


def test_word_lists_tell_names_from_words():
    assert [set(words) for words in LISTS.by_label()] == [{"chalo", "ghar"}, {"window", "really"}, {"london"}]


def test_noise_keeps_each_label_with_its_word(sources):
    noise, lesson = (
        make_noise(sources, LISTS),
        Lesson(["khana", "good", "!", "घर"], [*CERTAIN, CERTAIN[HINDI]]),
    )
    random.seed(0)
    pairs = {pair for _ in range(2000) for pair in zip(*noise(lesson), strict=True)}
    assert {("KHANA", CERTAIN[HINDI]), ("chalo", CERTAIN[HINDI]), ("window", CERTAIN[ENGLISH])} < pairs
    assert all(word and (can_have_language(word) or chances == CERTAIN[OTHER]) for word, chances in pairs)
    assert {chances for word, chances in pairs if word.lower().startswith("khan")} == {CERTAIN[HINDI]}


def test_the_teachers_labels_reach_the_student_and_are_kept(sources, tmp_path, monkeypatch):
    monkeypatch.setattr(tree_teacher, "_HASHED_NGRAMS", 256)
    monkeypatch.setattr(tree_teacher, "_BOOSTING_ROUNDS", 10)
    taught = teach(sources, LISTS, tmp_path)
    monkeypatch.setattr("paradox_hit.tasks.language_tagger.teaching.TreeTeacher", None)  # not needed again
    np.testing.assert_array_equal(np.concatenate(teach(sources, LISTS, tmp_path)), np.concatenate(taught))
    lessons = make_lessons(sources, LISTS, taught)
    labels = {" ".join(words): np.argmax(chances, axis=1).tolist() for words, chances in lessons}
    assert labels["ghar good घर @fan"] == [HINDI, ENGLISH, HINDI, OTHER]
    assert labels["ghar chalo ।"] == [HINDI, HINDI, OTHER]

    task = student_task(lessons, make_noise(sources, LISTS), LISTS.likeliest_first(), sources.validation)
    batch = task.collate(lessons[-8:])
    np.testing.assert_allclose(batch["labels"].sum(-1), batch["attention_mask"], atol=0.01)
    assert task.model(**batch).loss.item() == pytest.approx(np.log(3), abs=0.4)
