"""Tiny runs on data that release 0.1 read in another way than today's code does.

That release stored them, by running this file: `python old_rules.py FOLDER`. Each stops after two of its six
updates, and `expected.json` has the scores with which that release ended it.
"""

import json
import random
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from paradox_hit.tasks.generation import parse_arguments, train_paradox
from paradox_hit.tasks.hit import HitArguments, train_hit
from paradox_hit.training import TrainingArguments
from paradox_hit.training.checkpoints import RunFolder

DATA = {
    "generation": "posts.csv",  # a date beside the time, and cells that start with an apostrophe
    "text-classification": "labelled",  # a split named eval
    "token-classification": "words.csv",  # a word on each row
    "fill-mask": "texts",  # a chat, and CoNLL saved as .txt
}
WORDS = (
    "kal match mast tha movie dekho yaar very good 𝐤𝐲𝐚 𝐛𝐚𝐚𝐭 ｈａｉ Ⓐⓐⓙ pic.twitter.com/aB3 youtu.be/xyz "
    "asha@example.com amazon.in"
)
SIZES = "d_model=8 encoder_ffn_dim=8 decoder_ffn_dim=8 encoder_layers=1 decoder_layers=1 init_std=0.3"
HIT_SIZES = f"{SIZES} character_dim=8 character_ffn_dim=8 character_layers=1"


def train_to_the_end(task, stored, folder):
    """The last training loss, and the validation scores."""
    data, steps = str(stored / "data" / DATA[task]), {"max_steps": 6, "save_steps": 2, "eval_steps": 6}
    if task == "generation":
        flags = f"--preset tiny --steered_language hi --config_overrides {SIZES} vocab_size=300".split()
        flags += [
            f"--{name}={value}" for name, value in {"data": data, "output_dir": folder, **steps}.items()
        ]
        *_, result = train_paradox(*parse_arguments(flags))
    else:
        args = HitArguments(task, data, config_overrides=HIT_SIZES.split(), tfidf_features=20)
        *_, result = train_hit(args, TrainingArguments(str(folder), **steps))
    return {"training_loss": result.history[-1]["training_loss"], **result.validation}


def train_to_the_next_checkpoint(task, stored, folder):
    until_the_next_checkpoint(train_to_the_end, task, stored, folder)


def until_the_next_checkpoint(train, *arguments):
    save = RunFolder.save_checkpoint

    def save_and_stop(self, step):
        save(self, step)
        raise KeyboardInterrupt

    with patch.object(RunFolder, "save_checkpoint", save_and_stop), suppress(KeyboardInterrupt):
        train(*arguments)


def write_data(folder):
    rng = random.Random(0)

    def texts(count):
        return enumerate(" ".join(rng.choices(WORDS.split(), k=4)) for _ in range(count))

    def write(name, *lines):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    posts = (f"a{i % 2},2024-01-{i + 1:02},{30 - i},'@ravi kal {text}" for i, text in texts(24))
    write("posts.csv", "author,date,time,text", *posts)
    for split in ("train", "eval"):
        write(f"labelled/{split}.csv", "text,label", *(f"{text},{i % 2}" for i, text in texts(30)))
    words = (f"{i},{word}{i},{'XY'[len(word) % 2]}" for i, text in texts(12) for word in text.split())
    write("words.csv", "sentence,tokens,tags", *words)
    write("texts/chat.txt", *(f"13/03/24, 9:{i:02} pm - Asha: {text}" for i, text in texts(30)))
    write("texts/tagged.txt", *(f"kal HI\nmatch{i} EN\ntha HI\n" for i in range(10)))


if __name__ == "__main__":
    stored, expected = Path(sys.argv[1]), {}
    write_data(stored / "data")
    for task in DATA:
        train_to_the_next_checkpoint(task, stored, stored / task)
        with TemporaryDirectory() as scratch:
            expected[task] = train_to_the_end(task, stored, Path(scratch))
    (stored / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")
