"""Which sources help with tweets: what a mini PARADOX gains on validation from equal amounts of each."""

import argparse
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from paradox_hit.corpora.named.running_text import held_out_texts
from paradox_hit.generation import parse_arguments
from paradox_hit.generation.large_corpus import (
    TextFilter,
    load_authors,
    load_model_written,
    load_public_texts,
)
from paradox_hit.generation.training import paradox_task
from paradox_hit.training import train

SOURCES = ("nothing", "hinglid", "sentimix", "roman-urdu", "dialogsum", "model-written")
WORDS = 90_000
FLAGS = (
    "--preset mini --num_train_epochs 1 --per_device_train_batch_size 48 --learning_rate 0.006"
    " --config_overrides dropout=0.0 use_alignment=false copy_from_history=false"
)


def first_words(texts: list[str]) -> list[str]:
    """A random part of `texts` that has `WORDS` words."""
    taken, words = [], 0
    for text in Random(0).sample(texts, len(texts)):
        if words < WORDS:
            taken.append(text)
            words += len(text.split())
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", nargs="+", default=SOURCES)
    sources = parser.parse_args().sources
    text_filter = TextFilter(held_out_texts())
    authors, _ = load_authors(text_filter)
    texts = [*load_public_texts(text_filter), *load_model_written(text_filter)]
    for source in sources:
        with TemporaryDirectory() as folder:
            args, training = parse_arguments([*FLAGS.split(), "--output_dir", f"{folder}/model"])
            if added := first_words([text.text for text in texts if text.source == source]):
                Path(folder, "added.txt").write_text("\n".join(added), encoding="utf-8")
                args.pretraining_data = [f"{folder}/added.txt"]
            scores = train(paradox_task(args, training, authors), training).validation
        print(f"With {source}: {scores['bits_per_character']:.3f} bits per character", flush=True)


if __name__ == "__main__":
    main()
