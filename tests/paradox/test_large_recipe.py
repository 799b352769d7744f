from dataclasses import replace
from random import Random

import pytest
import torch
from datasets import Dataset
from safetensors.torch import load_file
from torch.testing import assert_close

from paradox_hit.corpora import Cleaner
from paradox_hit.generation import SAMPLE_CORPUS, large_recipe, load_corpus, load_generator, load_hashes
from paradox_hit.generation.examples import Example
from paradox_hit.generation.large_corpus import (
    REGISTERS,
    Text,
    TextFilter,
    lend_to_authors,
    load_model_written,
)
from paradox_hit.generation.loading import text_hash
from paradox_hit.generation.persona_vectors import PersonaVectors

HELD_OUT = "Kal shaam ko 5 baje hum sab log milkar #IPL match dekhne jayenge"


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("yaar shaam ko baje hum sab log milkar match khelenge", False),  # eight words, once it is masked
        ("yaar shaam ko baje hum sab log milkar khelenge", True),  # seven
        ("kya hua?!", False),
        ("tu idiot hai", False),
        ("...", False),
    ],
)
def test_the_filter_drops_abuse_and_whatever_overlaps_a_held_out_text(text, passes):
    assert TextFilter([HELD_OUT, "Kya hua"]).passes(text) == passes


def test_the_filter_lets_a_text_pass_once():
    text_filter = TextFilter([])
    assert [text_filter.passes(text) for text in ("chalo yaar", "Chalo, yaar!")] == [True, False]


def test_a_lent_text_gets_the_likest_tweet_s_author_and_their_spelling():
    tweets = Dataset.from_dict(
        {"author": ["fan", "voter"], "text": ["movie nhi dekhi h", "election nahin hue"]}
    )
    texts = [Text(text, "chat", "test") for text in ("yeh movie acchi nahi hai", "election ab nahi honge")]
    assert [(text.author, text.text, text.history) for text in lend_to_authors(texts, tweets, Random(0))] == [
        ("fan", "yeh movie acchi nhi h", ("movie nhi dekhi h",)),
        ("voter", "election ab nahin honge", ("election nahin hue",)),
    ]


@torch.no_grad()
def test_a_persona_favours_its_own_tokens_and_forgets_the_text_that_is_left_out(make_model):
    model = make_model(d_model=64, init_std=0.02, use_alignment=False)  # wide enough to tell 40 tokens apart
    targets = [(1, [5, 5, 6, 2]), (1, [5, 7, 5, 2]), (2, [9, 9, 8, 2]), (3, [11, 12, 2])]
    examples = [Example(persona, [2], target) for persona, target in targets]
    vectors = PersonaVectors(model, examples, num_personas=4)
    biases = vectors.table() @ vectors.to_output.T @ model.get_input_embeddings().weight.T
    assert biases[1:3].argmax(1).tolist() == [5, 9]
    assert not vectors.leaving_out(examples[2]).any()  # its author's only text
    assert_close(vectors.leaving_out(Example(2, [2], [30, 2])), vectors.table()[2])


def test_the_stages_give_a_model_in_16_bits_that_writes_each_register(tmp_path):
    authors = load_corpus(SAMPLE_CORPUS, Cleaner(), None, history_size=1)
    personas = list(dict.fromkeys(authors["train"]["author"][:]))
    written = Random(0).sample(load_model_written(TextFilter([])), 60)
    public = [text._replace(source="public") for text in written[:30]]
    first, second = str(tmp_path / "first"), str(tmp_path / "second")
    short = {"max_steps": 1, "per_device_train_batch_size": 2, "mixed_precision": None}
    large_recipe.pretrain(authors, public, replace(large_recipe.PRETRAINING, output_dir=first, **short))
    training = replace(large_recipe.PERSONALIZING, output_dir=second, **short)
    large_recipe.personalize(first, authors, personas, public, written[30:], training)
    large_recipe.finish(second, authors["train"], written, tmp_path / "release")

    weights = load_file(tmp_path / "release" / "model.safetensors")
    assert {weight.dtype for weight in weights.values()} == {torch.float16}
    generator = load_generator(str(tmp_path / "release"), device="cpu")
    assert generator.model.dtype == torch.float32
    assert list(generator.model.config.persona2id) == personas
    assert text_hash(written[-1].text) in load_hashes(str(tmp_path / "release"))
    requests = [{"register": register, "persona": personas[0]} for register in REGISTERS]
    assert len(generator(requests, max_new_tokens=2, max_length=None)) == len(REGISTERS)
