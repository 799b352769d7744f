"""The released sentiment and abuse models, each beside an SVM that learns from the one source.

python benchmarks/classifier_accuracy.py
python benchmarks/classifier_accuracy.py --sentiment outputs/classifier --abuse "" --split validation --no_svm
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from operator import eq
from pathlib import Path

from baselines.interface import Experiment
from baselines.linear import tfidf_svm
from sklearn.metrics import f1_score, recall_score

from modeling_hit import TextClassifier
from modeling_hit.released import SHIPPED_ABUSE_CLASSIFIER, SHIPPED_CLASSIFIER
from paradox_hit.corpora import load_task_data
from paradox_hit.corpora.named.labelled_text import LABELLED_SOURCES
from paradox_hit.corpora.named.running_text import service_chat
from paradox_hit.corpora.splits import Record
from paradox_hit.tasks.hit.calibration import expected_calibration_error

POLAR = ["Negative", "Positive"]
METRICS: dict[str, Callable[[Sequence[str], Sequence[str]], float]] = {
    "weighted F1": partial(f1_score, average="weighted"),
    "macro F1": partial(f1_score, average="macro"),
    # Over the positive and negative rows, where an answer of Neutral is wrong.
    "balanced accuracy": partial(recall_score, labels=POLAR, average="macro"),
}


def splits_of(source: str, split: str) -> tuple[list[Record], list[Record], list[Record]]:
    """The rows to train on, to tune on and to score. Only a named set has a test split."""
    if source in LABELLED_SOURCES:
        rows = LABELLED_SOURCES[source].read()
        return rows["train"], rows["validation"], rows["validation"]
    data = load_task_data(source, "text-classification")
    return data["train"].to_list(), data["validation"].to_list(), data[split].to_list()


def report(model: TextClassifier, source: str, metric: str, args: argparse.Namespace) -> None:
    train, validation, rows = splits_of(source, args.split)
    gold, score = [row["label"] for row in rows], METRICS[metric]
    labels, scores = zip(*model([row["text"] for row in rows]), strict=True)
    baseline = ""
    if not args.no_svm:
        tune = partial(score, [row["label"] for row in validation])
        svm = tfidf_svm(Experiment("text-classification", train, validation, tune, 0, Path()))
        baseline = f"{score(gold, svm.predict(rows)):.3f}"
    error = expected_calibration_error(scores, list(map(eq, gold, labels)))
    print(f"| `{source}` | {len(rows):,} | {metric} | {score(gold, labels):.3f} | {baseline} | {error:.3f} |")


def report_polarity(model: TextClassifier) -> None:
    """Each positive or negative review gets the likelier of those two labels."""
    rows = [row for row in LABELLED_SOURCES["shop-reviews"].read()["validation"] if row["label"] in POLAR]
    inputs = model.tokenizer([row["text"] for row in rows], padding=True, return_tensors="pt")
    logits = model.model(**inputs).logits[:, [model.model.config.label2id[label] for label in POLAR]]
    score = METRICS["balanced accuracy"](
        [row["label"] for row in rows], [POLAR[id] for id in logits.argmax(1)]
    )
    print(f"| `shop-reviews`, a choice of two | {len(rows):,} | balanced accuracy | {score:.3f} | | |")


def report_false_alarms(model: TextClassifier, split: str) -> None:
    def turns(corpus: str) -> list[str]:
        rows = service_chat(f"{corpus}_csv/{'test' if split == 'test' else 'valid'}")
        return list(dict.fromkeys(text for _, *texts in rows for text in texts))

    ordinary = {
        "Hinglish-TOP requests": load_task_data("translation-hinglish-top", "seq2seq")[split]["target"][:],
        "Service chat, English and Devanagari": turns("wmt20"),
        "Chat about clothes, an unseen source": turns("mmd"),
    }
    for name, texts in ordinary.items():
        share = sum(found.label == "abusive" for found in model(texts)) / len(texts)
        print(f"| {name} | {len(texts):,} | flagged | {share:.2%} | | |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sentiment", default=SHIPPED_CLASSIFIER)
    parser.add_argument("--abuse", default=SHIPPED_ABUSE_CLASSIFIER)
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--no_svm", action="store_true")
    args = parser.parse_args()
    print("| Source | Texts | Metric | HIT | SVM | Calibration error |\n" + "|---" * 6 + "|")
    if args.sentiment:
        sentiment = TextClassifier.from_pretrained(args.sentiment)
        report(sentiment, "sentimix", "weighted F1", args)
        report(sentiment, "sentiment-hindi", "macro F1", args)
        report(sentiment, "shop-reviews", "balanced accuracy", args)
        report_polarity(sentiment)
    if args.abuse:
        abuse = TextClassifier.from_pretrained(args.abuse)
        report(abuse, "ruhsold", "macro F1", args)
        report(abuse, "macd", "macro F1", args)
        report_false_alarms(abuse, args.split)
