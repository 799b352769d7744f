import json
import random
from dataclasses import replace

import pytest
import torch

from modeling_hit import HitConfig, HitTokenizer, WordTagger
from paradox_hit.tasks.hit import HitArguments, train_hit
from paradox_hit.tasks.hit.hit_arguments import TASKS
from paradox_hit.training import TrainingArguments

TINY = {
    "d_model": 32,
    "encoder_layers": 1,
    "encoder_ffn_dim": 32,
    "decoder_layers": 1,
    "decoder_ffn_dim": 32,
    "character_dim": 16,
    "character_layers": 1,
    "character_attention_heads": 2,
    "character_ffn_dim": 16,
}
NUMBERS = {"one": "ek", "two": "do", "three": "teen", "four": "char", "five": "paanch", "six": "chhe"}


@pytest.fixture(scope="session")
def tagger():
    return WordTagger.from_pretrained()


@pytest.fixture
def tokenizer():
    return HitTokenizer.from_texts(["kya hua yaar too good", "मुझे ज़रा किताब चाहिए"] * 5, min_count=1)


@pytest.fixture
def make_model(tokenizer):
    """Weights are large, so that a wrong mask or position shows in the outputs."""

    def make(model_class, **settings):
        torch.manual_seed(0)
        sizes = {"vocab_size": len(tokenizer), "character_vocab_size": tokenizer.character_vocab_size}
        return model_class(HitConfig(**{**TINY, **sizes, "init_std": 0.2, **settings})).eval()

    return make


@pytest.fixture
def uncalibrated(monkeypatch):
    """Training leaves the scale of a classifier's last layers alone, so that weights can be compared."""
    monkeypatch.setattr("paradox_hit.tasks.hit.calibration.fit_temperature", lambda *_: 1.0)


def _row(task, rng):
    english = rng.sample(list(NUMBERS), rng.randint(2, 4))
    if task == "seq2seq":
        return {"source": " ".join(english), "target": " ".join(map(NUMBERS.get, english))}
    if task == "fill-mask":  # each word is given away by its neighbour
        return {"text": " ".join(f"{word} {NUMBERS[word]}" for word in english)}
    place = rng.randrange(len(english))
    if task in ("text-classification", "zero-shot-classification"):
        word, label = rng.choice([("mast", "good"), ("bakwas", "bad")])
        return {"text": " ".join([*english[:place], word, *english[place:]]), "label": label}
    tags = ["O"] * len(english)
    return {
        "tokens": [*english[:place], "Nayi", "Dilli", *english[place:]],
        "tags": [*tags[:place], "B-PLACE", "I-PLACE", *tags[place:]],
    }


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    """A file for each task, with a rule that a tiny model can learn."""
    files = {}
    for task in TASKS:
        rng = random.Random(0)
        files[task] = tmp_path_factory.mktemp("data") / "rows.jsonl"
        files[task].write_text("".join(json.dumps(_row(task, rng)) + "\n" for _ in range(400)))
    return files


@pytest.fixture(scope="session")
def train_toy(toy_data, tmp_path_factory):
    def train(task, steps, overrides=(), **settings):
        """Returns the checkpoint's folder, the model and its tokenizer."""
        sizes = [] if "model_name_or_path" in settings else [f"{name}={size}" for name, size in TINY.items()]
        args = HitArguments(task, str(toy_data[task]), config_overrides=[*sizes, *overrides])
        folder = tmp_path_factory.mktemp("model")
        training = TrainingArguments(str(folder), max_steps=steps, eval_steps=steps, learning_rate=0.008)
        return folder, *train_hit(replace(args, **settings), training)[:2]

    return train


@pytest.fixture(scope="session")
def trained(train_toy):
    calm = ["dropout=0", "word_dropout=0", "init_std=0.1"]
    return {
        "text-classification": train_toy("text-classification", 25),
        "token-classification": train_toy("token-classification", 30, ["use_crf=true"]),
        "fill-mask": train_toy("fill-mask", 150, calm),
        "seq2seq": train_toy("seq2seq", 200, calm),
        "zero-shot-classification": train_toy("zero-shot-classification", 60, calm),
    }
