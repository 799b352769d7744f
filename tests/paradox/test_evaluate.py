import json
import math

import pytest
import torch

from paradox_hit.generation.corpus import SAMPLE_CORPUS


@pytest.fixture
def prompts(command):
    return [
        json.loads(line) for line in command("evaluate", "--prompts", "--data", SAMPLE_CORPUS).splitlines()
    ]


def test_bits_per_character_are_those_of_the_public_interface(
    command, checkpoint, generator, prompts, tmp_path
):
    page = tmp_path / "report.html"
    report = json.loads(
        command("evaluate", "--model", checkpoint, "--data", SAMPLE_CORPUS, "--json", "--html", page)
    )
    tokenizer, model, bits = generator.tokenizer, generator.model, 0.0
    for prompt in prompts:
        labels = tokenizer(text_target=[prompt["reference"]], return_tensors="pt").input_ids
        persona_ids = torch.tensor([model.config.persona2id[prompt["author"]]])
        history = tokenizer(prompt["history"], return_tensors="pt")
        bits += (
            model(**history, persona_ids=persona_ids, labels=labels).loss.item()
            * labels.numel()
            / math.log(2)
        )
    characters = sum(len(prompt["reference"]) + 1 for prompt in prompts)
    assert report["bits_per_character"] == pytest.approx(bits / characters, rel=1e-4)
    assert set(report["conditions"]) == {"unseeded", "seeded"}
    assert "<html" in page.read_text(encoding="utf-8")


def test_outputs_in_the_split_s_order_score_as_with_their_own_references(command, prompts, tmp_path):
    bare, full = tmp_path / "a" / "out.txt", tmp_path / "b" / "out.jsonl"
    bare.parent.mkdir(), full.parent.mkdir()
    bare.write_text("".join(f"{prompt['history'][-1]}\n" for prompt in prompts), encoding="utf-8")
    full.write_text(
        "".join(json.dumps({**prompt, "prediction": prompt["history"][-1]}) + "\n" for prompt in prompts)
    )
    first, second = (
        json.loads(command("evaluate", "--outputs", file, "--data", SAMPLE_CORPUS, "--json"))
        for file in (bare, full)
    )
    assert first["conditions"] == second["conditions"]


def test_too_few_outputs_are_an_error_with_both_counts(command, prompts, tmp_path):
    (tmp_path / "out.txt").write_text("kya hua\nkuch nahi\n")
    with pytest.raises(SystemExit, match=f"2 unseeded outputs but {len(prompts)} references"):
        command("evaluate", "--outputs", tmp_path / "out.txt", "--data", SAMPLE_CORPUS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate"], "Give --data"),
        (["generate", "--model", "no-such-model"], "no finished model"),
        (["generate", "--model", "hit-hinglish-lid"], "needs a paradox model"),
    ],
)
def test_a_command_names_what_is_missing(command, arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        command(*arguments)
