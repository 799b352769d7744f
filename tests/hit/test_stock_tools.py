"""HIT under transformers' own pipelines, collators and Trainer, with this project and without it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import transformers

from modeling_hit import (
    HitForConditionalGeneration,
    HitForMaskedLM,
    HitForSequenceClassification,
    HitForTokenClassification,
)
from paradox_hit.tasks.hit.text_classification import fit_tfidf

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
WITHOUT_THE_PROJECT = """
import json, sys
sys.modules.update(dict.fromkeys(["modeling_hit", "modeling_paradox", "paradox_hit", "evaluate_metrics"]))
{predict}
print(json.dumps(predict(json.loads(sys.argv[1]))))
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


def test_predictions_are_the_same_where_the_project_is_not_installed(trained, predictions, tmp_path):
    names = {task: str(folder) for task, (folder, *_) in trained.items()}
    # One of them is loaded by its Hub id, which takes another path through transformers.
    repository, commit = tmp_path / "hub/models--someone--mood", "0" * 40
    shutil.copytree(names["text-classification"], repository / "snapshots" / commit)
    Path(repository, "refs").mkdir()
    Path(repository, "refs/main").write_text(commit)
    names["text-classification"] = "someone/mood"
    caches = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_MODULES_CACHE": str(tmp_path / "modules")}
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_THE_PROJECT.format(predict=PREDICT), json.dumps(names)],
        cwd=tmp_path,
        env={**os.environ, **caches, "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    remote = json.loads(done.stdout.splitlines()[-1])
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
