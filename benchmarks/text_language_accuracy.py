"""hit-indic-lid on held-out posts and comments: by source, by length, and on languages that it lacks.

python benchmarks/text_language_accuracy.py [--model FOLDER] [--split validation]
"""

import argparse

import pandas as pd

from modeling_hit import TextClassifier
from modeling_hit.released import SHIPPED_LANGUAGE_CLASSIFIER, released_checkpoint
from paradox_hit.tasks.hit.calibration import expected_calibration_error
from paradox_hit.tasks.text_language.corpus import load_corpus
from paradox_hit.tasks.text_language.sources import FOREIGN, MODEL_WRITTEN, SOURCES

LONG, SURE = 5, 0.9  # words, and a score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default=SHIPPED_LANGUAGE_CLASSIFIER)
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    args = parser.parse_args()
    classify = TextClassifier.from_pretrained(released_checkpoint(args.model))
    texts = pd.DataFrame(load_corpus().splits[args.split])
    texts = texts[[SOURCES[name].is_social or name == MODEL_WRITTEN for name in texts.source]].copy()
    texts["label"], texts["score"] = zip(*classify(texts.written.tolist()), strict=True)
    texts["right"], texts["is_long"] = texts.label == texts.language, texts.words.map(len) >= LONG

    known = texts[texts.language != FOREIGN]
    real = known[known.source != MODEL_WRITTEN]
    long = known[known.is_long]
    source = long.source.where((long.language != "en") | (long.source == MODEL_WRITTEN), "all real sources")
    print(long.groupby(["language", source]).right.agg(["size", "mean"]).round(3).to_string(), "\n")
    for name, own in [(f"{LONG} words or more", real[real.is_long]), ("shorter", real[~real.is_long])]:
        error = expected_calibration_error(own.score.tolist(), own.right.tolist())
        print(
            f"{len(own):,} real texts, {name}: accuracy {own.right.mean():.3f}, mean over their languages "
            f"{own.groupby('language').right.mean().mean():.3f}, calibration error {error:.3f}"
        )
    for name, own in texts[(texts.language == FOREIGN) & texts.is_long].groupby("source"):
        sure = own[own.score >= SURE]
        print(
            f"{len(own):,} foreign texts of {name}: {len(sure) / len(own):.1%} score {SURE} or more, "
            f"{(sure.label != 'en').sum() / len(own):.1%} for an Indian language"
        )


if __name__ == "__main__":
    main()
