"""Runs that started from the first released models, which have since been replaced under the same names.

The code of that time stored them, by running this file: `python -m compatibility.first_releases FOLDER`.
Only each run's record is in the repository. Its weights and its optimizer would take 20 MB or more.
"""

import json
import random
import sys
from pathlib import Path

from paradox_hit.tasks.hit import parse_arguments, train_hit

from .old_rules import until_the_next_checkpoint

# The last three keep the head of their checkpoint, since it has their labels.
RUNS = {
    "base": ("text-classification", ["good", "bad"]),
    "sentiment": ("text-classification", ["Positive", "Negative"]),
    "pos": ("token-classification", ["NOUN", "VERB"]),
    "lid": ("token-classification", ["hi", "en"]),
}
WORDS = "kal match mast tha movie dekho yaar very good zzanokha किताब 😂"


def train_from(name, folder, checkpoint=None):
    (task, labels), rng = RUNS[name], random.Random(0)
    texts = [rng.choices(WORDS.split(), k=4) for _ in range(60)]
    rows = (
        {"text": " ".join(words), "label": labels["mast" in words]}
        if task == "text-classification"
        else {"tokens": words, "tags": [labels[len(word) % 2] for word in words]}
        for words in texts
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = ["--task", task, "--data", str(folder / "rows.jsonl"), "--output_dir", str(folder)]
    flags += ["--model_name_or_path", checkpoint or f"hit-hinglish-{name}", "--max_words", "400"]
    return train_hit(*parse_arguments(flags))


if __name__ == "__main__":
    for name in RUNS:
        until_the_next_checkpoint(train_from, name, Path(sys.argv[1], name))
