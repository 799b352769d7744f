"""What the demo does to a text before and after its models, without a browser."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluate_metrics import LanguageTagger
from modeling_hit.words import split_words
from paradox_hit.demo.files import Upload
from paradox_hit.demo.results import missed
from paradox_hit.demo.spans import spans_of, tag_languages, without_markup

TAGGER = LanguageTagger(lambda text: [(word, "hi") for word in split_words(text)])
WORDS = ["kya", "𝐤𝐲𝐚", "don’t", "ﬁlm", "cafe\u0301", "\u095bरा", "क्\u200dया"]
OTHERS = [
    "👨‍👩‍👧‍👦",
    "🇮🇳",
    "1️⃣",
    "<b>",
    "</b>",
    '<a href="x y">',
    "<br/>",
    "&amp;",
    "<!-- a -->",
    "\n",
    "\u200b",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS + OTHERS)))
def test_the_words_get_a_language_as_they_were_typed_and_nothing_else_does(pieces):
    [tagged] = tag_languages(TAGGER, [text := " ".join(pieces)])
    assert tagged.text == text
    assert [word for word, _ in tagged.words()] == [piece for piece in pieces if piece in WORDS]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from([*WORDS, *OTHERS, "\u0301"])).map("".join))
def test_the_pieces_of_any_text_add_up_to_it(text):
    [tagged] = tag_languages(TAGGER, [text])
    assert "".join(piece for piece, _ in spans_of(text, tagged.spans())) == text


@pytest.mark.parametrize("text", ["x <y aur y> z", "i <3 you >", "tum & main; bas"])
def test_words_between_signs_are_no_markup(text):
    assert without_markup(text) == text


def test_only_a_real_miss_gets_a_notice():
    assert missed(0.5, [0.4, 0.6], "{:.0%}") == []
    assert missed(0.5, [0.1, 0.5, 0.2], "{:.0%}") == [
        "You asked for 50%. 2 of the 3 texts missed that, and reached 10% to 20%."
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("chat.txt", "05/06/2024, 10:01 - Asha: kal milte hain\n05/06/2024, 10:02 - Ravi: theek hai\n"),
        ("table.csv", "Text;time;Author\nkya hua;later;Asha\n;;\nsab theek;2020;Ravi\n"),
        ("one line.json", '[{"text": "kya hua", "author": "Asha"}, {"text": "ok", "author": "Ravi"}]'),
    ],
)
def test_each_row_of_an_upload_has_its_author(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    upload = Upload(tmp_path / name, "", print)
    assert [upload.authors()[row.place] for row in upload.rows()] == ["Asha", "Ravi"]
