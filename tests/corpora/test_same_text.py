import pytest

from paradox_hit.corpora import HeldOut, copy_key


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Kya  BAAT hai!! 😂 #ipl @asha 42", "kya baat hai"),
        ("don’t, क्\u200dषमा", "don't क्षमा"),
        ("mast pic.twitter.com/aB3 https://t.co/x 𝐤𝐲𝐚", "mast pic twitter com ab3 𝐤𝐲𝐚"),
    ],
)
def test_the_key_is_the_one_that_stored_checkpoints_have_hashed(text, key):
    assert copy_key(text) == key


def test_held_out_texts_are_found_however_they_were_split_or_cut():
    held_out = HeldOut([["Don't", "go", "!"], ["ek", "do", "teen", "char", "paanch", "chhe", "saat"]])
    assert ["do", "n't", "go"] in held_out
    assert ["arre", "do", "teen", "char", "paanch", "chhe", "saat", "aath"] in held_out
    assert ["do", "teen", "char", "paanch", "chhe"] not in held_out
