"""What a few texts of an unseen author gain. It trains a small PARADOX without a quarter of the authors."""

import argparse
from collections import defaultdict
from pathlib import Path
from random import Random

import torch
from bit_rates import rate
from datasets import Dataset, DatasetDict
from generator_systems import train_small_paradox

from modeling_paradox import ParadoxPipeline
from paradox_hit.corpora import Cleaner
from paradox_hit.generation.corpus import load_corpus
from paradox_hit.generation.examples import encode, without_history
from paradox_hit.generation.likelihood import text_bits
from paradox_hit.generation.new_personas import SPREAD, fit_embeddings


def print_gain(
    generator: ParadoxPipeline, rows: Dataset, earlier: dict[str, list[str]], spread: float
) -> None:
    model = generator.model
    embeddings = fit_embeddings(model, generator.tokenizer, list(earlier.values()), spread)
    learned = dict(zip(earlier, embeddings, strict=True))
    examples = encode(rows, generator.tokenizer, model.config)
    neither = text_bits(model, [without_history(example, model.config) for example in examples])
    history = text_bits(model, examples)
    both = text_bits(model, examples, torch.stack([learned[author] for author in rows["author"]]))
    print(f"gain {rate(rows, neither - both)}; from the history alone {rate(rows, neither - history)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output_dir", type=Path, default="outputs/new-authors")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--spread", type=float, default=SPREAD, help="of the prior over personas")
    parser.add_argument("--texts", type=int, nargs="+", default=[1, 3], help="the most given of an author")
    args = parser.parse_args()
    corpus = load_corpus("persona-twitter", Cleaner(), None, history_size=1)
    authors = sorted(set(corpus["train"]["author"]))
    unseen = set(Random(0).sample(authors, len(authors) // 4))
    seen = {name: rows.filter(lambda row: row["author"] not in unseen) for name, rows in corpus.items()}
    generator = train_small_paradox(DatasetDict(seen), args.output_dir)

    rows, texts = corpus[args.split].filter(lambda row: row["author"] in unseen), defaultdict(list)
    for row in corpus["train"]:
        texts[row["author"]].append(row["text"])
    print(f"{len(rows)} texts by {len(set(rows['author']))} unseen authors, in bits per character")
    for count in args.texts:
        print(f"from the last {count}: ", end="")
        print_gain(
            generator, rows, {author: texts[author][-count:] for author in rows["author"]}, args.spread
        )


if __name__ == "__main__":
    main()
