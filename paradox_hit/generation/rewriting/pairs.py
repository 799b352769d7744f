"""The translator's corpus: English and Hinglish pairs, short, masked, evenly spelt and not held out."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import chain
from random import Random
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from modeling_hit.speller import DEVANAGARI_WORD, ROMAN_WORD
from modeling_hit.words import split_words
from paradox_hit.corpora import load_task_data
from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.named.readers import tabbed_lines
from paradox_hit.corpora.same_text import copy_key
from paradox_hit.corpora.splits import Record
from paradox_hit.generation.large_corpus import MODEL_WRITTEN, TextFilter, load_model_written
from paradox_hit.generation.rewriting.facts import PLACEHOLDER, mask_pair
from paradox_hit.generation.rewriting.frames import framed_pairs
from paradox_hit.generation.rewriting.translator import masked_words
from paradox_hit.generation.rewriting.word_alignment import alignment_weights
from paradox_hit.languages.scripts import romanize, shipped_transliterator

logger = logging.getLogger(__name__)

# No pair on these subjects of Hinglish-TOP is trained on, so that they can show how new ones fare.
HELD_OUT_DOMAINS = ("music", "timer")
_HELD_OUT_WORDS = regex.compile(
    r"(?i)\b(?:timers?|stopwatch|countdown|music|songs?|playlists?|albums?|radio|spotify|pandora)\b"
)
_TOP = "google-research-datasets/Hinglish-TOP-Dataset/Dataset/Human Annotated Data/{}.tsv"
_SENTENCE_END = regex.compile(r"(?<=[.?!।])(?<!\b(?:Mr|Mrs|Dr|Rs|St|[apAP]\.[mM])\.) +(?=\p{L})")
_FINAL_MARK = regex.compile(r"[ .?!।]*$")
_CLAUSE_OPENERS = ("", ",", ".", "?", "!", "kya", "agar", "ki", "taki", "taaki", "aur", "lekin", "toh", "jab")
_MOST_WORDS = 26
_EVERYDAY_COUNT = 4  # in the generator's model-written texts. A rarer Hindi word gives way to the English.
_LIKELY = 0.1  # a translation probability
_HELD_OUT_EVERY = 40  # of the model-written pairs, for validation
FRAMED = "framed"
SHORT_SENTENCES = "model_written_pairs.tsv"  # on many services, and small talk
MESSAGES = "model_written_messages.tsv"  # as customers send them, mostly of two clauses
# Ways to put a clause {0} and a clause {1} into a sentence. Only the first few take a question as {1}.
_BEFORE_ANY_CLAUSE = [
    *[("{0} , {1}", "{0} , {1}")] * 3,
    ("{0} , so {1}", "{0} , toh {1}"),
    ("{0} , but {1}", "{0} , lekin {1}"),
    ("hi , {1}", "hi , {1}"),
    ("sorry , {1}", "sorry , {1}"),
]
_BEFORE_A_STATEMENT = [
    *_BEFORE_ANY_CLAUSE,
    *[("{0} and {1}", "{0} aur {1}"), ("{0} but {1}", "{0} lekin {1}")] * 3,
    ("{0} , and {1}", "{0} , aur {1}"),
    ("{0} and now {1}", "{0} aur ab {1}"),
    ("{0} because {1}", "{0} kyunki {1}"),
    ("{0} even though {1}", "{0} jabki {1}"),
    ("{0} , so {1}", "{0} , isliye {1}"),
    ("{0} , yet {1}", "{0} , phir bhi {1}"),
    ("I think {1}", "mujhe lagta hai {1}"),
    ("it looks like {1}", "lagta hai {1}"),
    ("I was told that {1}", "mujhe bataya gaya tha ki {1}"),
    ("they said {1}", "unhone kaha ki {1}"),
]


class Pair(NamedTuple):
    english: list[str]
    hinglish: list[str]
    source: str


def top_rows(split: str) -> list[Record]:
    """Hinglish-TOP with each request's domain and intent, which the named sets leave out."""
    rows = tabbed_lines(fetch(_TOP.format(split)), header=True, english=0, hinglish=1, parse=2, domain=-1)
    return [{**row, "intent": row["parse"].split()[0].removeprefix("[IN:")} for row in rows]


def _training_split(name: str) -> Iterator[tuple[str, str]]:
    rows = load_task_data(name, "seq2seq")["train"]
    return zip(rows["source"][:], rows["target"][:], strict=True)


def _top() -> Iterator[tuple[str, str]]:
    rows = (row for row in top_rows("train") if row["domain"] not in HELD_OUT_DOMAINS)
    return ((row["english"], row["hinglish"]) for row in rows)


def _assistant_requests() -> Iterator[tuple[str, str]]:
    """The collection has no labels. A classifier finds its chat, its tweets and the held-out domains."""
    pairs = pd.read_csv(fetch("prxdyu/hinglish_2_english/data/VALIDATION.csv"), keep_default_na=False)
    examples = [(row["english"], row["domain"]) for row in top_rows("train")]
    for name in ("translation-lince", "phinc"):
        examples += [(english, "other") for english, _ in _training_split(name)]
    domain_of = make_pipeline(TfidfVectorizer(), LinearSVC(class_weight="balanced", random_state=0))
    domains = domain_of.fit(*zip(*examples, strict=True)).predict(pairs.english)
    pairs = pairs[~np.isin(domains, ["other", *HELD_OUT_DOMAINS])]
    return zip(pairs.english, pairs.hinglish, strict=True)


def _in_devanagari(name: str, english: int, hindi: int) -> Iterator[tuple[str, str]]:
    rows = list(tabbed_lines(fetch(name), english=english, hindi=hindi))
    rows = [row for row in rows if DEVANAGARI_WORD.search(row["hindi"])]
    return zip((row["english"] for row in rows), romanize(row["hindi"] for row in rows), strict=True)


PUBLIC_PAIRS: dict[str, Callable[[], Iterator[tuple[str, str]]]] = {
    "translation-hinglish-top": _top,
    "assistant-requests": _assistant_requests,
    "translation-lince": lambda: _training_split("translation-lince"),
    "service-chat": lambda: _in_devanagari(
        "babangain/en_hi_chat_qna_translation/data/wmt20_csv/train.csv", -2, -1
    ),
    "tatoeba": lambda: _in_devanagari("yntapse/Translation-tool/hindi.txt", 0, 1),
}


def load_public_pairs(text_filter: TextFilter) -> list[Pair]:
    pairs = [
        pair for name, read in PUBLIC_PAIRS.items() for pair in sentence_pairs(read(), name, text_filter)
    ]
    everyday = Counter(word for text in load_model_written(TextFilter([])) for word in split_words(text.text))
    pairs = _switch_rare_words(_respell(pairs, everyday), everyday)
    logger.info("Public pairs: %s.", dict(Counter(pair.source for pair in pairs)))
    return pairs


def read_model_written_pairs(
    names: Sequence[str] = (SHORT_SENTENCES, MESSAGES),
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The pairs that a large language model wrote: those for training, and those for validation."""
    training: list[tuple[str, str]] = []
    validation: list[tuple[str, str]] = []
    tables = ((files(__package__) / name).read_text(encoding="utf-8").splitlines()[1:] for name in names)
    for english, hinglish in (line.split("\t") for line in chain.from_iterable(tables)):
        is_held_out = crc32(copy_key(english).encode()) % _HELD_OUT_EVERY == 0
        (validation if is_held_out else training).append((english, hinglish))
    return training, validation


def load_model_written_pairs(
    text_filter: TextFilter, names: Sequence[str] = (SHORT_SENTENCES, MESSAGES)
) -> tuple[list[Pair], list[Pair]]:
    """The same, masked and split into sentences."""
    training, validation = read_model_written_pairs(names)
    held_out = list(
        sentence_pairs(validation, MODEL_WRITTEN, text_filter)
    )  # first, so that no copy passes later
    return list(sentence_pairs(training, MODEL_WRITTEN, text_filter)), held_out


def make_framed_pairs(count: int, text_filter: TextFilter, random: Random) -> list[Pair]:
    return list(sentence_pairs(framed_pairs(count, random), FRAMED, text_filter))


def join_pairs(pairs: Sequence[Pair], count: int, random: Random) -> list[Pair]:
    """Up to `count` longer sentences, from short pairs. Both languages keep the clauses in the same order."""
    short = [pair for pair in pairs if 3 < len(pair.english) <= 10 and pair.english[-1] in ".?"]
    statements = [pair for pair in short if pair.english[-1] == "."]
    joined: list[Pair] = []
    for _ in range(count):
        first, second = random.choice(statements), random.choice(short)
        if set(filter(PLACEHOLDER.fullmatch, first.english)) & set(second.english):
            continue
        english, hinglish = random.choice(
            _BEFORE_A_STATEMENT if second.english[-1] == "." else _BEFORE_ANY_CLAUSE
        )
        opening = second.english[0] if regex.match(r"I\b", second.english[0]) else second.english[0].lower()
        english = english.format(" ".join(first.english[:-1]), " ".join([opening, *second.english[1:]]))
        hinglish = hinglish.format(" ".join(first.hinglish[:-1]), " ".join(second.hinglish))
        joined.append(Pair(english.split(), hinglish.split(), "joined"))
    return joined


def load_validation_requests() -> list[Pair]:
    """A third of Hinglish-TOP's validation split, without the held-out domains."""
    rows = [row for row in top_rows("validation")[::3] if row["domain"] not in HELD_OUT_DOMAINS]
    return [to_pair(row["english"], row["hinglish"], "translation-hinglish-top") for row in rows]


def to_pair(english: str, hinglish: str, source: str) -> Pair:
    """Both sides masked and split into words, with the final punctuation of the English."""
    mark = _FINAL_MARK.search(english)
    hinglish = _FINAL_MARK.sub("", hinglish).replace("।", ".") + (mark[0] if mark else "")
    english, hinglish = mask_pair(english, hinglish)
    return Pair(masked_words(english), masked_words(hinglish), source)


def sentence_pairs(rows: Iterable[tuple[str, str]], source: str, text_filter: TextFilter) -> Iterator[Pair]:
    """Each new pair that is not held out, a sentence at a time where both sides have equally many."""
    for english, hinglish in rows:
        if _HELD_OUT_WORDS.search(english) or copy_key(english) == copy_key(hinglish):
            continue
        if not (text_filter.passes(english) and text_filter.passes(hinglish)):
            continue
        left, right = _SENTENCE_END.split(english), _SENTENCE_END.split(hinglish)
        is_split = len(left) == len(right) > 1
        for one, other in zip(left, right, strict=True) if is_split else [(english, hinglish)]:
            if is_split and not text_filter.passes(one):
                continue
            pair = to_pair(one, other, source)
            shorter, longer = sorted([len(pair.english), len(pair.hinglish)])
            if shorter > 0 and longer <= min(_MOST_WORDS, 1.7 * shorter + 2):
                yield pair


def _translated(pair: Pair) -> Iterator[str]:
    """The words of the Hinglish, in lower case, that the English lacks."""
    english = {word.lower() for word in pair.english}
    return (
        word for word in map(str.lower, pair.hinglish) if word not in english and ROMAN_WORD.fullmatch(word)
    )


def _respell(pairs: Sequence[Pair], everyday: Counter[str]) -> list[Pair]:
    """Give the spellings of a Hindi word the one that is commonest in the model-written texts."""
    counts = Counter(chain.from_iterable(map(_translated, pairs)))
    known = shipped_transliterator().speller.word_model.hindi
    readings = {word: max(known[word], key=known[word].__getitem__) for word in counts if known.get(word)}
    standard = {word: word for word in counts}
    for key in (lambda word: readings.get(word, word), _skeleton):
        ranked = sorted(set(standard.values()), key=lambda word: (everyday[word], counts[word], word))
        best = {key(word): word for word in ranked}
        # A spelling that those texts use too is a word of its own, as `kam` is beside `kaam`.
        standard = {
            typed: word if everyday[word] >= _EVERYDAY_COUNT else best[key(word)]
            for typed, word in standard.items()
        }
    standard |= {"me": "mein", "to": "toh", "he": "hai", "or": "aur"}  # and these are English words there
    respelt = []
    for pair in pairs:
        changed = {word: standard[word] for word in _translated(pair)}
        words = [changed.get(word.lower(), word) for word in pair.hinglish]
        respelt.append(pair._replace(hinglish=list(_tell_main_from_mein(pair.english, words))))
    return respelt


def _skeleton(word: str) -> str:
    """The same for `baje`, `bajhe` and `bajje`."""
    return regex.sub(r"(.)\1+", r"\1", regex.sub("(?<=[^aeiou])h", "", word))


def _tell_main_from_mein(english: Sequence[str], hinglish: Sequence[str]) -> Iterator[str]:
    """People type "I" and "in" alike, and the second as the English `me`."""
    source = f" {' '.join(english).lower()} "
    has_speaker = regex.search(r" i(?:'\w+)? ", source) is not None
    for before, word in zip(["", *hinglish], hinglish, strict=False):
        is_english = (word.lower() == "main" and " main " in source) or f" {before} {word} ".lower() in source
        if word.lower() not in ("main", "mein", "me") or is_english:
            yield word
        elif before.lower() in _CLAUSE_OPENERS:
            yield "main"
        else:
            yield "main" if has_speaker and word.lower() == "main" else "mein"


def _switch_rare_words(pairs: Sequence[Pair], everyday: Counter[str]) -> list[Pair]:
    """Put the English word in place of a bookish or misspelt one, and drop the pairs that translate badly."""
    english, hinglish = [pair.english for pair in pairs], [pair.hinglish for pair in pairs]
    kept = []
    for pair, forward, backward in zip(
        pairs, alignment_weights(english, hinglish), alignment_weights(hinglish, english), strict=True
    ):
        weights, translated = np.sqrt(forward * backward.T), set(_translated(pair))
        words = list(pair.hinglish)
        for place, word in enumerate(map(str.lower, pair.hinglish)):
            match = int(weights[place].argmax())
            is_mutual = weights[:, match].argmax() == place and weights[place, match] > _LIKELY
            is_content = pair.english[match].lower() not in ENGLISH_STOP_WORDS
            if word in translated and everyday[word] < _EVERYDAY_COUNT and is_mutual and is_content:
                words[place] = pair.english[match]
        if translated and min((weights.max(0) > _LIKELY).mean(), (weights.max(1) > _LIKELY).mean()) >= 0.5:
            kept.append(pair._replace(hinglish=words))
    return kept
