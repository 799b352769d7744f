"""Public Hindi, Urdu and Hinglish text without authors, by register: what the large generator reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pandas as pd
import regex
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from paradox_hit.corpora import NAMED_SETS, load_author_corpus, load_task_data
from paradox_hit.corpora.named import readers
from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.splits import code_mixed_text

_SENTIMIX = "guptaanuj166/Hinglish-Sentiment-Analysis/Hinglish_{}_split_conll.txt"
_RUHSOLD = "haroonshakeel/roman_urdu_hate_speech/task_1_{}.tsv"
_MACD = "ShareChatAI/MACD/dataset/hindi_{}.csv"
_ALL_CS = "ishan00/translation-for-code-switching-acl/data/All-CS/{}"
_SERVICE = "babangain/en_hi_chat_qna_translation/data/{}.csv"
_DAKSHINA = (
    "RishanthRajendhran/cs6910_assignment3/dakshina_dataset_v1.0/hi/romanized/hi.romanized.rejoined.{}.txt"
)
_NO_LICENCE = "No licence is stated"
_NOT_ABUSIVE = "1"  # in RUHSOLD and MACD


@dataclass(frozen=True)
class TextSource:
    """`is_edited` says that the source is grammatical and evenly spelt throughout."""

    register: str
    credit: str
    terms: str
    read: Callable[[], Iterator[str]]
    is_edited: bool = False


def _table(name: str, header: int | None = 0) -> pd.DataFrame:
    return pd.read_csv(fetch(name), header=header, dtype=str, keep_default_na=False)


def _lines(name: str) -> Iterator[str]:
    return iter(fetch(name).read_text(encoding="utf-8").splitlines())


def _training_split(name: str) -> Iterator[str]:
    return map(code_mixed_text, load_task_data(name, NAMED_SETS[name].task)["train"].to_list())


def _named(name: str, register: str) -> TextSource:
    named = NAMED_SETS[name]
    return TextSource(register, named.credit, named.terms, partial(_training_split, name))


def _hinglid() -> Iterator[str]:
    """Only these two files are public. Their tags are too poor for any task, so both serve as text."""
    for part in ("validation", "test"):
        rows = readers.tagged_words(fetch(f"l3cube-pune/code-mixed-nlp/L3Cube-HingLID/{part}.txt"))
        yield from map(code_mixed_text, rows)


def _sentimix(part: str) -> Iterator[str]:
    """The source cut handles, hashtags and links into pieces. Joined again, cleaning finds them."""
    for row in readers.labelled_words(fetch(_SENTIMIX.format(part))):
        text = regex.sub(r" ?_ ?", "_", regex.sub(r"([@#]) ", r"\1", row["text"]))
        yield regex.sub(r"^RT |\bhttps? //.*", "", regex.sub(r"\S* ?….*", "…", text))


def _ruhsold(part: str, every_label: bool = False) -> Iterator[str]:
    for line in _lines(_RUHSOLD.format(part)):
        text, _, label = line.rpartition("\t")
        if every_label or label == _NOT_ABUSIVE:
            yield text


def _macd() -> Iterator[str]:
    comments = _table(_MACD.format("train"))
    return iter(comments.text[comments.label == _NOT_ABUSIVE])


def _dialogue_turns() -> Iterator[str]:
    dialogues = _table("suyashsri010/Code-Mixed-TEXT-summarization/hinglish_training_data_5000_.csv")
    for dialogue in dialogues.transcript:
        yield from regex.split(r"#Person\d#:", dialogue)


def _customer_turns() -> Iterator[str]:
    for line in _lines(_SERVICE.format("wmt20_csv/train")):
        *_, speaker, _, hindi = line.split("\t")
        if speaker == "customer":
            yield hindi


def _assistant_requests() -> Iterator[str]:
    """The collection mixes requests with chat and tweets, and translates other sets' held-out rows anew."""
    pairs = _table("prxdyu/hinglish_2_english/data/VALIDATION.csv")

    def letters(text: str) -> str:
        return regex.sub("[^a-z]", "", text.lower())

    sets = [
        load_task_data(name, "seq2seq") for name in ("translation-hinglish-top", "translation-lince", "phinc")
    ]
    known = {letters(text) for splits in sets for split in splits.values() for text in split["source"][:]}
    pairs = pairs[~pairs.english.map(letters).isin(known)]
    requests, chat, tweets = (splits["train"]["source"][:] for splits in sets)
    is_request = make_pipeline(TfidfVectorizer(), LinearSVC(class_weight="balanced", random_state=0))
    is_request.fit([*requests, *chat, *tweets], [True] * len(requests) + [False] * (len(chat) + len(tweets)))
    return iter(pairs.hinglish[is_request.predict(pairs.english)])


# Left out: MaSaC, whose public copy has random words mixed into its lines; MultiSenti, whose handles have
# lost their @ and so cannot be masked; the sarcasm tweets of Swami et al., which are under the GPL; and the
# DSTC2 dialogues, which repeat a few sentences about restaurants.
TEXT_SOURCES: dict[str, TextSource] = {
    **{name: _named(name, "tweet") for name in ("phinc", "lid-hinglish", "ner-hindi", "sentiment-hindi")},
    "hinglid": TextSource("tweet", "L3Cube-HingLID (l3cube-pune/code-mixed-nlp)", "Non-commercial", _hinglid),
    "sentimix": TextSource(
        "tweet",
        "SentiMix Hinglish, Patwa et al. 2020",
        f"A third party's copy. {_NO_LICENCE}",
        partial(_sentimix, "train_14k"),
    ),
    "ruhsold": TextSource("tweet", "RUHSOLD, Rizwan et al. 2020", "MIT", partial(_ruhsold, "train")),
    "roman-urdu": TextSource(
        "tweet",
        "The Roman Urdu data set (Smat26/Roman-Urdu-Dataset)",
        "A third party's copy; see its source",
        lambda: iter(_table("Smat26/Roman-Urdu-Dataset/Dataset/Roman Urdu DataSet.csv", header=None)[0]),
    ),
    "macd": TextSource("tweet", "MACD, Gupta et al. 2022 (ShareChatAI/MACD)", "See its source", _macd),
    "translation-lince": _named("translation-lince", "chat"),
    "dialogsum": TextSource(
        "chat",
        "DialogSum, machine-translated (suyashsri010/Code-Mixed-TEXT-summarization)",
        f"{_NO_LICENCE}; DialogSum is non-commercial",
        _dialogue_turns,
        is_edited=True,
    ),
    "all-cs": TextSource(
        "chat", "All-CS, Tarunesh et al. 2021", "MIT", partial(_lines, _ALL_CS.format("en.train"))
    ),
    "translation-hinglish-top": _named("translation-hinglish-top", "request"),
    "assistant-requests": TextSource(
        "request",
        "English and Hinglish pairs (prxdyu/hinglish_2_english)",
        f"A third party's copy. {_NO_LICENCE}",
        _assistant_requests,
    ),
    "service-chat": TextSource(
        "request", "Customer-service chat, Gain et al. 2022", _NO_LICENCE, _customer_turns
    ),
    "sentiment-hindi-reviews": _named("sentiment-hindi-reviews", "review"),
    "shop-reviews": TextSource(
        "review",
        "Daraz reviews (Gardezi-Enterprises/AIML-Bilingual-Sentiment-Analysis-of-Daraz-Reviews)",
        _NO_LICENCE,
        lambda: iter(
            _table(
                "Gardezi-Enterprises/AIML-Bilingual-Sentiment-Analysis-of-Daraz-Reviews/Daraz FYP Dataset.csv"
            ).Review
        ),
    ),
}


def held_out_texts() -> Iterator[str]:
    """The validation and test texts of every named set, and of the sources above that have such splits."""
    for name, named in NAMED_SETS.items():
        splits = load_author_corpus(name) if named.task == "generation" else load_task_data(name, named.task)
        for row in [*splits["validation"].to_list(), *splits["test"].to_list()]:
            yield code_mixed_text(row)
            yield row.get("source", "")
    yield from _sentimix("dev_3k")
    yield from _ruhsold("validation", every_label=True)
    yield from _table(_MACD.format("val")).text
    for part in ("en.valid", "hi.valid"):
        yield from _lines(_ALL_CS.format(part))
    for part in ("wmt20_csv/valid", "wmt20_csv/test", "mmd_csv/valid", "mmd_csv/test"):
        for line in _lines(_SERVICE.format(part)):
            yield from line.split("\t")[-2:]
    for part in ("dev.native", "dev.roman", "test.native", "test.roman"):
        yield from _lines(_DAKSHINA.format(part))
