"""HIT under transformers' own pipelines, collators and Trainer, with this project and without it."""

import json
import os
import shutil
import warnings
from pathlib import Path

import peft
import pytest
import torch
import transformers
from packaging.version import Version
from sklearn.metrics import f1_score

from modeling_hit import (
    HitForConditionalGeneration,
    HitForMaskedLM,
    HitForSequenceClassification,
    HitForTokenClassification,
    HitModel,
)
from modeling_hit.released import released_checkpoint
from paradox_hit.corpora import load_task_data
from paradox_hit.tasks.hit.classification import fit_tfidf

PREDICT = """
import transformers

def predict(folders):
    def pipe(task, folder):
        return transformers.pipeline(task, folders[folder], trust_remote_code=True)

    tokenizer = transformers.AutoTokenizer.from_pretrained(folders["seq2seq"], trust_remote_code=True)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folders["seq2seq"], trust_remote_code=True)
    written = model.generate(**tokenizer(["two five", "six one four"], padding=True, return_tensors="pt"))
    moods = pipe("text-classification", "text-classification")(["one mast", "two bakwas six"], batch_size=2)
    places = pipe("token-classification", "token-classification")("two Nayi Dilli six")
    [guess] = pipe("fill-mask", "fill-mask")("one ek five [MASK]", top_k=1)
    [vectors] = pipe("feature-extraction", "fill-mask")("one naya")
    return {
        "words": [
            [mood["label"] for mood in moods],
            [[place["entity"], place["start"]] for place in places],
            guess["sequence"],
            tokenizer.batch_decode(written, skip_special_tokens=True),
        ],
        "numbers": [float(entry["score"]) for entry in [*moods, *places, guess]] + vectors[1],
    }
"""


@pytest.fixture(scope="module")
def predictions(trained):
    namespace = {}
    exec(PREDICT, namespace)
    return namespace["predict"]({task: str(folder) for task, (folder, *_) in trained.items()})


def test_the_stock_pipelines_give_the_learnt_answers(predictions):
    assert predictions["words"] == [
        ["good", "bad"],
        [["B-PLACE", 4], ["I-PLACE", 9]],
        "one ek five paanch",
        ["do paanch", "chhe ek char"],
    ]


def test_predictions_are_the_same_where_the_project_is_not_installed(
    trained, predictions, without_the_project, tmp_path
):
    names = {task: str(folder) for task, (folder, *_) in trained.items()}
    # One of them is loaded by its Hub id, which takes another path through transformers.
    repository, commit = tmp_path / "hub/models--someone--mood", "0" * 40
    shutil.copytree(names["text-classification"], repository / "snapshots" / commit)
    Path(repository, "refs").mkdir()
    Path(repository, "refs/main").write_text(commit)
    names["text-classification"] = "someone/mood"
    code = f"{PREDICT}\nimport json\nprint(json.dumps(predict(json.loads(sys.argv[1]))))"
    remote = json.loads(without_the_project(code, json.dumps(names))[-1])
    assert remote["words"] == predictions["words"]
    assert remote["numbers"] == pytest.approx(predictions["numbers"], abs=1e-4)


@pytest.mark.parametrize(
    ("model_class", "collator", "labels"),
    [
        (HitForSequenceClassification, "DataCollatorWithPadding", lambda ids: len(ids) % 2),
        (HitForTokenClassification, "DataCollatorForTokenClassification", lambda ids: [id % 2 for id in ids]),
        (HitForConditionalGeneration, "DataCollatorForSeq2Seq", lambda ids: ids[::-1]),
        (HitForMaskedLM, "DataCollatorForLanguageModeling", None),
    ],
)
def test_trainer_lowers_the_loss_with_the_stock_collator(
    make_model, tokenizer, tmp_path, model_class, collator, labels
):
    texts = ["kya hua", "yaar too good", "मुझे किताब चाहिए kya", "good"] * 8
    if model_class is HitForSequenceClassification:
        tokenizer.tfidf = fit_tfidf([text.split() for text in texts], 100)
    rows = [dict(tokenizer(text)) for text in texts]
    rows = [{**row, "labels": labels(row["input_ids"])} for row in rows] if labels else rows
    trainer = transformers.Trainer(
        make_model(model_class, tfidf_size=tokenizer.tfidf_size),
        transformers.TrainingArguments(
            tmp_path, max_steps=15, learning_rate=0.01, per_device_train_batch_size=32, use_cpu=True
        ),
        getattr(transformers, collator)(tokenizer),
        train_dataset=rows,
        eval_dataset=rows,
        processing_class=tokenizer,
    )
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < 0.8 * before


@pytest.mark.skipif(not os.environ.get("PARADOX_HIT_DATA"), reason="needs the public data sets")
def test_the_manuals_recipe_for_trainer_learns_sentiment(tmp_path):
    path = released_checkpoint("hit-hinglish-base")
    tokenizer = transformers.AutoTokenizer.from_pretrained(path)
    data = load_task_data("sentiment-hindi", "text-classification").class_encode_column("label")
    train, validation = (
        data[name].map(lambda row: tokenizer(row["text"])) for name in ("train", "validation")
    )
    transformers.set_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(path, num_labels=3)
    arguments = transformers.TrainingArguments(tmp_path, learning_rate=1e-3, per_device_train_batch_size=32)
    trainer = transformers.Trainer(model, arguments, train_dataset=train, processing_class=tokenizer)
    trainer.train()
    predicted = trainer.predict(validation).predictions.argmax(-1)
    assert f1_score(validation["label"][:], predicted, average="macro") > 0.58


@pytest.fixture(scope="module")
def language_pipeline():
    return transformers.pipeline(
        "token-classification", released_checkpoint("hit-hinglish-lid"), trust_remote_code=True
    )


@pytest.mark.parametrize("strategy", ["first", "max", "average"])
@pytest.mark.parametrize(
    "text", ["chalo yaar, movie dekhte hain!", "ok\nkya😂good", "please \u095bरा wait कि\u200dताब,𝐠𝐨𝐨𝐝"]
)
def test_every_aggregation_strategy_gives_the_simple_groups(language_pipeline, text, strategy):
    simple = language_pipeline(text, aggregation_strategy="simple")
    with warnings.catch_warnings(action="error"):
        assert language_pipeline(text, aggregation_strategy=strategy) == simple
    assert len(simple) > 3


def test_the_pipeline_scores_every_spelling_as_the_tagger_does(language_pipeline, tagger):
    texts = ["please \u095bरा wait", "कि\u200dताब at x.com/a", "k\u0336y\u0336a\u0336"]
    for text, entities in zip(texts, language_pipeline(texts, batch_size=3), strict=True):
        assert [entity["score"] for entity in entities] == pytest.approx(
            [word.score for word in tagger(text)], abs=1e-5
        )


@pytest.mark.parametrize(
    ("task_type", "model_class", "labels"),
    [
        ("SEQ_CLS", HitForSequenceClassification, [0, 1]),
        ("TOKEN_CLS", HitForTokenClassification, [[0, 1], [1, 0]]),
    ],
)
def test_peft_trains_saves_and_reloads_a_new_head(
    make_model, tokenizer, tmp_path, task_type, model_class, labels
):
    make_model(HitForMaskedLM).save_pretrained(tmp_path / "base")
    inputs = tokenizer(["kya hua", "too good"], return_tensors="pt")
    model = peft.get_peft_model(
        model_class.from_pretrained(tmp_path / "base"), peft.LoraConfig(task_type=task_type)
    )
    trained = [name for name, weight in model.named_parameters() if weight.requires_grad]
    assert any("qkv_proj.lora" in name for name in trained) and any("classifier" in name for name in trained)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(20):
        optimizer.zero_grad()
        model(**inputs, labels=torch.tensor(labels)).loss.backward()
        optimizer.step()
    logits = model.eval()(**inputs).logits
    assert logits.argmax(-1).tolist() == labels

    model.save_pretrained(tmp_path / "adapter")
    reloaded = peft.PeftModel.from_pretrained(
        model_class.from_pretrained(tmp_path / "base"), tmp_path / "adapter"
    )
    torch.testing.assert_close(reloaded(**inputs).logits, logits)
    if Version(transformers.__version__) >= Version("5.27"):  # 5.10 loses the head of any model this way
        torch.testing.assert_close(model_class.from_pretrained(tmp_path / "adapter")(**inputs).logits, logits)
    reloaded.merge_and_unload().save_pretrained(tmp_path / "merged")
    torch.testing.assert_close(
        model_class.from_pretrained(tmp_path / "merged")(**inputs).logits, logits, atol=1e-4, rtol=0
    )


def test_the_last_layer_keeps_its_stored_name_and_stays_with_its_task(make_model, tmp_path):
    tagger = make_model(HitForTokenClassification, num_labels=5)
    assert "word_classifier.weight" in tagger.state_dict() and "classifier.weight" not in tagger.state_dict()
    tagger.word_classifier = replaced = torch.nn.Linear(32, 5)
    assert tagger.classifier is replaced
    tagger.save_pretrained(tmp_path)
    assert (
        HitForSequenceClassification.from_pretrained(tmp_path, num_labels=2).text_classifier.out_features == 2
    )


@pytest.mark.parametrize("window", [64, 4])
@pytest.mark.parametrize("activation", ["softmax", "tanh"])
@pytest.mark.parametrize(
    "model_class", [HitModel, HitForSequenceClassification, HitForTokenClassification, HitForMaskedLM]
)
def test_attentions_sum_to_one_over_real_words_alone_and_in_a_batch(
    make_model, tokenizer, model_class, activation, window
):
    model = make_model(
        model_class, encoder_layers=2, outer_activation=activation, max_position_embeddings=window
    )
    texts = ["kya hua yaar too good kya hua", "too good yaar", ""]
    inputs = tokenizer(texts, padding=True, padding_side="left", return_tensors="pt")
    assert model(**inputs).attentions is None
    attentions, real = model(**inputs, output_attentions=True).attentions, inputs.attention_mask.float()
    assert [weights.shape for weights in attentions] == [(3, 4, 7, 7)] * 2
    torch.testing.assert_close((attentions[1] * real[:, None, None]).sum(-1), real[:, None].expand(3, 4, 7))
    alone = model(**tokenizer(texts[1], return_tensors="pt"), output_attentions=True).attentions
    torch.testing.assert_close(attentions[1][1, :, 4:, 4:], alone[1][0])
    assert (attentions[1][0, :, 0, 6] == 0).all() == (window == 4)


def test_generate_returns_the_attentions_of_a_whole_pass(make_model, tokenizer):
    model, inputs = make_model(HitForConditionalGeneration), tokenizer("kya hua yaar", return_tensors="pt")
    written = model.generate(
        **inputs, min_length=5, max_length=5, output_attentions=True, return_dict_in_generate=True
    )
    whole = model(**inputs, decoder_input_ids=written.sequences[:, :-1], output_attentions=True)
    assert whole.decoder_attentions[0].triu(1).sum() == 0
    torch.testing.assert_close(written.encoder_attentions, whole.encoder_attentions)
    torch.testing.assert_close(written.decoder_attentions[-1][0], whole.decoder_attentions[0][:, :, -1:])
    torch.testing.assert_close(written.cross_attentions[-1][0], whole.cross_attentions[0][:, :, -1:])


@pytest.mark.parametrize("max_length", [3, 4, 10])
def test_beam_search_gives_the_same_alone_and_in_a_batch(trained, max_length):
    _, model, tokenizer = trained["seq2seq"]

    def translate(*texts):
        inputs = tokenizer(list(texts), padding=True, return_tensors="pt")
        return tokenizer.decode_with_sources(
            model.generate(**inputs, num_beams=3, max_length=max_length), texts
        )

    texts = ["two five", "six one four three", "one", "four two six"]
    assert translate(*texts) == [translate(text)[0] for text in texts]
