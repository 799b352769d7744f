import json
from dataclasses import replace

import pytest
import torch

from paradox_hit.generation import load_generator
from paradox_hit.generation.persona_descriptions import PersonaCatalog


@pytest.fixture(scope="module")
def generator():
    generator = load_generator(device="cpu")
    own = generator.persona("178")
    generator.personas = {
        "asha": replace(own, habits=torch.tensor([[0.9, 0.1, 0.8]])),
        "old": replace(own, model="another"),
    }
    return generator


@pytest.fixture(scope="module")
def catalog(generator):
    return PersonaCatalog(generator)


def test_a_description_gives_the_stored_habits(catalog):
    assert catalog.described["asha"].text.startswith("mostly Hindi (90%), Devanagari")
    assert catalog.described["178"].text.startswith("mostly English (68%), Roman script")
    assert catalog.described["old"].text == "saved for another model"


def test_the_suggested_come_first_and_the_rest_by_number(catalog):
    names = list(catalog.described)
    assert names[:3] == ["unknown", "asha", "old"] and len(names) == 2168 + 3
    rest = names[len(catalog.suggested) :]
    assert rest == sorted(rest, key=int)


@pytest.mark.parametrize(
    ("query", "names"),
    [("178", ["178"]), (" Persona 178 ", ["178"]), ("ASHA", ["asha"]), ("90 devanagari", []), ("?", [])],
)
def test_a_name_finds_its_persona_alone(catalog, query, names):
    assert [one.name for one in catalog.search(query)] == names


def test_a_persona_writes_more_about_its_subject_than_others_do(generator, catalog):
    def share_about_films(query):
        torch.manual_seed(0)
        requests = [{"persona": one.name} for one in catalog.search(query)[:20]]
        texts = sum(generator(requests, batch_size=20, num_return_sequences=4, best_of=1), [])  # noqa: RUF017
        return sum("film" in text["generated_text"] for text in texts) / len(texts)

    assert share_about_films("roman film") > 2 * share_about_films("roman politics")


def test_the_command_lists_and_searches_another_models_personas(command, tmp_path):
    flags = ["--model", "tests/compatibility/format-1/paradox", "--personas_dir"]
    flags.append("tests/compatibility/format-1/personas")
    rows = [json.loads(line) for line in command("persona", *flags, "--list", "--json").splitlines()]
    assert [row["name"] for row in rows[:2]] == ["unknown", "asha"] and len(rows) > 2
    assert command("persona", *flags, "--list", "asha") == f"asha\t{rows[1]['text']}\n"
    with pytest.raises(SystemExit, match="No persona fits 'zebra'"):
        command("persona", *flags, "--list", "zebra")
    with pytest.raises(SystemExit, match="a name"):
        command("persona", "--texts", "kya hua")
