import re
from pathlib import Path

import pytest
import torch
from transformers import set_seed

from modeling_paradox import ParadoxPipeline

GREEDY = {"do_sample": False}
UNAIDED = {**GREEDY, "habits": False, "complete_word": True}


def text_of(outputs):
    [output] = outputs
    return output["generated_text"]


def test_the_pipeline_gives_what_generate_gives(generator):
    tokenizer, model = generator.tokenizer, generator.model
    ids = model.generate(
        **tokenizer(["aaj ka match"], return_tensors="pt"),
        persona_ids=torch.tensor([model.config.persona2id["foodie"]]),
        decoder_input_ids=tokenizer(["mujhe"], return_tensors="pt").input_ids,
        **GREEDY,
    )
    text = text_of(generator("Mujhe", persona="foodie", history="Aaj ka MATCH @dost", **UNAIDED))
    assert text == "M" + tokenizer.decode(ids[0], skip_special_tokens=True)[1:]
    assert text.startswith("Mujhe")


def test_a_batch_gives_what_its_requests_give_alone(generator):
    requests = [
        {"persona": "poet", "history": ["आज मौसम", "ये रात"], "script": "devanagari"},
        "the deadline is",
        {"persona": "student", "seed_words": "kal", "language_share": 0.5},
    ]
    options = {**GREEDY, "max_new_tokens": 8, "max_length": None}
    assert generator(requests, batch_size=3, **options) == [
        generator(request, **options) for request in requests
    ]


def test_each_request_gets_its_several_returns(generator):
    outputs = generator(["kal", "the"], num_return_sequences=3, batch_size=2)
    assert [[text["generated_text"][:3] for text in texts] for texts in outputs] == [["kal"] * 3, ["the"] * 3]


def test_a_trained_persona_writes_in_its_author_s_script(generator):
    def devanagari_share(persona):
        set_seed(0)
        text = "".join(
            output["generated_text"] for output in generator(persona=persona, num_return_sequences=20)
        )
        return sum("\u0900" <= letter <= "\u097f" for letter in text) / len(text)

    assert devanagari_share("poet") > 0.4 > 0.1 > devanagari_share("cricket_fan")


def test_without_a_cleaner_it_still_matches_the_training_case(generator):
    plain = ParadoxPipeline(generator.model, generator.tokenizer, device="cpu")
    expected = text_of(generator("kal ka", **GREEDY)).replace("kal ka", "KAL  Ka", 1)
    assert text_of(plain("KAL  Ka", **GREEDY)) == expected


def test_a_cut_history_is_reported(generator):
    with pytest.warns(UserWarning, match="cut to 32 tokens"):
        generator(history="kal ka match " * 40)


@pytest.mark.parametrize("decoding", [{}, {"num_beams": 8}])
def test_each_row_keeps_its_script_and_its_seed_word(generator, decoding):
    requests = [
        {"persona": "poet", "script": "roman"},
        {"persona": "cricket_fan", "script": "devanagari"},
        {"seed_words": "libr"},
        {"seed_words": "libr", "complete_word": True},
    ]
    set_seed(0)
    outputs = generator(requests, batch_size=4, num_return_sequences=8, **decoding)
    roman, native, whole, open_ = ("\n".join(text["generated_text"] for text in texts) for texts in outputs)
    assert re.search("[a-z]", roman) and not re.search("[क-ह]", roman)
    assert re.search("[क-ह]", native) and not re.search("[a-z]", native)
    assert re.search(r"(?m)^libr[a-z]", open_) and not re.search(r"(?m)^libr[a-z]", whole)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"persona": "nobody"}, "no persona 'nobody'"),
        ({"seed_words": "#IPL"}, "Cleaning leaves nothing"),
        ({"seed_words": "kal " * 50}, "at most 32"),
        ({"language_share": 50}, "between 0 and 1"),
        ({"cmi": 0.9}, "between 0 and 0.5"),
        ({"cmi": 0.4, "language_share": 1}, "No text has"),
        ({"history": "#IPL 2024"}, "nothing of the history"),
        ({"script": "greek"}, "'greek'"),
        ({"author": "poet"}, "A request is"),
    ],
)
def test_a_bad_request_names_its_cause(generator, request_, cause):
    with pytest.raises(ValueError, match=cause):
        generator(request_)


def test_a_model_without_token_frequencies_cannot_rank_draws(generator):
    with pytest.raises(ValueError, match="between 1 and 1 for this model"):
        generator(best_of=4)


def test_seed_words_come_back_as_typed(generator):
    typed = "IPL 2024 mein #CSK 😍"
    rest = text_of(generator("ipl mein", **GREEDY)).removeprefix("ipl mein")
    assert text_of(generator(typed, **GREEDY)) == typed + rest


def test_a_script_is_met_beside_a_share_and_seed_words_in_the_other_script(generator):
    outputs = generator("aaj", script="devanagari", language_share=0.8, num_return_sequences=9)
    assert all(re.match("aaj [\u0900-\u097f]", output["generated_text"]) for output in outputs)


def test_stop_strings_end_a_text(generator):
    whole = text_of(generator("kal", **GREEDY))
    second_word = whole.split()[1]
    stopped = text_of(generator("kal", stop_strings=[second_word], **GREEDY))
    assert stopped == f"kal {second_word}" != whole


def test_a_saved_pipeline_keeps_the_code_of_its_checkpoint(generator, checkpoint, tmp_path):
    generator.save_pretrained(tmp_path)
    code = {file.name: file.read_bytes() for file in Path(checkpoint).glob("*.py")}
    assert {file.name: file.read_bytes() for file in tmp_path.glob("*.py")} == code
