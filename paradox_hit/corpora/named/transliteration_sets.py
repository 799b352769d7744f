"""Public words and sentences that are given in both Roman and Devanagari script, and Devanagari text."""

import csv
import json
from collections.abc import Iterator
from typing import NamedTuple

from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.named.readers import tagged_words

_DAKSHINA_WORDS = "karan757527/DA6401_Assignment3/hi.translit.sampled.{split}.tsv"
_DAKSHINA_SENTENCES = (
    "RishanthRajendhran/cs6910_assignment3/dakshina_dataset_v1.0/hi/romanized/"
    "hi.romanized.rejoined.{split}.{script}.txt"
)
_AKSHARANTAR = "nileshtiwari1311/cs6910-assignment3/aksharantar_sampled/hin/hin_train.csv"
_FIRE = "bsantraigi/Tensorflow-RNN-Tutorials/data/Hindi - Word Transliteration Pairs 1.txt"
_UD_WORDS = "microsoft/GLUECoS/Data/Processed_Data/POS_EN_HI_UD/Romanized/{split}.txt"
_UD_ANNOTATIONS = "CodeMixedUniversalDependencies/UD_Hindi_English/{split}-annot.json"
_ALL_CS = "ishan00/translation-for-code-switching-acl/data/All-CS/{side}.train"
_MACD = "ShareChatAI/MACD/dataset/hindi_train.csv"
_SERVICE_CHAT = "babangain/en_hi_chat_qna_translation/data/wmt20_csv/train.csv"
_TATOEBA = "yntapse/Translation-tool/hindi.txt"
_FILE_SPLITS = {"train": "train", "validation": "dev", "test": "test"}

CREDITS = (
    "Dakshina's Hindi lexicon, Roark et al. 2020 (a copy in karan757527/DA6401_Assignment3). "
    "Terms: CC BY-SA 4.0.",
    "A sample of Aksharantar, Madhani et al. 2023 (a copy in nileshtiwari1311/cs6910-assignment3). "
    "Terms: those that its paper gives.",
    "The Hindi word pairs of FIRE 2013 (a copy in bsantraigi/Tensorflow-RNN-Tutorials). "
    "Terms: no licence is stated.",
    "All-CS, Tarunesh et al. 2021 (ishan00/translation-for-code-switching-acl). Terms: MIT.",
    "The Hindi comments of MACD, Gupta et al. 2022 (ShareChatAI/MACD). Terms: those of that repository.",
    "Customer-service chat, Gain et al. 2022 (babangain/en_hi_chat_qna_translation). "
    "Terms: no licence is stated.",
    "Hindi sentences by the contributors of Tatoeba (a copy in yntapse/Translation-tool). Terms: CC BY.",
)


class WordPair(NamedTuple):
    roman: str
    devanagari: str
    attestations: int = 1


class AnnotatedWord(NamedTuple):
    """`norm` is a Hindi word in Devanagari, or any other word in its standard spelling."""

    typed: str
    language: str
    norm: str


def dakshina_words(split: str) -> list[WordPair]:
    rows = _rows(_DAKSHINA_WORDS.format(split=_FILE_SPLITS[split]))
    return [WordPair(roman, devanagari, int(count)) for devanagari, roman, count in rows]


def dakshina_sentences(split: str) -> list[tuple[str, str]]:
    """Wikipedia sentences in Roman and in Devanagari script. There is no training split."""
    roman, devanagari = (
        _lines(_DAKSHINA_SENTENCES.format(split=_FILE_SPLITS[split], script=script))
        for script in ("roman", "native")
    )
    return list(zip(roman, devanagari, strict=True))


def aksharantar_words() -> list[WordPair]:
    return [WordPair(roman, devanagari) for roman, devanagari in _rows(_AKSHARANTAR, ",")]


def fire_words() -> list[WordPair]:
    return [WordPair(roman, devanagari) for roman, devanagari in _rows(_FIRE)]


def ud_tweets(split: str) -> list[list[AnnotatedWord]]:
    """The tweets of `pos-hindi-ud`, without the validation and test tweets that repeat a training one."""
    annotations = json.loads(fetch(_UD_ANNOTATIONS.format(split=_FILE_SPLITS[split])).read_text("utf-8"))
    # The annotations hold only each word's first letter, and the file of words holds no tweet id.
    by_initials = {_initials(tweet["tweet"]): tweet for tweet in annotations.values()}
    seen = set() if split == "train" else {" ".join(words).lower() for words in _ud_words("train")}
    return [
        [
            AnnotatedWord(word, language, word if norm == "_" else norm)
            for word, language, norm in zip(words, tweet["lid"], tweet["norm"], strict=True)
        ]
        for words in _ud_words(split)
        if (tweet := by_initials.get(_initials(words))) and " ".join(words).lower() not in seen
    ]


def devanagari_texts() -> dict[str, list[str]]:
    """The training texts of four sets whose Hindi is in Devanagari, by the set's name."""
    with fetch(_MACD).open(encoding="utf-8", newline="") as file:
        comments = [row["text"] for row in csv.DictReader(file)]
    return {
        "all-cs": [line for side in ("hi", "en") for line in _lines(_ALL_CS.format(side=side))],
        "macd": comments,
        "service-chat": [row[-1] for row in _rows(_SERVICE_CHAT)],
        "tatoeba": [row[1] for row in _rows(_TATOEBA)],
    }


def _ud_words(split: str) -> Iterator[list[str]]:
    return (row["tokens"] for row in tagged_words(fetch(_UD_WORDS.format(split=split))))


def _initials(words: list[str]) -> tuple[str, ...]:
    return tuple(word[0].lower() for word in words)


def _lines(name: str) -> list[str]:
    return fetch(name).read_text("utf-8-sig").removesuffix("\n").split("\n")


def _rows(name: str, separator: str = "\t") -> Iterator[list[str]]:
    return ([cell.strip() for cell in line.split(separator)] for line in _lines(name) if line.strip())
