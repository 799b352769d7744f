"""Words per second from raw text to tags: the shipped tagger beside multilingual BERT, on the same tweets.

OMP_NUM_THREADS=1 python benchmarks/tagger_speed.py
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from modeling_hit import WordTagger
from modeling_hit.outer_attention import outer_attention_backend
from modeling_hit.tagging import length_batches
from modeling_hit.words import split_words
from paradox_hit.corpora import load_task_data

BASELINE = "google-bert/bert-base-multilingual-cased"


@torch.inference_mode()
def tag_with_bert(model: Any, tokenizer: Any, texts: list[str]) -> list[list[int]]:
    """Batches are sorted by length, so that the baseline wastes little on padding."""
    encoded = tokenizer(list(map(split_words, texts)), is_split_into_words=True, truncation=True)
    tags: list[list[int]] = [[] for _ in texts]
    for rows in length_batches(list(map(len, encoded.input_ids)), 1024):
        batch = tokenizer.pad({"input_ids": [encoded.input_ids[row] for row in rows]}, return_tensors="pt")
        for row, labels in zip(rows, model(**batch).logits.argmax(-1).tolist(), strict=True):
            words = encoded.word_ids(row)
            tags[row] = [labels[at] for at, word in enumerate(words) if word not in (None, words[at - 1])]
    return tags


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--texts", type=int, default=300, help="tweets in each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--dtypes", nargs="+", default=["float32"], help="of mBERT; bfloat16 suits some CPUs")
    args = parser.parse_args()

    tweets = load_task_data("persona-twitter", "fill-mask")["test"]["text"][:]
    if not 0 < args.texts * args.rounds <= len(tweets):
        parser.error(f"--texts times --rounds must be from 1 to {len(tweets)}")
    tokenizer = AutoTokenizer.from_pretrained(BASELINE)
    systems: dict[str, Callable[[list[str]], Any]] = {"hit": WordTagger.from_pretrained()}
    for dtype in args.dtypes:  # an untrained head costs what a trained one does
        model = AutoModelForTokenClassification.from_pretrained(BASELINE, num_labels=3, dtype=dtype)
        systems[f"mbert_{dtype}"] = partial(tag_with_bert, model, tokenizer)

    for tag in systems.values():
        tag(tweets[-20:])
    speeds: dict[str, list[float]] = {name: [] for name in systems}
    for number in range(args.rounds):  # the systems take turns, so that a busy moment hits them alike
        texts = tweets[number * args.texts : (number + 1) * args.texts]
        words = sum(len(split_words(text)) for text in texts)
        for name, tag in systems.items():
            start = time.perf_counter()
            tag(texts)
            speeds[name].append(words / (time.perf_counter() - start))
    medians = {name: median(own) for name, own in speeds.items()}
    report = {
        "threads": torch.get_num_threads(),
        "backend": outer_attention_backend(),
        "words_per_second": {name: round(speed) for name, speed in medians.items()},
        "hit_over": {
            name: round(medians["hit"] / speed, 1) for name, speed in medians.items() if name != "hit"
        },
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
