"""Time and memory of whole commands: on persona-twitter, on ten times as much, and with 100,000 personas."""

import argparse
import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from process_cost import cost_of

from paradox_hit.corpora import load_author_corpus

READ = (
    "import sys; from paradox_hit.corpora import Cleaner;"
    "from paradox_hit.generation.corpus import load_corpus;"
    "load_corpus(sys.argv[1], Cleaner(), None, 1)"
)
PERSONAS = 100_000
Row = tuple[str, str]  # author, text


def copies(rows: list[Row], times: int) -> Iterator[Row]:
    """Each copy has its own authors and its own order of words, so that no cache answers for it."""
    random = Random(0)
    for copy in range(times):
        for author, text in rows:
            yield f"{author}/{copy}", " ".join(random.sample(words := text.split(), len(words)))


def many_authors(rows: list[Row]) -> Iterator[Row]:
    random, words = Random(0), [word for _, text in rows for word in text.split() if word.isalpha()]
    for number in range(3 * PERSONAS):
        yield f"author {number // 3}", " ".join(random.choices(words, k=5))


def commands(rows: Iterable[Row], folder: Path) -> dict[str, list[object]]:
    corpus, outputs, model = folder / "corpus.csv", folder / "outputs.jsonl", folder / "model"
    rows = list(rows)
    with corpus.open("w", encoding="utf-8", newline="") as file:
        csv.generator(file).writerows([("author", "text"), *rows])
    with outputs.open("w", encoding="utf-8") as file:
        for (author, reference), (_, prediction) in zip(rows[::10], rows[1::10], strict=False):
            print(json.dumps({"author": author, "reference": reference, "prediction": prediction}), file=file)
    cli = ["-m", "paradox_hit"]
    return {
        "read": ["-c", READ, corpus],
        "train": [
            *cli,
            "train",
            "--data",
            corpus,
            "--preset",
            "mini",
            "--max_steps",
            50,
            "--output_dir",
            model,
        ],
        "generate": [*cli, "generate", "--model", model, "--persona", rows[0][0], "--num_texts", 32],
        "tag": [*cli, "tag", corpus],
        "score": [*cli, "evaluate", "--outputs", outputs],
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("--help:", cost_of("-m", "paradox_hit", "--help"))
    splits = load_author_corpus("persona-twitter").values()
    rows = [(row["author"], row["text"]) for split in splits for row in split.to_list()]
    corpora = {"1×": copies(rows, 1), "10×": copies(rows, 10), f"{PERSONAS:,} personas": many_authors(rows)}
    for name, corpus in corpora.items():
        with TemporaryDirectory() as folder:
            for step, command in commands(corpus, Path(folder)).items():
                print(f"{name}, {step}:", cost_of(*command), flush=True)


if __name__ == "__main__":
    main()
