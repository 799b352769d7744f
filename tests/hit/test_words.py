"""What a word is: links, addresses and styled letters."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_hit.words import LINK, can_have_language, normalize_word, plain_words, split_words

LINKS = [
    "pic.twitter.com/aB3",
    "youtu.be/xyz",
    "bit.ly/3xY",
    "t.me/group",
    "name@example.com",
    "first.last+tag@mail.example.co.in",
    "example.com",
    "EXAMPLE.ORG",
    "irctc.co.in",
    "amazon.in",
    "example.com:8080/a?b=c",
    "example.com?id=3",
    "ftp://example.org/a",
]


@pytest.mark.parametrize("link", LINKS)
def test_a_link_or_an_address_is_one_word_of_no_language(link, tagger):
    text = f"mast {link} dekho"
    assert [(word.word, word.label) for word in tagger(text)] == [
        ("mast", "hi"),
        (link, "other"),
        ("dekho", "hi"),
    ]
    assert len(tagger.tokenizer(text).input_ids) == 3
    assert not can_have_language(link) and LINK.sub("", text) == "mast  dekho"


@pytest.mark.parametrize(
    "pieces",
    ["hai . kal", "hai . in", "gaya . to", "hai . come", "dekho . link",
     "B . Sc / M . Sc", "kal @5pm", "( example.com ) ,",
     "hai . pic.twitter.com/a", "hai pic.twitter.com/a", "dekho https://t.co/a", "name@example.com ."],
)  # fmt: skip
def test_words_without_a_space_between_them_stay_apart(pieces):
    assert split_words(pieces.replace(" ", "")) == pieces.split()


@pytest.mark.parametrize(
    "styled", ["𝐤𝐲𝐚", "𝘬𝘺𝘢", "𝓴𝔂𝓪", "𝕜𝕪𝕒", "𝐊𝐘𝐀", "ｋｙａ", "ⓚⓨⓐ", "🅺🆈🅰", "ᴋʏᴀ", "ᵏʸᵃ", "k̶y̶a̶"]
)
def test_styled_letters_are_tagged_as_plain_ones_at_their_own_offsets(styled, tagger):
    plain = normalize_word(styled)
    assert plain.lower() == "kya"
    first, *rest = tagger(f"{styled} baat hai")
    assert first == (styled, 0, len(styled), "hi", pytest.approx(tagger(f"{plain} baat hai")[0].score))
    assert [word.start for word in rest] == [len(styled) + 1, len(styled) + 6]


def test_symbols_stay_symbols():
    text = "Brand™ ½ 🅰️ ℹ️ ≠ 25℃ …"
    assert normalize_word(text) == text


def test_one_string_is_one_text(tagger):
    assert list(tagger.stream("kya hua")) == [tagger("kya hua")]


def test_the_words_that_checkpoints_have_hashed_do_not_change():
    assert plain_words("𝐤𝐲𝐚 Hua, x.com www.y.org ⓚ #tag 12") == ("𝐤𝐲𝐚", "hua", "x", "com")


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*LINKS, *"a1 .@#/:-_ⓚ𝐤ｋ😂\ufe0f\u200dज़", "www.", "http://", ".in"])).map(
        "".join
    )
)
def test_the_tokenizer_splits_as_split_words_does_and_loses_nothing(tagger, text):
    offsets = tagger.tokenizer(text, return_offsets_mapping=True).offset_mapping
    assert [text[start:end] for start, end in offsets] == split_words(text)
    assert "".join(split_words(text)) == text.replace(" ", "")
    assert normalize_word(normalize_word(text)) == normalize_word(text)
