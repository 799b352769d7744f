import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

STRANGER = """
import json, sys
from transformers import AutoModel, pipeline

AutoModel.from_pretrained(sys.argv[1], trust_remote_code=True).save_pretrained(sys.argv[3])
for path in sys.argv[1:]:
    write = pipeline("persona-generation", path, tokenizer=sys.argv[1], trust_remote_code=True, device="cpu")
    print(json.dumps(write("kal", persona="student", history="exam hai", do_sample=False)))
"""
FIRST_USE = """
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

path = "model_cards/paradox-hinglish"
tok = AutoTokenizer.from_pretrained(path, trust_remote_code=True)
model = AutoModelForSeq2SeqLM.from_pretrained(path, trust_remote_code=True)
history = tok(["kal ka match ekdum zabardast tha"], return_tensors="pt", padding=True)
persona_ids = torch.tensor([model.config.persona2id["178"]])
assert model.generate(**history, persona_ids=persona_ids, do_sample=True).shape[1] > 1
for text in ("aaj bhi hum hi jeetenge", "hi jeetenge hum aaj bhi"[::-1]):
    labels = tok(text_target=[text], return_tensors="pt").input_ids
    print(model(**history, persona_ids=persona_ids, labels=labels).loss.item() * labels.numel())
"""


def python(script, *arguments, home, folder):
    environment = {**os.environ, "HF_HOME": str(home), "HF_MODULES_CACHE": str(home / "modules")}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_checkpoint_works_without_the_project_by_folder_by_id_and_saved_again(
    checkpoint, generator, tmp_path, without_the_project
):
    repository, commit = tmp_path / "hub" / "models--someone--paradox", "a" * 40
    shutil.copytree(checkpoint, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    lines = without_the_project(STRANGER, checkpoint, "someone/paradox", tmp_path / "again")
    expected = generator("kal", persona="student", history="exam hai", do_sample=False)
    assert [json.loads(line) for line in lines] == [expected] * 3


def test_the_released_model_loads_with_no_import_of_ours(tmp_path):
    hinglish, nonsense = map(float, python(FIRST_USE, home=tmp_path, folder=Path(__file__).parents[2]))
    assert hinglish < nonsense / 2


def test_a_checkpoint_has_a_card_and_no_pickle(checkpoint):
    assert {file.suffix for file in Path(checkpoint).iterdir()} == {".json", ".md", ".py", ".safetensors"}
    card = ModelCard.load(Path(checkpoint, "README.md"))
    assert card.data.library_name == "transformers"
    assert "model-written sample corpus" in card.text
    assert "--max_steps 120" in card.text


def test_cut_off_weights_get_a_message(checkpoint, command, tmp_path):
    weights = Path(shutil.copytree(checkpoint, tmp_path / "cut"), "model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(SystemExit, match="damaged or cut off"):
        command("generate", "--model", weights.parent)
