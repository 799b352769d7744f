"""BLEU of `rewrite` from English against people's Hinglish, beside copying the English.

python benchmarks/rewriting_bleu.py
"""

import argparse
import json
from itertools import compress

from modeling_hit.words import split_words
from paradox_hit.corpora import load_task_data
from paradox_hit.generation.rewriting.pairs import HELD_OUT_DOMAINS, top_rows
from paradox_hit.generation.rewriting.rewriter import Rewriter
from paradox_hit.languages.scripts import shipped_transliterator
from paradox_hit.tasks.hit.metrics import text_scores

TOP, LINCE = "translation-hinglish-top", "translation-lince"


def bleu(references: list[str], outputs: list[str]) -> float:
    """As in HIT's tables."""
    return round(text_scores(list(map(split_words, references)), list(map(split_words, outputs)))["bleu"], 3)


def normalized(texts: list[str]) -> list[str]:
    return [found.text for found in shipped_transliterator().normalize(texts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    parser.add_argument("--model", help="a translator's folder (default: the released one)")
    args = parser.parse_args()
    rewriter = Rewriter.from_pretrained(args.model)
    held_out = {
        tuple(row["english"].split()) for row in top_rows(args.split) if row["domain"] in HELD_OUT_DOMAINS
    }
    for name in (TOP, LINCE):
        rows = load_task_data(name, "seq2seq")[args.split]
        english, references = rows["source"][:], rows["target"][:]
        outputs = [rewrite.text for rewrite in rewriter(english)]
        systems = {
            "copy": (references, english),
            "rewrite": (references, outputs),
            "rewrite_with_both_sides_normalized": (normalized(references), normalized(outputs)),
        }
        parts = {"all": [True] * len(english)}
        if name == TOP:
            parts["held-out domains"] = [tuple(text.split()) in held_out for text in english]
        for part, chosen in parts.items():
            scores = {
                system: bleu(*(list(compress(side, chosen)) for side in sides))
                for system, sides in systems.items()
            }
            print(json.dumps({"set": name, "part": part, "rows": sum(chosen), **scores}), flush=True)


if __name__ == "__main__":
    main()
