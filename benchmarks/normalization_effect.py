"""Whether normalising first helps HIT to find a sentence in another spelling or script, and to classify.

python benchmarks/normalization_effect.py
"""

import argparse
import json
import random
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import torch
from datasets import DatasetDict
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from transformers import AutoModel, pipeline

from modeling_hit import Transliterator
from modeling_hit.words import split_words
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.corpora import load_task_data
from paradox_hit.corpora.named.transliteration_sets import dakshina_sentences, ud_tweets
from paradox_hit.languages.spelling import misspell
from paradox_hit.tasks.hit import hit_task, parse_arguments
from paradox_hit.training import train

SENTENCES = 1000
SENTIMENT_FLAGS = (
    "--data sentiment-hindi --model_name_or_path hit-hinglish-base --max_steps 342 --eval_steps 86"
)


def retrieval_sets() -> dict[str, list[tuple[str, str]]]:
    """Pairs of a query and the text to find. Only the misspelt ones are not by people."""
    random.seed(0)
    sentences = list(dict(dakshina_sentences("test")).items())[:SENTENCES]
    return {
        "dakshina_other_script": sentences,
        "ud_other_script": [
            (" ".join(word.typed for word in tweet), " ".join(word.norm for word in tweet))
            for tweet in ud_tweets("test")
        ],
        "dakshina_misspelt": [
            (
                " ".join(
                    misspell(word, False) if word.isalpha() else word for word in split_words(roman.lower())
                ),
                roman,
            )
            for roman, _ in sentences
        ],
    }


def found_first(similarities: np.ndarray) -> float:
    return float((similarities.argmax(1) == np.arange(len(similarities))).mean())


def retrieval(transliterator: Transliterator) -> dict[str, dict[str, float]]:
    model, tokenizer = load_checkpoint("hit-hinglish-base", "hit", AutoModel)

    @torch.no_grad()
    def embed(texts: list[str]) -> np.ndarray:
        batches = (
            tokenizer(texts[at : at + 50], padding=True, return_tensors="pt")
            for at in range(0, len(texts), 50)
        )
        return torch.nn.functional.normalize(
            torch.cat([model(**batch).pooler_output for batch in batches])
        ).numpy()

    results: dict[str, dict[str, float]] = {}
    for name, pairs in retrieval_sets().items():
        typed = [[text.lower() for text in side] for side in zip(*pairs, strict=True)]
        normalized = [[found.text for found in transliterator.normalize(side)] for side in typed]
        results[name] = {}
        for form, (queries, texts) in [("as_typed", typed), ("normalized", normalized)]:
            tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True).fit(
                queries + texts
            )
            results[name][f"hit_{form}"] = found_first(embed(queries) @ embed(texts).T)
            results[name][f"tfidf_{form}"] = found_first(
                (tfidf.transform(queries) @ tfidf.transform(texts).T).toarray()
            )
    return results


def classification(transliterator: Transliterator, seeds: int) -> dict[str, dict[str, object]]:
    """Macro F1 of a classifier from the base, with every split as typed or normalised."""
    typed = load_task_data("sentiment-hindi", "text-classification")
    normalized = DatasetDict(
        {
            split: rows.remove_columns("text").add_column(
                "text", [one.text for one in transliterator.normalize(rows["text"][:])]
            )
            for split, rows in typed.items()
        }
    )
    results: dict[str, dict[str, object]] = {}
    for form, data in [("as_typed", typed), ("normalized", normalized)]:
        validation, test = [], []
        for seed in range(seeds):
            with TemporaryDirectory() as folder:
                args, training = parse_arguments(
                    [*SENTIMENT_FLAGS.split(), "--seed", str(seed), "--output_dir", folder]
                )
                task = hit_task(args, training, data)
                validation.append(train(task, training).validation["macro_f1"])
            classify = pipeline(
                "text-classification", model=task.model, tokenizer=task.tokenizer, device="cpu"
            )
            labels = [one["label"] for one in classify(data["test"]["text"][:], batch_size=32)]
            test.append(f1_score(data["test"]["label"][:], labels, average="macro"))
        results[form] = {"validation": mean(validation), "test": mean(test), "test_by_seed": test}
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=3, help="of the classifier")
    args = parser.parse_args()
    transliterator = Transliterator.from_pretrained()
    print(json.dumps({"retrieval": retrieval(transliterator)}, indent=2), flush=True)
    print(json.dumps({"sentiment": classification(transliterator, args.seeds)}, indent=2))


if __name__ == "__main__":
    main()
