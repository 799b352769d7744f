"""Store tiny checkpoints, a persona and an unfinished run in today's format, with what they give.

python -m tests.compatibility.store tests/compatibility/format-2

Run it once for each new format. The folders of earlier formats never change.
"""

import json
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from paradox_hit.corpora import read_authored_texts
from paradox_hit.generation import learn_persona, load_generator, train_paradox
from paradox_hit.generation.corpus import SAMPLE_CORPUS, load_training_corpus
from paradox_hit.generation.training import paradox_task
from paradox_hit.tasks.hit import HitArguments, train_hit
from paradox_hit.training import TrainingArguments, train

from .outputs import HIT_TASKS, SIZES, all_outputs, training_arguments

HIT_SIZES = f"{SIZES} character_dim=8 character_ffn_dim=8 character_layers=1"


def store_paradox(stored):
    args, training = training_arguments(stored, stored / "paradox")
    train_paradox(replace(args, steered_language="hi"), training)
    learn_persona(load_generator(training.output_dir), "aaj mausam accha hai").save(
        stored / "personas" / "asha.safetensors"
    )


def store_unfinished_run(stored):
    args, training = training_arguments(stored, stored / "unfinished-run")
    task, updates = paradox_task(args, training, load_training_corpus(args, 1)), iter(range(2))

    def collate(examples):
        next(updates)
        return task.collate(examples)

    with suppress(StopIteration):
        train(replace(task, collate=collate), training)


def store_hit(stored, texts, scratch):
    with (scratch / "rows.jsonl").open("w") as file:
        for text in texts:
            words = text.split()
            tags = ["long" if len(word) > 3 else "short" for word in words]
            row = {"text": text, "label": tags[0], "tokens": words, "tags": tags, "source": text}
            print(json.dumps({**row, "target": words[0]}), file=file)
    for task in HIT_TASKS:
        overrides = [*HIT_SIZES.split(), f"use_crf={task == 'token-classification'}"]
        args = HitArguments(task, file.name, config_overrides=overrides, vocab_size=30, tfidf_features=20)
        train_hit(args, TrainingArguments(str(stored / task), max_steps=2))


if __name__ == "__main__":
    stored = Path(sys.argv[1])
    stored.mkdir()
    corpus = read_authored_texts(SAMPLE_CORPUS).select(range(60))
    corpus.select_columns(["author", "text"]).to_csv(stored / "corpus.csv")
    store_paradox(stored)
    store_unfinished_run(stored)
    with TemporaryDirectory() as scratch:
        store_hit(stored, corpus["text"], Path(scratch))
        outputs = all_outputs(stored, Path(scratch, "run"))
    (stored / "expected.json").write_text(json.dumps(outputs) + "\n")
    for file in [*stored.glob("*/*.py"), *stored.glob("*/README.md"), *stored.glob("*/training.json")]:
        file.unlink()
    shutil.rmtree(stored / "unfinished-run" / "logs", ignore_errors=True)
