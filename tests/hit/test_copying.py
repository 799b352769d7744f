import json
import random
import string

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from modeling_hit import HitForConditionalGeneration
from modeling_hit.layers import Pointer
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit import evaluate_hit


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    rng, file = random.Random(0), tmp_path_factory.mktemp("data") / "names.jsonl"
    pairs = [["".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(2)] for _ in range(400)]
    rows = [
        {"source": f"call {who} from {where}", "target": f"{where} se {who} ko bulao"} for who, where in pairs
    ]
    file.write_text("\n".join(map(json.dumps, rows)))
    return file


@pytest.fixture(scope="module")
def copier(train_toy, names):
    calm = ["dropout=0", "word_dropout=0", "init_std=0.1"]
    return train_toy("seq2seq", 80, calm, data=str(names), copy_unknown_words=True, vocab_size=50)[0]


def test_held_out_names_are_copied(copier, names):
    assert evaluate_hit(copier, names)["bleu"] > 0.95


@pytest.mark.parametrize("options", [{}, {"num_beams": 3}, {"use_cache": False}])
def test_generate_and_decode_give_the_names_as_written(copier, options):
    model = AutoModelForSeq2SeqLM.from_pretrained(copier, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(copier, trust_remote_code=True)
    sources = ["call Ravi from Agra", "call मीरा from Pune"]
    written = model.generate(**tokenizer(sources, return_tensors="pt"), **options)
    assert tokenizer.decode_with_sources(written, sources) == [
        "Agra se Ravi ko bulao",
        "Pune se मीरा ko bulao",
    ]
    assert tokenizer.decode(written[0], skip_special_tokens=True) == "[copy2] se [copy1] ko bulao"
    assert tokenizer.decode_with_sources(written[[0, 0, 1, 1]], sources)[
        1:3
    ] == tokenizer.decode_with_sources(written, sources)
    with pytest.raises(ValueError, match="Give a list"):
        tokenizer.decode_with_sources(written, sources[0])


def test_only_the_sources_own_unknown_words_can_be_written(make_model, tokenizer):
    model = make_model(HitForConditionalGeneration, use_copying=True, copy_token_ids=[5, 6])
    inputs = tokenizer(["too good", "too xx", "xx yy zz good", ""], padding=True, return_tensors="pt")
    chances = model(**inputs, decoder_input_ids=torch.full((4, 1), 2)).logits[:, 0].softmax(-1)
    assert (chances[:, 5:7] > 1e-6).tolist() == [[False, False], [True, False], [True, True], [False, False]]


def test_an_encoder_that_embeds_the_copy_tokens_reads_them_for_unknown_words(make_model, tokenizer):
    model = make_model(HitForConditionalGeneration, use_copying=True, copy_token_ids=[5, 6]).eval()
    inputs = tokenizer(["xx good yy zz"], return_tensors="pt")
    numbered = inputs.input_ids.clone()
    numbered[0, [0, 2]] = torch.tensor([5, 6])  # the third unknown word is past the copy tokens
    wanted = model.get_encoder()(**{**inputs, "input_ids": numbered}).last_hidden_state
    assert not torch.allclose(model.get_encoder()(**inputs).last_hidden_state, wanted)
    model.config.embed_copy_tokens = True
    encoded = model.get_encoder()(**inputs)
    assert torch.equal(encoded.last_hidden_state, wanted) and torch.equal(
        encoded.source_ids, inputs.input_ids
    )


def test_other_tasks_refuse_the_flag(train_toy):
    with pytest.raises(InputError, match="is for seq2seq"):
        train_toy("fill-mask", 1, copy_unknown_words=True)


def test_the_pointer_sums_a_repeated_tokens_odds_without_scatter_reduce(monkeypatch):
    """Apple's MPS has no scatter_reduce for int64 before torch 2.13."""
    for name in ("scatter_reduce", "scatter_reduce_"):
        monkeypatch.setattr(torch.Tensor, name, None)
    pointer = Pointer(4).requires_grad_(False)
    for weight in pointer.parameters():
        weight.zero_()  # every position scores 0, which adds odds of 1
    ids, mask = torch.tensor([[2, 1, 2, 2, 3]]), torch.tensor([[1, 1, 1, 1, 0]])
    logits = pointer(
        torch.zeros(1, 1, 5), torch.ones(1, 1, 4), torch.tensor([[4]]), torch.ones(1, 5, 4), ids, mask
    )
    assert logits.exp().flatten().tolist() == pytest.approx([1, 2, 4, 1, 1])
