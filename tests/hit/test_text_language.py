"""hit-indic-lid and its recipe."""

import random
from collections import Counter
from pathlib import Path

import pytest
from transformers import pipeline

from modeling_hit import TextClassifier
from modeling_hit.released import released_checkpoint
from paradox_hit.errors import InputError
from paradox_hit.tasks.text_language import corpus as corpora
from paradox_hit.tasks.text_language import recipe
from paradox_hit.tasks.text_language.corpus import Corpus, SharedWords, Text, checked, spoken_words
from paradox_hit.tasks.text_language.mixing import Mixer
from paradox_hit.tasks.text_language.sources import FOREIGN, LABELS, MODEL_WRITTEN, SOURCES, Source
from paradox_hit.training import TrainingArguments

FOLDER = released_checkpoint("hit-indic-lid")
SHARED = SharedWords(frozenset({"this", "trailer", "is", "very", "good"}), frozenset({"vijay"}))
TEXTS = {
    "hi": "mere padosi ka kutta raat bhar bhonkta rehta hai",
    "en": "my neighbour's dog keeps barking all night",
    "bn": "amader pasher barir kukurta sara raat dake",
    "gu": "amara padoshi no kutro aakhi raat bhase che",
    "kn": "namma pakkada mane naayi ratri ella bogalutte",
    "ml": "ayalvakkathe patti rathri muzhuvan kurachondirikkunnu",
    "mr": "aamchya shejaryancha kutra ratrabhar bhunkat asto",
    "pa": "sade gwandiyan da kutta saari raat bhaunkda rehnda ae",
    "ta": "pakkathu veetu naai rathiri muzhukka kuraichitte irukku",
    "te": "maa pakkinti kukka raatri antha arustune untundi",
}


@pytest.fixture(scope="module")
def classify():
    return TextClassifier.from_pretrained(FOLDER)


@pytest.mark.parametrize(
    "form", ["{}", "{} !!! 😂", "@rahul_99 {} #viral", "Virat Kohli {}", "sorry for the late reply, {}"]
)
@pytest.mark.parametrize("casing", [str, str.upper, str.title])
def test_each_language_is_told_whatever_surrounds_it(classify, form, casing):
    assert [label for label, _ in classify([casing(form.format(text)) for text in TEXTS.values()])] == [
        *TEXTS
    ]


def test_the_stock_pipeline_takes_urdu_and_devanagari_for_hindi():
    stock = pipeline("text-classification", FOLDER, trust_remote_code=True)
    assert tuple(stock.model.config.id2label.values()) == LABELS
    texts = ["hukumat ko awam ki mushkilat ka koi ehsas nahi", "मेरे पड़ोसी का कुत्ता रात भर भौंकता है"]
    assert [answer["label"] for answer in stock(texts)] == ["hi", "hi"]


def test_a_foreign_text_gets_no_sure_answer(classify):
    texts = ["el perro de mi vecino ladra toda la noche", "собака соседа лает всю ночь", "😂😂", ""]
    assert max(score for _, score in classify(texts)) < 0.7


def test_the_folder_fits_its_room():
    assert sum(file.stat().st_size for file in Path(FOLDER).iterdir() if file.is_file()) <= 3_000_000


@pytest.mark.parametrize(
    ("text", "claimed", "language"),
    [
        ("trailer semma mass irukku", "ta", "ta"),
        ("Vijay this trailer is very good", "ta", "en"),
        ("this trailer is very very good thalaiva", "ta", None),
        ("trailer bahut accha hai", "en", None),
        ("படம் நல்லா இருக்கு bro", "ta", None),
        ("@fan 9876543210", "ta", None),
    ],
)
def test_a_text_keeps_only_a_language_that_its_words_bear_out(text, claimed, language):
    kept = checked([Text(spoken_words(text), claimed, "melid", text)], SHARED)
    assert [own.language for own in kept] == ([language] if language else [])


def test_english_words_names_and_case_do_not_tell_the_language():
    own = ["semma", "padam", "irukku"] * 4
    texts = [
        Text([*own, "Vijay"], "ta", "sentiment-tamil", ""),
        Text(["tumba", "chennagide", "guru"] * 4, "kn", "dakshina", ""),
        Text(["this", "trailer", "is", "good"], "en", "phinc", ""),
    ]
    random.seed(0)
    mixer = Mixer(texts, SHARED)
    drawn = [mixer.draw() for _ in range(6000)]
    sizes = Counter(language for _, language in drawn)
    for trait in [lambda text: "trailer" in text, str.isupper, lambda text: "!" in text]:
        counts = Counter(language for words, language in drawn if trait(" ".join(words)))
        assert counts["kn"] / sizes["kn"] == pytest.approx(counts["ta"] / sizes["ta"], rel=0.4)
    assert any("Vijay" in words for words, language in drawn if language == "kn")


def test_no_held_out_text_is_trained_on(monkeypatch):
    texts = ["aaj mausam bahut accha hai", "Kal milte hain dost!", "khana kha liya kya"]
    rows = [{"text": text, "label": "hi"} for text in texts]
    splits = {"train": rows, "test": [{"text": "kal milte hain, dost", "label": "hi"}]}
    monkeypatch.setattr(corpora, "SOURCES", {"toy": Source("", "", lambda: splits)})
    monkeypatch.setattr(corpora, "held_out_texts", lambda: ["Khana kha liya kya?"])
    monkeypatch.setattr(corpora, "word_frequencies", lambda _: {})
    assert [text.written for text in corpora.load_corpus().splits["train"]] == texts[:1]


def test_the_recipe_learns_and_leaves_a_source_out(tmp_path, monkeypatch):
    rows = SOURCES[MODEL_WRITTEN].read()
    splits = {
        split: [Text(spoken_words(row["text"]), row["label"], MODEL_WRITTEN, row["text"]) for row in own]
        for split, own in rows.items()
    }
    splits["train"] += [Text(["trailer", "Vijay", "semma"], "ta", "sentiment-tamil", "")]
    splits["train"] += [Text(["zzleftout"] * 5, "mr", "melid", "")] * 500
    assert {text.language for text in splits["train"]} == {*LABELS, FOREIGN}
    monkeypatch.setattr(recipe, "load_corpus", lambda: Corpus(splits, SHARED))
    training = TrainingArguments(output_dir=str(tmp_path), max_steps=2)
    scores = recipe.train_text_language(recipe.TextLanguageArguments(["melid"], 2000), training)
    assert scores["accuracy"] > 0.6
    assert "zzleftout" not in TextClassifier.from_pretrained(str(tmp_path)).tokenizer.tfidf.word_idf
    assert "`melid`" not in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_an_unknown_source_is_named(tmp_path):
    with pytest.raises(InputError, match="'tweets' is not a source"):
        recipe.train_text_language(recipe.TextLanguageArguments(["tweets"]), TrainingArguments(str(tmp_path)))
