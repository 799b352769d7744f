"""Each fast path against its formula, the scores against counts by hand, and the recipe on toy data."""

import math
import random
from collections import Counter
from itertools import groupby, pairwise, product

import pytest
import torch
from safetensors.torch import load_file

from modeling_hit import Transliterator
from modeling_hit.character_transducer import (
    DEVANAGARI_LETTERS,
    ROMAN_HINDI,
    CharacterTransducer,
    input_ids,
    search,
)
from modeling_hit.word_model import BOUNDARY, LetterModel, WordModel, normalized, variant_key
from paradox_hit.corpora.named.transliteration_sets import AnnotatedWord, WordPair
from paradox_hit.languages.scripts import shipped_transliterator
from paradox_hit.tasks.transliterator import accuracy, characters, recipe, words
from paradox_hit.training import TrainingArguments


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_search_sums_every_alignment(seed):
    rng = random.Random(seed)
    lattice = [
        list(
            normalized(
                {letter: rng.random() for letter in rng.sample(["", "a", "b"], rng.randint(1, 3))}
            ).items()
        )
        for _ in range(7)
    ]
    exact = Counter()
    for path in product(*lattice):
        spelling = "".join(letter for letter, _ in groupby(letter for letter, _ in path))
        exact[spelling] += math.prod(probability for _, probability in path)
    exact.pop("", None)
    assert search(lattice, beams=10_000) == pytest.approx(dict(exact))
    word = max(exact, key=len)
    prefixes = {word[:end] for end in range(len(word) + 1)}
    assert search(lattice, 10_000, prefixes) == pytest.approx(
        {one: exact[one] for one in prefixes & exact.keys()}
    )


def test_padding_changes_no_logit():
    torch.manual_seed(0)
    network = CharacterTransducer(16, 16, [1, 3])
    alone = network(input_ids(["kam"], [ROMAN_HINDI]))[0]
    together = network(input_ids(["kam", "ghumakkad"], [ROMAN_HINDI] * 2))[0]
    torch.testing.assert_close(together[: len(alone)], alone)


def test_forward_backward_sums_every_sentence():
    rng, vocabulary = random.Random(0), ["क", "ख", "ग", BOUNDARY]
    ratios = {first: {second: rng.uniform(0.1, 5) for second in vocabulary} for first in vocabulary}
    options = [normalized({word: rng.random() for word in vocabulary[:size]}) for size in (2, 3, 1, 1, 3)]
    exact = [Counter() for _ in options]
    for sentence in product(*options):
        weight = math.prod(own[word] for own, word in zip(options, sentence, strict=True))
        weight *= math.prod(
            ratios[first][second] ** 0.7 for first, second in pairwise([BOUNDARY, *sentence, BOUNDARY])
        )
        for counts, word in zip(exact, sentence, strict=True):
            counts[word] += weight
    model = WordModel(bigrams=ratios, backoffs=dict.fromkeys(vocabulary, 0.0))
    assert model.in_context(options) == [pytest.approx(normalized(counts)) for counts in exact]


def test_the_letter_model_prefers_what_looks_like_its_words():
    model = LetterModel(["करना", "मरना", "भरना", "करता"])
    assert model.log_probability("भरता") > model.log_probability("ातरभ")
    assert sum(math.exp(model.log_probability(letter)) for letter in DEVANAGARI_LETTERS) < 1


def test_a_word_model_survives_its_tensors():
    model = WordModel({"कम": 0.25, "काम": 0.5}, {"कम": 0.5}, {"kam": {"कम": 4.0, "काम": 1.0}, "x": {}})
    restored = WordModel.from_tensors(model.to_tensors())
    assert restored.frequencies == pytest.approx(model.frequencies)
    assert restored.backoffs == pytest.approx(model.backoffs)
    assert restored.hindi == {"kam": pytest.approx(model.hindi["kam"]), "x": {}}


def test_accepted_spellings_share_a_key_and_other_words_do_not():
    for first, second in [("हिन्दी", "हिंदी"), ("गये", "गए"), ("हूँ", "हूं"), ("ज़्यादा", "ज्यादा")]:
        assert variant_key(first) == variant_key(second)
    for first, second in [("राज़", "राज"), ("ये", "ए"), ("है", "हैं"), ("अन्य", "अंय")]:
        assert variant_key(first) != variant_key(second)


def test_merges_are_counted_over_pairs_typed_differently():
    typed = {"nhi": "नहीं", "nahi": "नहीं", "ni": "नहीं", "nai": "नई"}
    tweet = [AnnotatedWord(word, "hi", typed[word]) for word in ("nhi", "nhi", "nahi", "ni", "nai")]
    scores = accuracy.merge_scores(lambda texts: [["nahi", "nahi", "nahi", "ni", "nahi"]], [tweet])
    assert scores == pytest.approx(
        {
            "variants_merged_occurrences": 2 / 5,
            "merges_right_occurrences": 2 / 5,
            "variants_merged_spellings": 1 / 3,
            "merges_right_spellings": 1 / 3,
        }
    )


def test_context_teaches_what_an_unlabelled_spelling_means():
    """The letters of "kam" suggest कम. In this chat it always stands where the Devanagari text has काम."""
    written = [(text.split(), 1.0) for text in ["अपना काम करो", "थोड़ा कम बोलो"] * 20]

    def share_of_work(chat):
        tagged = [[(word, "hi") for word in chat.split()]] * 30
        data = words.WordData(written, tagged, [], [], {}, {"school": 1e-3})
        return normalized(
            words.fit_word_model(shipped_transliterator().speller.transducer, data).hindi["kam"]
        ).get("काम", 0)

    assert share_of_work("apna kam karo") > 0.5 > share_of_work("thoda kam bolo")


def test_no_held_out_word_is_a_training_pair(monkeypatch):
    lexicon = {
        "train": [WordPair("ghar", "घर")],
        "validation": [WordPair("jo", "जो")],
        "test": [WordPair("raaz", "रा\u095b")],
    }
    others = [WordPair("joh", "जो"), WordPair("raz", "राज\u093c"), WordPair("Kam", "कम")]
    monkeypatch.setattr(characters.sets, "dakshina_words", lexicon.get)
    for name in ("aksharantar_words", "fire_words"):
        monkeypatch.setattr(characters.sets, name, lambda: others)
    monkeypatch.setattr(characters.sets, "ud_tweets", lambda split: [[AnnotatedWord("jo", "hi", "जो")]])
    pairs = characters.load_word_pairs()
    assert (pairs.aksharantar, pairs.fire, pairs.tweets) == (
        [WordPair("kam", "कम")],
        [WordPair("kam", "कम")],
        [],
    )


def test_the_recipe_writes_a_model_in_16_bits_that_has_learned(tmp_path, monkeypatch):
    pairs = [WordPair("ghar", "घर"), WordPair("chalo", "चलो")]
    tweet = [AnnotatedWord(roman, "hi", word) for roman, word, _ in pairs]
    monkeypatch.setattr(recipe, "word_frequencies", {"en": {"home": 1e-3}, "hi": {"घर": 1e-3}}.get)
    monkeypatch.setattr(recipe, "load_word_pairs", lambda: characters.WordPairs(pairs, [], [], [], pairs))
    monkeypatch.setattr(
        recipe, "load_texts", lambda: ([(["घर", "चलो"], 1.0)], [[("ghar", "hi"), ("home", "en")]])
    )
    monkeypatch.setattr(recipe.sets, "ud_tweets", lambda split: [tweet])
    monkeypatch.setattr(recipe.sets, "dakshina_words", lambda split: pairs)
    settings = TrainingArguments(
        str(tmp_path), max_steps=40, eval_steps=40, optim="adamw", learning_rate=2e-3
    )
    assert recipe.train_transliterator(settings)["to_devanagari_accuracy"] == 1
    assert Transliterator.from_pretrained(tmp_path).to_roman("चलो घर").text == "chalo ghar"
    weights = load_file(tmp_path / "model.safetensors").values()
    assert {weight.dtype for weight in weights if weight.is_floating_point()} == {torch.float16}
    assert "Roark et al. 2020" in (tmp_path / "README.md").read_text("utf-8")
