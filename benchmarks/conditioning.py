"""What a PARADOX checkpoint gains from persona and history, and how well it obeys a requested share."""

import argparse

import numpy as np
from bit_rates import rate
from datasets import Dataset

from evaluate_metrics import LanguageTagger
from modeling_paradox import ParadoxPipeline
from paradox_hit.generation import Synthesis, load_generator
from paradox_hit.generation.corpus import load_corpus
from paradox_hit.generation.examples import encode, measure_mixing, without_history, without_persona
from paradox_hit.generation.likelihood import text_bits

SHARES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
TEXTS_PER_SHARE = 64


def print_gains(generator: ParadoxPipeline, rows: Dataset) -> None:
    config = generator.model.config
    both = encode(rows, generator.tokenizer, config)
    persona = [without_history(example, config) for example in both]
    given = {"persona and history": both, "persona": persona, "history": list(map(without_persona, both))}
    neither = text_bits(generator.model, list(map(without_persona, persona)))
    print(f"Bits per character with neither: {rate(rows, neither)}")
    for name, examples in given.items():
        bits = text_bits(generator.model, examples)
        print(f"  with {name}: {rate(rows, bits)}, a gain of {rate(rows, neither - bits)}", flush=True)


def print_steering(
    generator: ParadoxPipeline, rows: Dataset, tagger: LanguageTagger, candidates: int
) -> None:
    """Half of the texts are the unknown persona's, and half those of the split's authors."""
    authors = list(dict.fromkeys(rows["author"]))[: TEXTS_PER_SHARE // 2]
    personas, measured = [*authors, *[None] * len(authors)], []
    for seed, share in enumerate(SHARES):
        synthesis = Synthesis(
            generator, personas, len(personas), {"language_share": share}, {}, candidates, tagger, 64, seed
        )
        texts = [text for batch in synthesis.batches() for _, text in batch]
        measured.append(
            [found for found, *_ in measure_mixing(texts, tagger, generator.model.config.steered_language)]
        )
    errors = np.array(measured) - np.array(SHARES)[:, None]
    print(
        f"Asked against measured share, best of {candidates}: a text is off by {np.nanmean(abs(errors)):.3f},"
        f" the mean of a request's texts by {abs(np.nanmean(errors, 1)).mean():.3f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="paradox-hinglish-large")
    parser.add_argument("--data", default="persona-twitter")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--tagger", help="by default the shipped Hinglish one")
    args = parser.parse_args()
    generator = load_generator(args.model)
    rows = load_corpus(args.data, generator.clean, None, history_size=1)[args.split]
    print_gains(generator, rows)
    if generator.model.config.steered_language:
        for candidates in (1, 4):
            print_steering(generator, rows, LanguageTagger(args.tagger), candidates)


if __name__ == "__main__":
    main()
