"""The check on translations, and what becomes of bad ones. The texts are model-written."""

import pytest

from paradox_hit.generation.rewriting import Rewriter
from paradox_hit.generation.rewriting.check import check_translation


def verdict(english, hinglish, mark="."):
    return check_translation(english.split(), hinglish.split(), mark, log_probability=-0.1)[0]


@pytest.mark.parametrize(
    ("english", "hinglish", "mark"),
    [
        ("I didn't get my refund", "mujhe mera refund nahi mila", "."),
        ("Please note it before noon", "please ise dopahar se pehle note kijiye", "."),
        ("Check whether it was issued", "check karo ki yeh issue hua ya nahi", "."),
        ("When will <x0> come", "<x0> kab aayega", "?"),
    ],
)
def test_a_good_translation_passes(english, hinglish, mark):
    assert verdict(english, hinglish, mark).problems == ()


@pytest.mark.parametrize(
    ("english", "hinglish", "mark", "problem"),
    [
        ("I didn't get my refund", "mujhe mera refund mila", ".", "negation"),
        ("Cancel my order", "mera order cancel mat karo", ".", "negation"),
        ("When will my order come", "mera order aayega", "?", "question"),
        ("My order has come", "kya mera order aa gaya hai", ".", "question"),
        ("Send <n0> to <x0>", "<x0> ko bhejo", ".", "facts"),
        ("Send three bottles", "chaar bottles bhejo", ".", "facts"),
        ("I hate this app", "mujhe yeh app pasand hai", ".", "negation"),
        ("Cancel my flight and refund my money today", "meri flight cancel karo", ".", "lost"),
        ("Cancel my flight", "meri flight aur hotel booking kal subah cancel karo", ".", "added"),
    ],
)
def test_a_bad_translation_fails_and_says_why(english, hinglish, mark, problem):
    found = verdict(english, hinglish, mark)
    assert problem in found.problems and found.score < 0.5


class Scripted:
    """A translator that gives these candidates for any sentence."""

    def __init__(self, *texts):
        self.found = [(text, -0.1 - 0.01 * place) for place, text in enumerate(texts)]

    def candidates(self, texts, count):
        return [self.found if text else [] for text in texts]


def test_the_check_overrules_the_translators_first_choice():
    rewrite = Rewriter(Scripted("mujhe mera refund mila", "mujhe mera refund nahi mila"))
    assert rewrite("I didn't get my refund.")[:1] == ("Mujhe mera refund nahi mila.",)


@pytest.mark.parametrize("written", ["<x0> ko payment bhejo", "<x0> ko <n0> <n0> <n5> payment bhejo"])
def test_a_sentence_stays_english_rather_than_lose_or_double_a_fact(written):
    result = Rewriter(Scripted(written))("Send 450 to Asha Rao")
    assert (result.text, result.problems) == ("Send 450 to Asha Rao", ["unmixed"])


def test_a_set_term_and_a_large_number_stay_whole_and_a_stutter_goes():
    rewrite = Rewriter(Scripted("<n0> items <x0> hain aur order order cancel ho gaya"))
    result = rewrite("Forty two items are out of stock and the order got cancelled")
    assert result.text == "Forty two items out of stock hain aur order cancel ho gaya"


def test_a_translation_in_doubt_is_given_and_fails():
    result = Rewriter(Scripted("meri flight cancel karo"))("Cancel my flight today")
    assert (result.text, result.problems) == ("Meri flight cancel karo", ["lost"])
