import json

import pytest
import torch
from datasets import Dataset
from torch.testing import assert_close

from modeling_paradox import Persona, mixing_request
from paradox_hit.generation import learn_persona
from paradox_hit.generation.examples import encode
from paradox_hit.generation.likelihood import text_bits

TEXTS = ["आज रात चाँद बहुत सुहाना है", "तुम्हारी याद में नींद नहीं आती", "हर शाम एक कहानी है"]


def test_a_learned_persona_finds_its_author_s_next_text_likelier_and_changes_nothing(generator):
    model = generator.model
    before = {name: weight.clone() for name, weight in model.state_dict().items()}
    persona = learn_persona(generator, TEXTS)
    rows = Dataset.from_list([{"author": None, "text": "दिल में बारिश की याद है", "history": []}])
    examples = encode(rows, generator.tokenizer, model.config)
    assert text_bits(model, examples, persona.embeds_for(model)) < text_bits(model, examples) - 1
    assert persona.history == (TEXTS[-1],)
    assert_close(model.state_dict(), before, atol=0, rtol=0, equal_nan=True)
    assert all(weight.grad is None for weight in model.parameters())


def test_a_persona_is_asked_for_its_habits_unless_told_otherwise(generator, tmp_path):
    def asked(persona, **request):
        return generator.preprocess({"persona": persona, **request})["mixing"][0].nan_to_num(-1).tolist()

    learn_persona(generator, [TEXTS[0], "kya hua tha today"]).save(tmp_path / "kavi.safetensors")
    generator.load_personas(tmp_path)
    assert asked("kavi") == [0.875, 0.125, 0.5]
    assert asked("poet")[2] > 0.5 > asked("cricket_fan")[2] >= 0
    assert asked({"kavi": 1, "poet": 1})[0] == pytest.approx((0.875 + asked("poet")[0]) / 2)
    assert asked({"kavi": 1, "unknown": 1}) == asked("kavi")
    assert asked("kavi", cmi=0.25) == [-1, 0.25, -1]
    assert asked("kavi", habits=False) == asked(None) == [-1, -1, -1]


def test_the_gain_widens_the_gap_between_requests_outside_training(make_model):
    steering = make_model(steered_language="hi", steering_gain=3.0).encoder.embed_mixing
    requests = torch.cat([mixing_request(0.1), mixing_request(0.8), mixing_request()])
    (low, high, free), (learned_low, learned_high, _) = steering(requests), steering.train()(requests)
    assert_close(high - low, 3 * (learned_high - learned_low))
    assert not free.any()


def test_a_damaged_file_spoils_no_other_persona(generator, tmp_path):
    generator.persona("poet").save(tmp_path / "kavi.safetensors")
    for name in ("._kavi", "cut"):
        (tmp_path / f"{name}.safetensors").touch()
    with pytest.warns(UserWarning, match="cut.safetensors is not a persona") as warned:
        generator.load_personas(tmp_path)
    assert (list(generator.personas), len(warned)) == (["kavi"], 1)


def test_a_blend_is_the_weighted_mean(generator):
    poet, foodie = generator.persona("poet").embedding, generator.persona("foodie").embedding
    assert_close(generator.persona({"poet": 3, "foodie": 1}).embedding, 0.75 * poet + 0.25 * foodie)


@pytest.mark.parametrize("weights", [{}, {"poet": 0}, {"poet": 2, "foodie": -1}, {"poet": float("nan")}])
def test_a_blend_needs_weights_that_make_a_mean(generator, weights):
    with pytest.raises(ValueError, match="A blend needs"):
        generator.persona(weights)


def test_a_persona_fits_its_own_model_in_any_dtype_and_no_other(generator, make_model):
    persona = generator.persona("poet")
    assert persona.embeds_for(generator.model.bfloat16()).dtype == torch.bfloat16
    with pytest.raises(ValueError, match="another model"):
        persona.embeds_for(make_model(d_model=64))


def test_the_command_saves_a_persona_that_is_used_by_name(command, checkpoint, generator, tmp_path):
    where = ["--model", checkpoint, "--personas_dir", tmp_path / "personas"]
    (tmp_path / "texts.txt").write_text("\r\n".join(TEXTS), encoding="utf-8-sig")
    saved = json.loads(command("persona", "kavi", "--data", tmp_path / "texts.txt", "--json", *where))
    persona = Persona.load(saved["file"])
    assert_close(persona.embedding, learn_persona(generator, TEXTS).embedding)
    [expected] = generator("ये", persona=persona, do_sample=False)
    written = command("generate", "--persona", "kavi", "--seed_words", "ये", "--greedy", *where)
    assert written.split() == expected["generated_text"].split()

    command("persona", "mix", "--blend", "kavi=1", "foodie=1", *where)
    blend = Persona.load(tmp_path / "personas" / "mix.safetensors")
    assert_close(blend.embedding, (persona.embedding + generator.persona("foodie").embedding) / 2)
    with pytest.raises(SystemExit, match="--overwrite"):
        command("persona", "kavi", "--texts", "kya hua", *where)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../up", "--texts", "kya hua"], "cannot be a persona's name"),
        (["poet", "--texts", "kya hua"], "has its own persona"),
        (["new", "--texts", "#IPL 2024"], "after cleaning"),
        (["new", "--texts", *["kya hua"] * 1001], "at most 1000"),
        (["new", "--blend", "poet=half"], "NAME=WEIGHT"),
    ],
)
def test_bad_input_saves_nothing(command, checkpoint, tmp_path, arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        command("persona", *arguments, "--model", checkpoint, "--personas_dir", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_damaged_persona_file_is_named(tmp_path):
    (tmp_path / "asha.safetensors").write_bytes(b"not a persona")
    with pytest.raises(ValueError, match=r"asha\.safetensors is not a persona file"):
        Persona.load(tmp_path / "asha.safetensors")


@pytest.mark.parametrize(("blend", "cause"), [("poet=1e39", "up to 1,000,000"), ("student=2", "twice")])
def test_a_blend_with_a_huge_weight_or_a_repeated_name_is_refused(
    command, checkpoint, tmp_path, blend, cause
):
    with pytest.raises(SystemExit, match=cause):
        command(
            "persona", "mix", "--model", checkpoint, "--personas_dir", tmp_path, "--blend", blend, "student=1"
        )
