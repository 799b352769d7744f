"""Rewriting from Hindi and Hinglish, which needs no translator. The texts are model-written."""

import pytest

from paradox_hit.generation.rewriting import Rewriter
from paradox_hit.languages.lexicon import NOUNS, shipped_lexicon


@pytest.fixture(scope="module")
def rewrite():
    return Rewriter.from_pretrained()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("मेरी उड़ान रद्द कर दो।", "मेरी flight cancel कर दो।"),
        ("मैं अपना पता बदलना चाहती हूँ।", "मैं अपना address change करना चाहती हूँ।"),
        ("दरवाज़ा क्यों नहीं खुला?", "दरवाज़ा क्यों open नहीं हुआ?"),
        ("mujhe do kamre chahiye", "mujhe do rooms chahiye"),
        ("kamre ki safai nahi hui", "room ki cleaning nahi hui"),
        ("Shikayat abhi bhej dijiye", "Complaint abhi send kar dijiye"),
    ],
)
def test_words_are_switched_and_the_grammar_stays(rewrite, source, expected):
    assert rewrite(source).text == expected


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("मुझे इस समस्या का पता चला", "पता चला"),
        ("वह रोज़ फल खाता है", "खाता है"),
        ("अनुभव शर्मा का भुगतान भेजो", "अनुभव शर्मा"),
        ("विश्वास को संदेश भेजो", "विश्वास को"),
        ("भुगतान 15 मार्च को हुआ", "15 मार्च"),
    ],
)
def test_an_idiom_a_name_or_another_meaning_is_not_switched(rewrite, source, kept):
    result = rewrite(source, language_share=0.5)
    assert kept in result.text and result.text != source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("मुझे अपना पासवर्ड बदलना है।", "I need to change my password."),
        ("Kya aap meri shikayat darj kar sakte hain?", "Can you register my complaint?"),
        ("मुझे कोई संदेश नहीं मिला।", "I did not get any message."),
        ("मेरा सिम दो दिन से काम नहीं कर रहा।", "my SIM is not working for two days."),
        ("मेरी उड़ान रद्द हो गई", "my flight got cancelled"),
        ("मुझे दोबारा फोन मत कीजिए", "do not call me again"),
        ("रिफंड कितने दिनों में आएगा?", "in how many days will the refund come?"),
        ("मैं आपकी मदद नहीं कर पा रहा हूँ", "I am not able to help you"),
    ],
)
def test_a_clause_that_is_understood_can_take_the_english_order(rewrite, source, expected):
    assert rewrite(source, language_share=0, script="roman").text == expected


@pytest.mark.parametrize(
    "source",
    ["राहुल को भेज दो", "दफ़्तर पहुँच गया", "उसने टिकट रद्द किया", "अगर आप रसीद भेज दें", "शर्ट, जूते वापस कर दो"],
    ids=["object or recipient", "place or subject", "he or she", "subjunctive", "list"],
)
def test_a_clause_with_two_readings_keeps_its_hindi_verb(rewrite, source):
    assert rewrite(source, language_share=0).text.split()[-1] == source.split()[-1]


def test_an_infinitive_before_a_postposition_ends_no_clause(rewrite):
    assert "करने पर" in rewrite("टिकट रद्द करने पर शुल्क लगेगा", language_share=0).text


def test_the_share_follows_the_request_in_both_directions(rewrite):
    source = "mere account mein problem hai, kripya shikayat darj kar dijiye"
    for asked in (0.2, 0.4, 0.6, 0.8):
        assert rewrite(source, language_share=asked).language_share == pytest.approx(asked, abs=0.1)
    assert rewrite(source, language_share=1).text.startswith("mere khate mein dikkat hai")


def test_the_script_is_the_texts_own_unless_one_is_asked_for(rewrite):
    assert rewrite("मेरा भुगतान नहीं हुआ।", script="roman").text == "mera payment nahi hua."
    assert rewrite("mera bhugtan nahi hua", script="devanagari").text == "मेरा payment नहीं हुआ"


def test_hindi_that_looks_english_does_not_pass_as_mixed(rewrite):
    assert rewrite("use yahan bula lo").problems == ["unmixed"]


def test_every_noun_of_the_lexicon_has_a_plural():
    patterns = [pattern for own in shipped_lexicon().patterns.values() for pattern in own]
    assert [
        pattern.entry.hindi
        for pattern in patterns
        if pattern.entry.kind in NOUNS and not pattern.entry.plural
    ] == []
