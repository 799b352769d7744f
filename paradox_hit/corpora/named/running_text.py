"""Public Hindi, Urdu and Hinglish text without authors, by register: what the large generator reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import regex
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from paradox_hit.corpora import NAMED_SETS, load_author_corpus, load_task_data
from paradox_hit.corpora.named import readers
from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.named.labelled_text import (
    LABELLED_SOURCES,
    NO_LICENCE,
    csv_table,
    file_lines,
    macd_rows,
    roman_urdu_rows,
    ruhsold_rows,
    sentimix_rows,
    shop_review_rows,
    whole_tweet,
)
from paradox_hit.corpora.splits import Record, code_mixed_text

_ALL_CS = "ishan00/translation-for-code-switching-acl/data/All-CS/{}"
_SERVICE = "babangain/en_hi_chat_qna_translation/data/{}.csv"
_DAKSHINA = (
    "RishanthRajendhran/cs6910_assignment3/dakshina_dataset_v1.0/hi/romanized/hi.romanized.rejoined.{}.txt"
)


@dataclass(frozen=True)
class TextSource:
    """`is_edited` says that the source is grammatical and evenly spelt throughout."""

    register: str
    credit: str
    terms: str
    read: Callable[[], Iterator[str]]
    is_edited: bool = False


def _training_split(name: str) -> Iterator[str]:
    return map(code_mixed_text, load_task_data(name, NAMED_SETS[name].task)["train"].to_list())


def _named(name: str, register: str) -> TextSource:
    named = NAMED_SETS[name]
    return TextSource(register, named.credit, named.terms, partial(_training_split, name))


def _labelled(name: str, register: str, read: Callable[[], Iterator[str]]) -> TextSource:
    return TextSource(register, LABELLED_SOURCES[name].credit, LABELLED_SOURCES[name].terms, read)


def _hinglid() -> Iterator[str]:
    """Only these two files are public. Their tags are too poor for any task, so both serve as text."""
    for part in ("validation", "test"):
        rows = readers.tagged_words(fetch(f"l3cube-pune/code-mixed-nlp/L3Cube-HingLID/{part}.txt"))
        yield from map(code_mixed_text, rows)


def _sentimix(part: str) -> Iterator[str]:
    return (whole_tweet(row["text"]) for row in sentimix_rows(part))


def _not_abusive(read: Callable[[str], Iterator[Record]]) -> Iterator[str]:
    return (row["text"] for row in read("train") if row["label"] == "ok")


def _dialogue_turns() -> Iterator[str]:
    dialogues = csv_table("suyashsri010/Code-Mixed-TEXT-summarization/hinglish_training_data_5000_.csv")
    for dialogue in dialogues.transcript:
        yield from regex.split(r"#Person\d#:", dialogue)


def service_chat(part: str = "wmt20_csv/train") -> Iterator[tuple[str, str, str]]:
    """Each turn's speaker, its English and its Hindi."""
    for line in file_lines(_SERVICE.format(part)):
        *_, speaker, english, hindi = line.split("\t")
        yield speaker, english, hindi


def _customer_turns() -> Iterator[str]:
    return (hindi for speaker, _, hindi in service_chat() if speaker == "customer")


def all_cs_pairs() -> Iterator[tuple[str, str]]:
    """Hindi sentences, each with a code-mixed version of it."""
    return zip(file_lines(_ALL_CS.format("hi.train")), file_lines(_ALL_CS.format("en.train")), strict=True)


def assistant_requests() -> Iterator[tuple[str, str]]:
    """English and Hinglish.

    The collection mixes requests with chat and tweets, and translates other sets' held-out rows anew.
    """
    pairs = csv_table("prxdyu/hinglish_2_english/data/VALIDATION.csv")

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
    pairs = pairs[is_request.predict(pairs.english)]
    return zip(pairs.english, pairs.hinglish, strict=True)


# Left out: MaSaC, whose public copy has random words mixed into its lines; MultiSenti, whose handles have
# lost their @ and so cannot be masked; the sarcasm tweets of Swami et al., which are under the GPL; and the
# DSTC2 dialogues, which repeat a few sentences about restaurants.
TEXT_SOURCES: dict[str, TextSource] = {
    **{name: _named(name, "tweet") for name in ("phinc", "lid-hinglish", "ner-hindi", "sentiment-hindi")},
    "hinglid": TextSource("tweet", "L3Cube-HingLID (l3cube-pune/code-mixed-nlp)", "Non-commercial", _hinglid),
    "sentimix": _labelled("sentimix", "tweet", partial(_sentimix, "train_14k")),
    "ruhsold": _labelled("ruhsold", "tweet", partial(_not_abusive, ruhsold_rows)),
    "roman-urdu": _labelled("roman-urdu", "tweet", lambda: (row["text"] for row in roman_urdu_rows())),
    "macd": _labelled("macd", "tweet", partial(_not_abusive, macd_rows)),
    "translation-lince": _named("translation-lince", "chat"),
    "dialogsum": TextSource(
        "chat",
        "DialogSum, machine-translated (suyashsri010/Code-Mixed-TEXT-summarization)",
        f"{NO_LICENCE}; DialogSum is non-commercial",
        _dialogue_turns,
        is_edited=True,
    ),
    "all-cs": TextSource(
        "chat", "All-CS, Tarunesh et al. 2021", "MIT", partial(file_lines, _ALL_CS.format("en.train"))
    ),
    "translation-hinglish-top": _named("translation-hinglish-top", "request"),
    "assistant-requests": TextSource(
        "request",
        "English and Hinglish pairs (prxdyu/hinglish_2_english)",
        f"A third party's copy. {NO_LICENCE}",
        lambda: (hinglish for _, hinglish in assistant_requests()),
    ),
    "service-chat": TextSource(
        "request", "Customer-service chat, Gain et al. 2022", NO_LICENCE, _customer_turns
    ),
    "sentiment-hindi-reviews": _named("sentiment-hindi-reviews", "review"),
    "shop-reviews": _labelled("shop-reviews", "review", lambda: (row["text"] for row in shop_review_rows())),
}


def held_out_texts() -> Iterator[str]:
    """The validation and test texts of every named set, and of the sources above that have such splits."""
    for name, named in NAMED_SETS.items():
        splits = load_author_corpus(name) if named.task == "generation" else load_task_data(name, named.task)
        for row in [*splits["validation"].to_list(), *splits["test"].to_list()]:
            yield code_mixed_text(row)
            yield row.get("source", "")
    yield from _sentimix("dev_3k")
    yield from (row["text"] for row in [*ruhsold_rows("validation"), *macd_rows("val")])
    for part in ("en.valid", "hi.valid"):
        yield from file_lines(_ALL_CS.format(part))
    for part in ("wmt20_csv/valid", "wmt20_csv/test", "mmd_csv/valid", "mmd_csv/test"):
        for line in file_lines(_SERVICE.format(part)):
            yield from line.split("\t")[-2:]
    for part in ("dev.native", "dev.roman", "test.native", "test.roman"):
        yield from file_lines(_DAKSHINA.format(part))
