"""What users get from the released generators."""

import json
import re
from itertools import pairwise

import pytest
import torch
from transformers import set_seed

from evaluate_metrics import LanguageTagger
from modeling_paradox import Persona
from paradox_hit.generation import learn_persona, load_generator
from paradox_hit.generation.examples import measure_mixing

SHORTHAND = ["mujhe nhi pta kya ho rha h", "tum kr kya rhe ho", "ye sahi nhi h yr", "wo aa rha h kya"]
SPELT_OUT = [
    "mujhe nahi pata kya ho raha hai",
    "tum kar kya rahe ho",
    "yeh sahi nahi hai yaar",
    "woh aa raha hai kya",
]
REQUEST = {"seed_words": "yeh nahi", "language_share": 0.9, "script": "roman", "do_sample": False}


@pytest.fixture(scope="module")
def large():
    return load_generator(device="cpu")


def texts(generator, count=32, **request):
    set_seed(0)
    return [output["generated_text"] for output in generator(num_return_sequences=count, **request)]


def test_the_default_has_registers_and_the_first_model_s_personas(large):
    assert large.model.config.registers == ["tweet", "chat", "request", "review"]
    assert large.model.config.persona2id == load_generator("paradox-hinglish").model.config.persona2id


def test_a_text_is_likeliest_in_its_own_register(large):
    samples = [
        "sarkar sirf election ke time janta ko yaad karti hai",
        "main ghar pahunch kar tumhe call karta hoon",
        "kal subah ke liye alarm set kar do",
        "kapde ki quality acchi hai aur delivery bhi fast thi",
    ]
    for register, text in enumerate(samples):
        inputs = large.tokenizer([""], text_target=[text], return_tensors="pt")
        losses = [large.model(**inputs, register_ids=torch.tensor([n]), fluency=1).loss for n in range(4)]
        assert torch.stack(losses).argmin() == register, text


@pytest.mark.parametrize("register", ["tweet", "chat", "request", "review"])
def test_the_share_and_the_script_are_followed_in_each_register(large, register):
    def share(asked):
        written = texts(large, register=register, language_share=asked, script="roman")
        return torch.tensor(measure_mixing(written, LanguageTagger(), "hi"))[:, 0].nanmean()

    assert share(0.9) > share(0.2) + 0.4
    assert all(re.search("[क-ह]", text) for text in texts(large, 4, register=register, script="devanagari"))


def test_a_new_persona_s_spelling_carries_over_into_chat(large):
    def shorthand_words(examples):
        written = texts(large, 64, persona=learn_persona(large, examples), register="chat", history="")
        return len(re.findall(r"\b(?:nhi|h|kr|rha|rhe|rhi)\b", " ".join(written)))

    assert shorthand_words(SHORTHAND) > 2 * shorthand_words(SPELT_OUT) + 5


def test_spellings_are_saved_blended_and_leave_the_seed_words_alone(large, tmp_path):
    learn_persona(large, [*SHORTHAND, "he said to me"]).save(tmp_path / "asha.safetensors")
    asha = Persona.load(tmp_path / "asha.safetensors")
    assert asha.respell("nahi yaar, toh main kar raha hai-na") == "nhi yr, toh main kr rha h-na"
    assert large.persona(None).spellings == Persona.blend([asha, large.persona(None)], [1, 2]).spellings == {}
    assert Persona.blend([asha, large.persona(None)], [2, 1]).spellings == asha.spellings
    [plain], [typed] = large(
        [{"persona": asha, "habits": habits} for habits in (False, True)], batch_size=2, **REQUEST
    )
    plain, typed = (output["generated_text"].removeprefix("yeh nahi") for output in (plain, typed))
    assert typed == asha.respell(plain) != plain


@pytest.mark.parametrize("beams", [1, 4])
def test_search_ends_without_looping(large, beams):
    requests = ["", "bahut", "ha ha ha", "the", "जय"]
    for [output] in large(requests, batch_size=5, do_sample=False, num_beams=beams):
        words = output["generated_text"].split()[2:]
        assert len(words) < 30
        assert len(set(pairwise(words))) >= len(words) - 2


def test_a_persona_that_was_saved_for_the_first_model_runs_on_it(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("persona", "asha", "--model", "paradox-hinglish", "--texts", *SPELT_OUT)
    command("persona", "mix", "--blend", "asha=0.5", "178=0.5")
    flags = ["generate", "--persona", "asha", "mix", "--json"]
    written = command(*flags)
    assert written == command(*flags, "--model", "paradox-hinglish")
    assert [json.loads(line)["persona"] for line in written.splitlines()] == ["asha", "mix"]
    with pytest.raises(SystemExit, match="another model"):
        command(*flags, "--model", "paradox-hinglish-large")


def test_the_best_of_several_draws_is_likelier_than_one_and_stays_with_its_request(large):
    def loss(best_of):
        labels = large.tokenizer(texts(large, best_of=best_of), padding=True, return_tensors="pt").input_ids
        return large.model(torch.full((len(labels), 1), 2), labels=labels, fluency=1).loss

    assert loss(8) < loss(1) - 0.1
    requests = [{"script": "devanagari"}, {"script": "roman", "seed_words": "kal shaam ko"}] * 3
    outputs = large(requests, batch_size=6, num_return_sequences=7)  # more rows than are drawn at once
    is_roman = [{not re.search("[क-ह]", text["generated_text"]) for text in group} for group in outputs]
    assert is_roman == [{False}, {True}] * 3
