"""Public text with sentiment or abuse labels and no public test split: what released classifiers learn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd
import regex

from paradox_hit.corpora.named import readers
from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.splits import Record, Splits, split_by_bucket

NO_LICENCE = "No licence is stated"
_ABUSE_LABELS = {"0": "abusive", "1": "ok"}  # in RUHSOLD and MACD


@dataclass(frozen=True)
class LabelledSource:
    """`read` gives `train` and `validation` rows, each with a `text` and a `label`."""

    credit: str
    terms: str
    read: Callable[[], Splits]


def csv_table(name: str, header: int | None = 0) -> pd.DataFrame:
    return pd.read_csv(fetch(name), header=header, dtype=str, keep_default_na=False)


def file_lines(name: str) -> Iterator[str]:
    return iter(fetch(name).read_text(encoding="utf-8").splitlines())


def sentimix_rows(part: str) -> Iterator[Record]:
    """The source cut handles, hashtags and links into pieces."""
    name = f"guptaanuj166/Hinglish-Sentiment-Analysis/Hinglish_{part}_split_conll.txt"
    return ({**row, "label": row["label"].title()} for row in readers.labelled_words(fetch(name)))


def joined_handles(text: str) -> str:
    """A text of SentiMix with its handles, hashtags and links whole again, so that cleaning finds them."""
    text = regex.sub(r"\bhttps? // t . co / ", "https://t.co/", text)
    return regex.sub(r" ?_ ?", "_", regex.sub(r"([@#]) ", r"\1", text))


def whole_tweet(text: str) -> str:
    """A text of SentiMix without what Twitter added: the retweet mark, the link and a cut-off word."""
    return regex.sub(r"^RT |\bhttps?[ :]//.*", "", regex.sub(r"\S* ?….*", "…", joined_handles(text)))


def ruhsold_rows(part: str) -> Iterator[Record]:
    for line in file_lines(f"haroonshakeel/roman_urdu_hate_speech/task_1_{part}.tsv"):
        text, _, label = line.rpartition("\t")
        if label in _ABUSE_LABELS:
            yield {"text": text, "label": _ABUSE_LABELS[label]}


def macd_rows(part: str) -> Iterator[Record]:
    comments = csv_table(f"ShareChatAI/MACD/dataset/hindi_{part}.csv")
    return _rows(comments.text, comments.label.map(_ABUSE_LABELS))


def roman_urdu_rows() -> Iterator[Record]:
    table = csv_table("Smat26/Roman-Urdu-Dataset/Dataset/Roman Urdu DataSet.csv", header=None)
    return _rows(table[0], table[1].replace("Neative", "Negative"))


def shop_review_rows() -> Iterator[Record]:
    table = csv_table(
        "Gardezi-Enterprises/AIML-Bilingual-Sentiment-Analysis-of-Daraz-Reviews/Daraz FYP Dataset.csv"
    )
    return _rows(table.Review, table.Sentiment)


def _rows(texts: pd.Series, labels: pd.Series) -> Iterator[Record]:
    return ({"text": text, "label": label} for text, label in zip(texts, labels, strict=True))


def _own_splits(read: Callable[[str], Iterator[Record]], train: str, validation: str) -> Callable[[], Splits]:
    return lambda: {"train": list(read(train)), "validation": list(read(validation))}


LABELLED_SOURCES = {
    "sentimix": LabelledSource(
        "SentiMix Hinglish, Patwa et al. 2020",
        f"A third party's copy. {NO_LICENCE}",
        _own_splits(sentimix_rows, "train_14k", "dev_3k"),
    ),
    "shop-reviews": LabelledSource(
        "Daraz reviews (Gardezi-Enterprises/AIML-Bilingual-Sentiment-Analysis-of-Daraz-Reviews)",
        NO_LICENCE,
        lambda: split_by_bucket({"train": list(shop_review_rows()), "test": []}),
    ),
    "roman-urdu": LabelledSource(
        "The Roman Urdu data set (Smat26/Roman-Urdu-Dataset)",
        "A third party's copy; see its source",
        lambda: {"train": list(roman_urdu_rows()), "validation": []},
    ),
    "ruhsold": LabelledSource(
        "RUHSOLD, Rizwan et al. 2020", "MIT", _own_splits(ruhsold_rows, "train", "validation")
    ),
    "macd": LabelledSource(
        "MACD, Gupta et al. 2022 (ShareChatAI/MACD)", "See its source", _own_splits(macd_rows, "train", "val")
    ),
}
