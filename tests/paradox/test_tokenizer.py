import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from modeling_paradox import train_tokenizer

TOKENIZER = train_tokenizer(["मुझे किताब चाहिए", "kal ka match zabardast tha"] * 5, 400)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text())
@example("  yaar😂😂 too  good\n")
@example("<s> </s> <pad> <0x41>")
@example(unicodedata.normalize("NFD", "ज़िंदगी क्\u200dष"))
def test_any_text_decodes_back_exactly(text):
    ids = TOKENIZER(text).input_ids
    assert ids[-1] == TOKENIZER.eos_token_id
    assert TOKENIZER.decode(ids, skip_special_tokens=True) == text


def test_vowel_signs_stay_with_their_letters():
    assert TOKENIZER.tokenize("मुझे किताब चाहिए") == [" मुझे", " किताब", " चाहिए"]


def test_a_vocabulary_too_small_for_the_bytes_is_refused():
    with pytest.raises(ValueError, match="vocab_size is 100"):
        train_tokenizer(["kya hua"], 100)
