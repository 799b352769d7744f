import pickle
import unicodedata

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from modeling_hit import HitTokenizer
from modeling_hit.words import split_words, word_spans
from paradox_hit.tasks.hit.classification import fit_tfidf

PIECES = [
    "kya",
    "Hua",
    " ",
    "\n",
    "\t",
    "ज़रा",
    "कि\u200d",
    "'",
    "’",
    "1",
    ":",
    "D",
    "#",
    "@",
    "www.",
    "😂",
    "🇮🇳",
    "\ufe0f",
]
ODD = "\u200b\u200d\u00a0\u0085\u001c\u2028\ufeff\0.İßǅ\u0301ா中"
TEXTS = st.lists(st.sampled_from([*PIECES, *ODD]), max_size=12).map("".join)
SHARED = HitTokenizer.from_texts(PIECES * 5, do_lower_case=True)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(TEXTS)
def test_raw_text_split_words_and_the_quick_way_agree(text):
    raw = SHARED(text, return_offsets_mapping=True)
    assert [tuple(span) for span in raw.offset_mapping] == word_spans(text)
    quick = SHARED.encode_words([split_words(text)])
    split = SHARED(split_words(text), is_split_into_words=True)
    for name in ("input_ids", "character_ids"):
        assert raw[name] == quick[name][0].tolist() == split[name]


def test_split_words_stay_whole(tokenizer):
    batch = tokenizer([["Nayi Dilli", "a-b", "#"], ["kya"]], is_split_into_words=True, padding=True)
    assert [batch.word_ids(0), batch.word_ids(1)] == [[0, 1, 2], [0, None, None]]
    assert [sum(map(bool, word)) for word in batch.character_ids[0]] == [10, 3, 1]


def test_unicode_forms_are_one_word(tokenizer):
    text = "मुझे ज़रा किताब"
    forms = [unicodedata.normalize("NFD", text), text.replace("कि", "कि\u200d"), "मुझे \u095bरा किताब"]
    expected = tokenizer(text)
    assert tokenizer.unk_token_id not in expected.input_ids
    assert all(tokenizer(form) == expected for form in forms)
    assert tokenizer.decode(expected.input_ids) == unicodedata.normalize("NFC", text)


def test_a_long_word_keeps_both_ends(tokenizer):
    long, short = tokenizer(["ky" * 5 + "od" * 20 + "ar" * 5, "ky" * 5 + "ar" * 5]).character_ids
    assert long == short


def test_lowercasing_leaves_the_case_to_the_characters():
    lower, capital = (SHARED(text) for text in ("kya", "KYA"))
    assert lower.input_ids == capital.input_ids != [SHARED.unk_token_id]
    assert lower.character_ids != capital.character_ids


@pytest.mark.parametrize("side", ["left", "right"])
def test_padding_later_equals_padding_at_once(tokenizer, side):
    texts = ["kya hua yaar", "", "good"]
    tokenizer.tfidf, tokenizer.padding_side = fit_tfidf(list(map(split_words, texts)), 100), side
    at_once = tokenizer(texts, padding=True, return_tensors="pt")
    later = tokenizer.pad([tokenizer(text) for text in texts], return_tensors="pt")
    assert set(at_once) == set(tokenizer.model_input_names)
    torch.testing.assert_close(dict(later), dict(at_once))


def test_overflowing_windows_and_pairs_keep_their_characters(tokenizer):
    words = tokenizer("kya hua dost yaar").character_ids
    windows = tokenizer(
        "kya hua dost yaar", truncation=True, max_length=3, stride=1, return_overflowing_tokens=True
    )
    assert windows.character_ids == [words[:3], words[2:]]
    assert tokenizer("kya hua", "dost yaar").character_ids == [*words[:2], [0] * 20, *words[2:]]


def test_only_targets_end_in_the_end_token(tokenizer):
    batch = tokenizer("kya hua", text_target="kya hua")
    assert batch.labels == [*batch.input_ids, tokenizer.eos_token_id]


def test_learning_more_keeps_old_ids(tokenizer):
    before = tokenizer("kya मुझे")
    tokenizer.learn([f"வணக்கம்{number} vanakkam" for number in range(6)])
    assert tokenizer("kya मुझे") == before
    assert tokenizer("vanakkam").input_ids != [tokenizer.unk_token_id]
    assert "வ" in tokenizer.characters


def test_saving_and_copying_keep_everything(tokenizer, tmp_path):
    tokenizer.learn(["naya shabd"] * 2)
    tokenizer.tfidf = fit_tfidf([["kya", "hua"], ["naya"]], 100)
    tokenizer.save_pretrained(tmp_path)
    text = "kya naya shabd hua मुझे"
    assert HitTokenizer.from_pretrained(tmp_path)(text) == tokenizer(text)
    assert pickle.loads(pickle.dumps(tokenizer))(text) == tokenizer(text)  # as data loader workers get it
    tokenizer.tfidf = None
    tokenizer.save_pretrained(tmp_path)
    assert "tfidf_ids" not in AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=True)(text)


def test_tfidf_equals_scikit_learn():
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = ["kya hua yaar kya hua", "too good yaar", "kya baat hai"]
    tfidf = fit_tfidf([text.split() for text in texts], 1000)
    ids, values = tfidf.encode(texts[0].split())
    ours = torch.zeros(tfidf.size).index_put_((torch.tensor(ids),), torch.tensor(values))
    theirs = [
        TfidfVectorizer(analyzer=analyzer, ngram_range=(1, 3), sublinear_tf=True).fit_transform(texts)[0]
        for analyzer in ("word", "char_wb")
    ]
    assert ours.tolist() == pytest.approx([value for row in theirs for value in row.toarray()[0]], abs=1e-4)


def test_a_newer_format_is_refused(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="format 99"):
        HitTokenizer.from_pretrained(tmp_path, format_version=99)
