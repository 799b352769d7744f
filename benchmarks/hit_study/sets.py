"""The rows of each set, and the scores of predictions for them."""

from functools import cache
from typing import Any

from modeling_hit.words import split_words
from paradox_hit.corpora import NAMED_SETS, load_task_data
from paradox_hit.corpora.splits import Record, Splits
from paradox_hit.tasks.hit.metrics import label_scores, tag_scores, text_scores

Scores = dict[str, float]


@cache
def splits_of(name: str) -> Splits:
    return {split: rows.to_list() for split, rows in load_task_data(name, NAMED_SETS[name].task).items()}


def metric_of(name: str) -> str:
    if NAMED_SETS[name].task == "seq2seq":
        return "bleu"
    if name.startswith("lid-"):
        return "accuracy"
    return "span_f1" if name.startswith("ner-") or name == "slots-hinglish-top" else "macro_f1"


def scores_of(rows: list[Record], predictions: list[Any]) -> Scores:
    if "tags" in rows[0]:
        return tag_scores([row["tags"] for row in rows], predictions)
    if "label" in rows[0]:
        return label_scores([row["label"] for row in rows], predictions)
    return text_scores([split_words(row["target"]) for row in rows], predictions)
