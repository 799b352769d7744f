import unicodedata
from dataclasses import asdict

import pytest

from paradox_hit.corpora import Cleaner, load_author_corpus, read_authored_texts
from paradox_hit.errors import InputError

NOISY = "<b>Chai</b> https://t.co/x @asha #ipl 😂 42"


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("html", "<b>chai</b>"),
        ("urls", "chai https://t.co/x"),
        ("mentions", "chai @asha"),
        ("hashtags", "chai #ipl"),
        ("emoji", "chai 😂"),
        ("digits", "chai 42"),
        ("lowercase", "Chai"),
    ],
)
def test_each_switch_keeps_only_its_own_part(step, expected):
    assert Cleaner.without([step])(NOISY) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (NOISY, "chai"),
        ("yaar😂😂 too good", "yaar too good"),
        ("jai 🇮🇳 hind 👨‍👩‍👧 sab 👍🏽 log ❤️ 1️⃣ #️⃣", "jai hind sab log"),
        ("#भारत_माता @आशा dekho WWW.Example.org/a?b=1", "dekho"),
        ("mast pic.twitter.com/aB3 youtu.be/xyz name@example.com hai.kal", "mast hai.kal"),
        ("awww.so cute", "awww.so cute"),
        ("chai &amp; pani &lt;3", "chai & pani <"),
        (" ek\r\ndo\u00a0\tतीन ३ ", "ek do तीन"),
        ("bahuuuut, BAHUT!", "bahuuuut, bahut!"),
    ],
)
def test_all_steps(text, expected):
    assert Cleaner()(text) == expected


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("text", ["मुझे किताब चाहिए", "क्\u200dषमा र्\u200cय", "\u0929 qué", "கொடு"])
def test_vowel_signs_and_joiners_survive_in_either_form(text, form):
    assert Cleaner()(unicodedata.normalize(form, text)) == text


def test_with_every_step_off_only_spaces_and_form_change():
    assert Cleaner.without(asdict(Cleaner()))(f" {NOISY}  &amp; e\u0301") == f"{NOISY} &amp; \u00e9"


def test_an_unknown_step_is_named_with_the_choices():
    with pytest.raises(InputError, match=r"'url' is not a cleaning step.*html, urls"):
        Cleaner.without(["url"])


def test_nothing_left_is_an_error_that_names_the_steps(write):
    path = write("a.csv", "author,text\na,#ipl 😂\nb,@asha 42\n")
    with pytest.raises(InputError, match=r"none of its 2 texts .* after cleaning \(html, .*hashtags"):
        load_author_corpus(path)
    assert read_authored_texts(path)["text"][:] == ["#ipl 😂", "@asha 42"]


def test_dropped_texts_are_counted(write, caplog):
    path = write("a.csv", "author,text\na,Chai\na,chai 😂\na,42!\nb,chai\n")
    corpus = load_author_corpus(path, cleaner=Cleaner(lowercase=False))
    assert corpus["occasional"].to_dict() == {"author": ["a", "b"], "text": ["Chai", "chai"]}
    assert "dropped 1 texts that repeated" in caplog.text
    assert "dropped 1 texts that had no letter" in caplog.text
