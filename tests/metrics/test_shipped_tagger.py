import unicodedata

import pytest

from evaluate_metrics import LanguageTagger
from modeling_hit.tagging import WordTagger


def test_the_papers_sentences_get_their_worked_values(load):
    assert load("cmi").compute(predictions=["I don't want your nautanki"])["cmi"] == 0.2
    result = load("cm_bleu").compute(
        predictions=["mujhe ghar jaana hai"], references=["mujhe rice aur curry khana hai"], max_order=1
    )
    assert result["cm_bleu"] == pytest.approx(0.6065, abs=5e-5)
    assert f"tagger:{WordTagger.from_pretrained().signature}" in result["signature"]


def test_devanagari_matches_itself_in_every_unicode_form(load):
    text = "मुझे किताब चाहिए"
    forms = [text, unicodedata.normalize("NFD", text), text.replace("कि", "कि\u200d")]
    assert LanguageTagger()(forms) == [("hi", "hi", "hi")] * 3
    assert load("cm_rouge").compute(predictions=forms, references=[text] * 3)["cm_rougeL"] == 1


def test_only_words_have_a_language():
    texts = ["yaar😂😂 too good #IPL @name https://example.org", "", "?!"]
    words = [text.words() for text in LanguageTagger().annotate(texts)]
    assert words == [[("yaar", "hi"), ("too", "en"), ("good", "en")], [], []]


def test_every_form_of_a_hit_tagger_tags_a_long_text_whole():
    tagger = WordTagger.from_pretrained()
    names = [None, "hit-hinglish-lid", tagger.model.name_or_path]
    for form in [*names, tagger, tagger.model, (tagger.model, tagger.tokenizer)]:
        assert LanguageTagger(form)("mujhe nahi pata " * 200) == [("hi",) * 600]
