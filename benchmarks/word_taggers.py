"""The taggers of names and parts of speech: as written, in lower case and in Devanagari.

python benchmarks/word_taggers.py
python benchmarks/word_taggers.py --teacher outputs/word-taggers/teacher --pos hit-hinglish-pos OTHER_FOLDER
"""

import argparse
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from modeling_hit import WordTagger
from modeling_hit.released import SHIPPED_NAME_TAGGER, SHIPPED_POS_TAGGER
from paradox_hit.errors import exit_on_bad_input
from paradox_hit.tasks.hit.calibration import expected_calibration_error
from paradox_hit.tasks.word_taggers.forms import Texts, in_each_form, score_forms
from paradox_hit.tasks.word_taggers.model_written import load_messages, load_sentences
from paradox_hit.tasks.word_taggers.tag_sets import NER, POS, Tagged, TagSet
from paradox_hit.tasks.word_taggers.teacher import Teacher

COLUMNS = ["As written", "Lower case", "Hindi in Devanagari", "All in Devanagari", "Calibration error"]


def calibration_error(tagger: WordTagger, rows: list[Tagged]) -> float:
    """Of the scores of the words that it does not tag `O`, in the texts that it splits as the set does."""
    tagged = zip(tagger([" ".join(row.words) for row in rows]), rows, strict=True)
    pairs = (
        zip(words, row.tags, strict=True)
        for words, row in tagged
        if [word.word for word in words] == row.words
    )
    found = [(word.score, word.label == tag) for word, tag in chain(*pairs) if word.label != "O"]
    return expected_calibration_error(*zip(*found, strict=True))


def table_rows(
    tag_set: TagSet, rows: list[Tagged], models: list[str], teacher: Teacher | None
) -> Iterator[list[str]]:
    forms = in_each_form(rows)

    def scores(label_words: Callable[[Texts], Texts]) -> list[str]:
        return [f"{score:.3f}" for score in score_forms(label_words, forms, tag_set.metric).values()]

    for name in models:
        tagger = WordTagger.from_pretrained(name)
        yield [f"`{Path(name).name}`", *scores(tagger.label_words), f"{calibration_error(tagger, rows):.3f}"]
    if teacher:
        yield ["XLM-R", *scores(lambda texts: list(map(tag_set.likeliest, teacher(texts)))), ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ner", nargs="+", default=[SHIPPED_NAME_TAGGER], help="checkpoints that find names")
    parser.add_argument(
        "--pos", nargs="+", default=[SHIPPED_POS_TAGGER], help="checkpoints for parts of speech"
    )
    parser.add_argument("--teacher", help="the recipe's teacher, to score beside them")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    args = parser.parse_args()
    teacher = Teacher.from_pretrained(args.teacher) if args.teacher else None
    print(f"| Set | Model | {' | '.join(COLUMNS)} |\n" + "|---" * (len(COLUMNS) + 2) + "|")
    for name, tag_set, rows, models in [
        ("`ner-hindi`, span F1", NER, NER.load(args.split), args.ner),
        ("Model-written messages, span F1", NER, load_messages(args.split), args.ner),
        ("`pos-hindi`, macro F1", POS, POS.load(args.split), args.pos),
        ("Model-written sentences, macro F1", POS, load_sentences(args.split), args.pos),
    ]:
        for number, cells in enumerate(table_rows(tag_set, rows, models, teacher)):
            print(f"| {'' if number else name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with exit_on_bad_input():
        main()
