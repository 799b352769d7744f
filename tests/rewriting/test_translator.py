"""The translator's corpus, its recipe, and the released model."""

import random
from collections import Counter
from dataclasses import replace
from importlib.resources import files

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from paradox_hit.errors import InputError
from paradox_hit.generation.large_corpus import MODEL_WRITTEN, TextFilter
from paradox_hit.generation.rewriting import recipe
from paradox_hit.generation.rewriting.facts import PLACEHOLDER
from paradox_hit.generation.rewriting.frames import framed_pairs
from paradox_hit.generation.rewriting.pairs import (
    MESSAGES,
    SHORT_SENTENCES,
    join_pairs,
    make_framed_pairs,
    sentence_pairs,
    to_pair,
)
from paradox_hit.generation.rewriting.translator import Translator, masked_words
from paradox_hit.generation.rewriting.word_alignment import alignment_weights
from paradox_hit.generation.rewriting.word_swaps import WordSwaps


@pytest.fixture(scope="module")
def pairs():
    return make_framed_pairs(400, TextFilter([]), random.Random(0))


@pytest.fixture(scope="module")
def translator():
    return Translator.from_pretrained()


def placeholders(words):
    return Counter(filter(PLACEHOLDER.fullmatch, words))


def test_a_pair_masks_the_facts_that_both_sides_hold():
    pair = to_pair("I didn't pay Rs 499 to Asha at 5 pm?", "maine Asha ko 5 baje Rs 499 nahi diye.", "own")
    assert " ".join(pair.english) == "I didn't pay <x0> to <x1> at 5 pm ?"
    assert " ".join(pair.hinglish) == "maine <x1> ko 5 baje <x0> nahi diye ?"


def test_held_out_texts_and_subjects_are_not_trained_on():
    rows = [
        ("Where is my parcel?", "mera parcel kahan hai?"),
        ("Is it late?", "kya yeh late hai?"),
        ("Stop the timer.", "timer band karo."),
        ("It broke. Send another.", "yeh toot gaya. doosra bhejo."),
        ("it broke, send another", "yeh toot gaya, doosra bhejiye"),
    ]
    kept = sentence_pairs(rows, "own", TextFilter(["where is my parcel", "Kya yeh late hai"]))
    assert [" ".join(pair.english) for pair in kept] == ["It broke .", "Send another ."]


@pytest.mark.parametrize("name", [SHORT_SENTENCES, MESSAGES])
def test_the_model_written_pairs_are_whole(name):
    header, *lines = (files("paradox_hit.generation.rewriting") / name).read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines]
    assert header == "english\thinglish" and len(rows) > 1000
    assert all(len(row) == 2 and all(row) for row in rows)
    assert len({english.lower() for english, _ in rows}) == len(rows)


def test_frames_leave_no_markup():
    text = "".join(english + hinglish for english, hinglish in framed_pairs(5000, random.Random(0)))
    assert not set(text) & set("{}[]<>()|=/\n")


def test_joined_and_varied_pairs_keep_their_facts_and_negations(pairs):
    random.seed(0)
    swaps, changed = WordSwaps(pairs), 0
    for english, hinglish, _ in [*pairs, *join_pairs(pairs, 400, random.Random(0))]:
        varied = swaps.vary(english, hinglish)
        changed += varied != (english, hinglish)
        assert placeholders(varied[0]) == placeholders(varied[1]) >= placeholders(english)
        assert max(placeholders(varied[0]).values(), default=1) == 1
        assert varied[1].count("nahi") == hinglish.count("nahi")
    assert changed > len(pairs)


def test_a_swap_changes_both_sides_alike():
    random.seed(0)
    pairs = [
        to_pair(f"they {verb}ed the {noun}", f"unhone {noun} {verb} kiya", "own")
        for verb, noun in [("block", "card"), ("refund", "fee"), ("check", "bill")]
    ]
    swaps = WordSwaps(pairs)
    varied = [swaps.vary(*pairs[0][:2]) for _ in range(300)]
    assert all(left[3] == right[1] and left[1] in (right[2], right[2] + "ed") for left, right in varied)
    assert {"card", "fee", "bill"} < {left[3] for left, _ in varied}


def test_alignment_finds_each_words_translation():
    english = [text.split() for text in ("my house", "my work", "your work", "your house")]
    hindi = [text.split() for text in ("ghar mera", "kaam mera", "kaam aapka", "ghar aapka")]
    assert [weights.argmax(1).tolist() for weights in alignment_weights(english, hindi)] == [[1, 0]] * 4


def test_the_recipe_gives_a_plain_model_in_16_bits(pairs, tmp_path, monkeypatch):
    sizes = {"d_model": 16, "word_embedding_dim": 8, "encoder_layers": 1, "decoder_layers": 1}
    monkeypatch.setattr(recipe, "NETWORK", recipe.NETWORK | sizes)
    monkeypatch.setattr(recipe, "_JOINED", 20)
    monkeypatch.setattr(recipe, "english_vectors", lambda words, _: torch.randn(len(words), 4))
    first, second = (
        replace(recipe.TUNING, output_dir=str(tmp_path / name), max_steps=2, per_device_train_batch_size=8)
        for name in ("first", "second")
    )
    written = to_pair("My goat fled.", "meri bakri bhaag gayi.", MODEL_WRITTEN)
    recipe.pretrain(pairs, pairs[:2], first)
    recipe.tune(first.output_dir, [*pairs, written], pairs[:2], second)
    recipe.finish(second.output_dir, tmp_path / "release")

    tuned, released = (Translator.from_pretrained(str(tmp_path / name)) for name in ("second", "release"))
    assert "bakri" in released.tokenizer.get_vocab()
    assert released.model.lm_head.weight is released.model.get_input_embeddings().weight
    for name, weight in tuned.model.state_dict().items():
        assert torch.equal(released.model.state_dict()[name], weight.half().float())
    assert "Model-written" in (tmp_path / "release" / "README.md").read_text(encoding="utf-8")


def test_folding_the_english_vectors_in_changes_no_output(pairs):
    translator = Translator.from_pretrained()
    model = translator.model
    task = replace(recipe._task(model, translator.tokenizer, pairs, []), validate=lambda _: {})
    batch = task.collate(task.examples[:4])
    plain = model(**batch).loss
    task = recipe.with_vectors(task, torch.randn(model.config.vocab_size, 4))
    model(**batch).loss.backward()
    projection = next(weight for name, weight in model.named_parameters() if name.endswith("projection"))
    projection.data -= 0.01 * projection.grad.sign()
    trained = model(**batch).loss
    task.adjust(model)
    assert trained != plain and model(**batch).loss.item() == pytest.approx(trained.item(), rel=1e-4)
    assert not any("parametrizations" in name for name in model.state_dict())


def test_the_released_model_translates_and_copies(translator):
    texts = ["Please cancel my zorblat.", "", "I didn't send <x0> to <x1> .", "When will I get my refund?"]
    found = translator.candidates(texts, 3)
    request, negation, question = (set(masked_words(found[row][0][0])) for row in (0, 2, 3))
    assert {"mera", "meri"} & request and {"zorblat", "cancel"} < request
    assert {"maine", "nahi", "<x0>", "<x1>"} < negation and {"kab", "refund", "?"} < question
    assert list(map(len, found)) == [3, 0, 3, 3]
    assert all(own == sorted(own, key=lambda candidate: -candidate[1]) for own in found)
    assert translator.candidates(texts[:1], 1)[0][0] == (
        found[0][0][0],
        pytest.approx(found[0][0][1], abs=1e-4),
    )


def test_the_released_model_answers_transformers_own_calls():
    folder = str(files("paradox_hit_models") / "paradox-hinglish-rewrite")
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, trust_remote_code=True)
    texts = ["Where is my Zorblat?"]
    written = model.generate(**tokenizer(texts, return_tensors="pt"))
    assert tokenizer.decode_with_sources(written, texts)[0].split()[1:] == ["Zorblat", "kahan", "hai", "?"]


def test_a_model_that_cannot_copy_is_refused():
    with pytest.raises(InputError, match="no translator that copies"):
        Translator.from_pretrained("hit-hinglish-base")
