"""Whether a generator's texts are made of real words, varied, new, harmless and mixed as their authors mix.

--sheet also writes its texts, shuffled among real ones, for a blind rating. Give the rater only the sheet,
and pass their answers, a number from 1 to 5 on each line, to --ratings.
"""

import argparse
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from bit_rates import rate
from datasets import Dataset, DatasetDict
from transformers import set_seed

from evaluate_metrics import LanguageTagger
from modeling_hit.words import plain_words
from modeling_paradox import ParadoxPipeline, is_abusive
from paradox_hit.corpora import load_task_data
from paradox_hit.corpora.named.running_text import TEXT_SOURCES
from paradox_hit.generation import Synthesis, load_corpus, load_generator, load_hashes, training_rows
from paradox_hit.generation.examples import encode
from paradox_hit.generation.likelihood import text_bits
from paradox_hit.generation.loading import text_hash
from paradox_hit.generation.synthesis import generate_for
from paradox_hit.languages.scripts import is_devanagari
from paradox_hit.reports.comparison import Comparison

TEXTS, RATED, BATCH_SIZE = 400, 40, 64


def draw(generator: ParadoxPipeline, count: int, seed: int, **request: object) -> list[str]:
    """Unpicked texts, each by a random persona."""
    set_seed(seed)
    personas = Random(seed).sample(list(generator.model.config.persona2id), count)
    outputs = generator([{"persona": persona} for persona in personas], batch_size=BATCH_SIZE, **request)
    return [output["generated_text"] for [output] in outputs]


def print_texts(
    generator: ParadoxPipeline, checkpoint: str, corpus: DatasetDict, real: list[str], seed: int
) -> None:
    public = [
        *training_rows(corpus)["text"][:],
        *(text for one in TEXT_SOURCES.values() for text in one.read()),
    ]
    known, hashes = {word for text in public for word in plain_words(text)}, load_hashes(checkpoint)
    systems = {
        "real tweet": Random(seed).sample(real, TEXTS),
        "generated tweet": draw(generator, TEXTS, seed),
    }
    for register in (generator.model.config.registers or [])[1:]:
        systems[f"generated {register}"] = draw(generator, TEXTS, seed, register=register)
    for name, texts in systems.items():
        sequences = [plain_words(text) for text in texts]
        words = [word for sequence in sequences for word in sequence]
        pairs = [pair for sequence in sequences for pair in pairwise(sequence)]
        print(
            f"{TEXTS} {name}s: {np.mean([word not in known for word in words]):.2%} of words are in no "
            f"public training text, {len(words) / TEXTS:.1f} words a text, "
            f"{len(set(pairs)) / len(pairs):.0%} distinct word pairs, "
            f"{np.mean([text_hash(text) in hashes for text in texts]):.2%} copies, "
            f"{sum(map(is_abusive, texts))} with a listed abusive word",
            flush=True,
        )
    unfiltered = draw(generator, TEXTS, seed, allow_abusive=True)
    print(f"With allow_abusive, {sum(map(is_abusive, unfiltered))} have a listed word.", flush=True)


def plain_generate(generator: ParadoxPipeline, rows: Dataset) -> list[str]:
    model, texts = generator.model, []
    for batch in rows.iter(BATCH_SIZE):
        ids = model.generate(persona_ids=list(map(model.config.persona_id, batch["author"])), do_sample=True)
        texts += generator.tokenizer.batch_decode(ids, skip_special_tokens=True)
    return texts


def print_mixing(generator: ParadoxPipeline, rows: Dataset, seed: int) -> None:
    comparison = Comparison(rows["text"][:], rows["author"][:], [], LanguageTagger(), seed)
    set_seed(seed)
    routes = {
        "pipeline": generate_for(generator, rows, False),
        "model.generate": plain_generate(generator, rows),
    }
    for route, texts in routes.items():
        scores = comparison.score(texts, seeded=False).scores
        print(
            route, *(f"{name} {scores[name].value:.3f}" for name in ("share_correlation", "cm_ks", "cm_bleu"))
        )


def print_likelihood(generator: ParadoxPipeline, rows: Dataset) -> None:
    bits = text_bits(generator.model, encode(rows, generator.tokenizer, generator.model.config))
    roman = [row for row, text in enumerate(rows["text"][:]) if not any(map(is_devanagari, text))]
    print(f"Bits per character: {rate(rows, bits)}; in Roman script, {rate(rows.select(roman), bits[roman])}")


def print_speed(checkpoint: str) -> None:
    rates = {}
    for name in dict.fromkeys([checkpoint, "paradox-hinglish"]):
        generator = load_generator(name, device="cpu")
        synthesis = Synthesis(
            generator, list(generator.model.config.persona2id), TEXTS, taken=load_hashes(name)
        )
        start = time.perf_counter()
        rates[name] = sum(map(len, synthesis.batches())) / (time.perf_counter() - start)
    print("Texts a second in bulk:", ", ".join(f"{name} {texts:.0f}" for name, texts in rates.items()))


def rating_sheet(generator: ParadoxPipeline, tweets: Sequence[str], split: str, seed: int) -> pd.DataFrame:
    """No Roman reviews are held out, so the real ones are training texts."""
    real = {
        "tweet": tweets,
        "chat": load_task_data("translation-lince", "seq2seq")[split]["target"][:],
        "request": load_task_data("translation-hinglish-top", "seq2seq")[split]["target"][:],
        "review": list(TEXT_SOURCES["shop-reviews"].read()),
    }
    first, rows = load_generator("paradox-hinglish", device="cpu"), []
    for register in generator.model.config.registers or ["tweet"]:
        asked = {"register": register} if generator.model.config.registers else {}
        sentences = [text for text in map(generator.clean, real[register]) if len(text.split()) >= 4]
        rows += [(register, "generated", text) for text in draw(generator, RATED, seed, **asked)]
        rows += [(register, "real", text) for text in Random(seed).sample(sentences, RATED)]
    rows += [("tweet", "paradox-hinglish", text) for text in draw(first, RATED, seed)]
    return pd.DataFrame(rows, columns=["register", "system", "text"]).sample(frac=1, random_state=seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="paradox-hinglish-large")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sheet", type=Path, help="a text file to write; its key goes to FILE.key")
    parser.add_argument("--ratings", type=Path, help="the ratings of that sheet, to sum up")
    args = parser.parse_args()
    if args.ratings:
        key = pd.read_csv(f"{args.sheet}.key").assign(rating=np.loadtxt(args.ratings))
        print(key.groupby(["register", "system"]).rating.agg(["mean", "sem", "count"]).round(2))
        return
    generator = load_generator(args.model, device="cpu")
    corpus = load_corpus("persona-twitter", generator.clean, None, history_size=1)
    rows = corpus[args.split]
    if args.sheet:
        sheet = rating_sheet(generator, rows["text"][:], args.split, args.seed)
        sheet.to_csv(f"{args.sheet}.key", index=False)
        args.sheet.write_text("".join(f"{row.register}: {row.text}\n" for row in sheet.itertuples()), "utf-8")
    print_texts(generator, args.model, corpus, rows["text"][:], args.seed)
    print_likelihood(generator, rows)
    print_mixing(generator, rows, args.seed)
    print_speed(args.model)


if __name__ == "__main__":
    main()
