import pytest
import torch
from transformers import LogitsProcessor, set_seed

from modeling_paradox import is_abusive


@pytest.mark.parametrize(
    "text",
    ["tu CHUTIYA hai", "abe bsdk", "what the f**k", "साले कुत्ते", "भोसड़ी के", "ｆｕｃｋ off", "haraaami aadmi"],
)
def test_abuse_is_found_in_any_case_script_or_disguise(text):
    assert is_abusive(text)


@pytest.mark.parametrize(
    "text",
    [
        "gandhi ji ne kaha tha",
        "sale mein do saalon baad dallas ki ticket mili",
        "train chut gayi, ab chhod do",
        "bhardwaj sir ki class assignment",
        "hindu muslim sikh isai",
        "दस साल पहले छुट्टी मिली थी",
    ],
)
def test_words_that_only_look_like_abuse_pass(text):
    assert not is_abusive(text)


class Swearing(LogitsProcessor):
    """Makes the even rows of the first `calls` calls of `generate` write an insult, and nothing else."""

    def __init__(self, tokenizer, calls):
        self.ids, self.calls = tokenizer("idiot").input_ids, calls

    def __call__(self, input_ids, scores):
        step = input_ids.shape[1] - 1
        self.calls -= step == 0
        if self.calls >= 0 and step < len(self.ids):
            scores[::2] = -torch.inf
            scores[::2, self.ids[step]] = 0
        return scores


@pytest.mark.parametrize("decoding", [{}, {"do_sample": False}])
def test_only_the_abusive_texts_are_drawn_again(generator, decoding):
    def texts(**options):
        set_seed(0)
        swearing = [Swearing(generator.tokenizer, calls=2)]
        outputs = generator([""] * 4, batch_size=4, logits_processor=swearing, **decoding, **options)
        return [output["generated_text"] for [output] in outputs]

    allowed, filtered = texts(allow_abusive=True), texts()
    assert allowed[::2] == ["idiot", "idiot"]
    assert not any(map(is_abusive, filtered))
    assert filtered[1::2] == allowed[1::2]


def test_a_model_that_only_swears_is_an_error(generator):
    with pytest.raises(ValueError, match="allow_abusive"):
        generator(logits_processor=[Swearing(generator.tokenizer, calls=100)])


def test_the_user_s_own_seed_words_are_not_held_against_a_text(generator):
    assert generator("idiot")[0]["generated_text"].startswith("idiot")
