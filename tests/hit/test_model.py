import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_hit import (
    HitConfig,
    HitForConditionalGeneration,
    HitForMaskedLM,
    HitForSequenceClassification,
    HitForTokenClassification,
    HitModel,
)
from modeling_hit.hit_encoder import distinct_rows
from modeling_hit.hit_heads import Crf
from modeling_hit.layout import Windows

TEXTS = ["kya hua", "yaar too good मुझे किताब चाहिए kya naya hua dost", "ok"]
VARIANTS = [
    {},
    {"use_outer_attention": False},
    {"use_characters": False},
    {"use_crf": True},
    {"outer_form": "outer", "outer_activation": "tanh"},
    {"max_position_embeddings": 4},
    HitConfig.presets["paper"],
]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_text_has_the_same_logits_alone_and_padded(make_model, tokenizer, variant, side):
    model = make_model(HitForTokenClassification, **variant)
    batch = tokenizer([*TEXTS, ""], padding=True, padding_side=side, return_tensors="pt")
    for text, logits, mask in zip(TEXTS, model(**batch).logits, batch.attention_mask, strict=False):
        alone = model(**tokenizer(text, return_tensors="pt")).logits[0]
        torch.testing.assert_close(logits[mask.bool()], alone, atol=2e-4, rtol=1e-4)


def test_pooling_counts_no_padding(make_model, tokenizer):
    model = make_model(HitForSequenceClassification)
    together = model(**tokenizer([*TEXTS, ""], padding=True, return_tensors="pt")).logits
    alone = torch.cat([model(**tokenizer(text, return_tensors="pt")).logits for text in [*TEXTS, ""]])
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=1e-4)


def test_work_is_spent_on_distinct_words_and_not_on_padding(make_model, tokenizer):
    model, rows = make_model(HitModel), []
    for stack in (model.encoder.characters.stack, model.encoder.stack):
        stack.layers[0].ffn.register_forward_hook(lambda _, inputs, output: rows.append(len(output)))
    model(**tokenizer(["kya kya kya kya dost", "dost"], padding=True, return_tensors="pt"))
    assert rows == [len("kya" + "dost"), 6]


def test_many_words_are_encoded_as_each_alone(make_model):
    encoder = make_model(HitModel).encoder.characters
    spellings = torch.randint(2, 20, (900, 12)) * (torch.arange(12) < torch.randint(1, 13, (900, 1)))
    alone = torch.cat([encoder(word[None]) for word in spellings[::60]])
    torch.testing.assert_close(encoder(spellings)[::60], alone, atol=1e-4, rtol=1e-4)


def test_characters_alone_tell_unknown_words_apart(make_model, tokenizer):
    batch = tokenizer(["good yaaro", "good hoga"], return_tensors="pt")
    assert not torch.allclose(*make_model(HitModel)(**batch).pooler_output, atol=1e-3)
    assert torch.allclose(*make_model(HitModel, use_characters=False)(**batch).pooler_output, atol=1e-6)


def test_a_masked_words_characters_are_hidden(make_model, tokenizer):
    batch = tokenizer(["kya hua", "kya yaar"], return_tensors="pt")
    batch.input_ids[:, 1] = tokenizer.mask_token_id
    torch.testing.assert_close(*make_model(HitForMaskedLM)(**batch).logits)


@pytest.mark.parametrize("id_count", [3, 512, 10_000])
def test_distinct_rows_equal_unique(id_count):
    generator = torch.Generator().manual_seed(0)
    ids = torch.randint(2, (40, 20), generator=generator)[torch.randint(40, (300,), generator=generator)]
    ids *= id_count - 1
    torch.testing.assert_close(distinct_rows(ids, id_count), ids.unique(dim=0, return_inverse=True))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 70), min_size=1, max_size=4).filter(any), st.integers(1, 24))
def test_windows_give_every_token_back_once(lengths, size):
    windows = Windows(lengths, size, torch.device("cpu"))
    assert windows.tokens[windows.chosen].tolist() == list(range(sum(lengths)))
    assert windows.layout.length <= size


@pytest.mark.parametrize("seed", range(4))
def test_the_crf_equals_a_search_of_all_paths(seed):
    torch.manual_seed(seed)
    crf, scores = Crf(3), torch.randn(1, 6, 3)
    for weight in crf.parameters():
        torch.nn.init.normal_(weight)
    mask = torch.tensor([[False, True, True, False, True, True]])
    paths = torch.tensor(list(itertools.product(range(3), repeat=4)))
    totals = scores[mask][range(4), paths].sum(1) + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    totals = totals + crf.first[paths[:, 0]] + crf.last[paths[:, -1]]
    assert crf.best_path_scores(scores, mask)[mask].argmax(-1).tolist() == paths[totals.argmax()].tolist()
    fitting = (paths[:, [0, 1, 3]] == torch.tensor([2, 0, 1])).all(1)
    loss = crf.loss(scores, torch.tensor([[-100, 2, 0, -100, -100, 1]]), mask)
    torch.testing.assert_close(loss, (totals.logsumexp(0) - totals[fitting].logsumexp(0)) / 3)


@pytest.mark.parametrize("beams", [1, 3])
def test_generation_is_the_same_with_the_cache_without_it_and_alone(make_model, tokenizer, beams):
    model = make_model(HitForConditionalGeneration, init_std=0.5, tie_word_embeddings=False)
    batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
    options = {"num_beams": beams, "min_new_tokens": 6, "max_new_tokens": 6, "suppress_tokens": [0]}
    cached = model.generate(**batch, **options)
    assert len(cached[:, 1:].unique()) > 2
    assert cached.tolist() == model.generate(**batch, **options, use_cache=False).tolist()
    assert (
        cached[:1].tolist() == model.generate(**tokenizer(TEXTS[0], return_tensors="pt"), **options).tolist()
    )


def test_the_decoder_gets_one_token_at_each_cached_step(make_model, tokenizer):
    model, lengths = make_model(HitForConditionalGeneration), []
    model.decoder.register_forward_hook(lambda _, inputs, output: lengths.append(output.shape[1]))
    model.generate(**tokenizer("kya hua", return_tensors="pt"), min_new_tokens=4, max_new_tokens=4)
    assert lengths == [1] * 4


def test_embeddings_grow_with_the_tokenizer(make_model, tokenizer):
    model, batch = make_model(HitForMaskedLM), tokenizer("kya hua", return_tensors="pt")
    before = model(**batch).logits
    tokenizer.learn([f"வணக்கம்{number} வணக்கம்" for number in range(6)])
    with pytest.raises(ValueError, match="Use the tokenizer that was saved"):
        model(**tokenizer("வ", return_tensors="pt"))
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    model.resize_character_embeddings(tokenizer.character_vocab_size)
    torch.testing.assert_close(model(**batch).logits[..., : before.shape[-1]], before)
    assert model(**tokenizer("வணக்கம்", return_tensors="pt")).logits.shape == (1, 1, len(tokenizer))


def test_missing_inputs_are_named(make_model, tokenizer):
    batch = tokenizer("kya hua", return_tensors="pt")
    with pytest.raises(ValueError, match="character_ids"):
        make_model(HitModel)(batch.input_ids)
    with pytest.raises(ValueError, match="tfidf_ids"):
        make_model(HitForSequenceClassification, tfidf_size=5)(**batch)
    with pytest.raises(ValueError, match="character_dim"):
        make_model(HitModel, character_dim=15)
