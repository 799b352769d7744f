"""The language tagger's accuracy on held-out text: as it was labelled, and made to look like other kinds.

python benchmarks/tagger_accuracy.py [--model FOLDER] [--split validation]
"""

import argparse
import random
from collections.abc import Iterator

from modeling_hit import WordTagger
from modeling_hit.words import can_have_language, split_words
from paradox_hit.corpora import load_task_data
from paradox_hit.languages.scripts import is_devanagari
from paradox_hit.languages.spelling import misspell

Text = list[tuple[str, str | None]]  # each word with its label; None is not scored


def tagged(name: str, split: str) -> list[Text]:
    rows = load_task_data(name, "token-classification")[split]
    return [list(zip(row["tokens"], row["tags"], strict=True)) for row in rows]


def pieces(texts: list[Text], length: int) -> list[Text]:
    return [text[start : start + length] for text in texts for start in range(0, len(text), length)]


def conditions(split: str) -> Iterator[tuple[str, list[Text]]]:
    texts = tagged("lid-hinglish", split)
    yield "All words, as written", texts
    yield "All words, lowercased", [[(word.lower(), tag) for word, tag in text] for text in texts]
    spoken: list[Text] = [[(word, None if tag == "other" else tag) for word, tag in text] for text in texts]
    yield "Hindi and English words, as written", spoken
    bare = [[(word.lower(), tag) for word, tag in text if can_have_language(word)] for text in spoken]
    yield "The same, lowercased and without punctuation", bare
    yield "The same, in pieces of three words", pieces(bare, 3)
    yield "The same, each word alone", pieces(bare, 1)
    random.seed(0)
    misspelt = [[(misspell(word, tag == "en") if tag else word, tag) for word, tag in text] for text in bare]
    yield "The same, whole, with training's misspellings", misspelt
    yield "The same, only the Hindi words", [[pair for pair in text if pair[1] == "hi"] for text in bare]
    english = [
        text for text in tagged("lid-spanglish", split) if {*dict(text).values()} <= {"lang1", "ne", "other"}
    ]
    yield (
        "English words of English tweets in `lid-spanglish`",
        [[(word, "en" if tag == "lang1" else None) for word, tag in text] for text in english],
    )
    reviews = load_task_data("sentiment-hindi-reviews", "text-classification")[split]["text"]
    yield (
        "Devanagari words of `sentiment-hindi-reviews`",
        [[(word, "hi" if is_devanagari(word) else None) for word in split_words(text)] for text in reviews],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="a HIT tagger's folder (default: the shipped one)")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    args = parser.parse_args()
    tagger = WordTagger.from_pretrained(args.model)
    print("| Text | Words | Accuracy |\n|---|---|---|")
    for name, texts in conditions(args.split):
        labels = tagger.label_words([[word for word, _ in text] for text in texts])
        right = [
            label == tag
            for text, own in zip(texts, labels, strict=True)
            for (_, tag), label in zip(text, own, strict=True)
            if tag
        ]
        print(f"| {name} | {len(right):,} | {sum(right) / len(right):.4f} |")


if __name__ == "__main__":
    main()
