"""The corpus of `paradox-hinglish-large`: masked, without repeats, abuse or held-out text."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from random import Random
from typing import NamedTuple

import numpy as np
import regex
from datasets import Dataset, DatasetDict
from sklearn.feature_extraction.text import TfidfVectorizer
from tqdm.auto import tqdm

from modeling_hit.words import plain_words
from modeling_paradox import is_abusive
from paradox_hit.corpora import Cleaner, load_author_corpus, with_history
from paradox_hit.corpora.named.running_text import TEXT_SOURCES
from paradox_hit.languages.spelling import COMMON_SPELLINGS

logger = logging.getLogger(__name__)

REGISTERS = ["tweet", "chat", "request", "review"]
MODEL_WRITTEN = "model-written"
_SHARED_WORDS = 8  # in a row, with a held-out text, are too many
_MOST_WORDS = 70
_CLEANER = Cleaner()
_LEADING_DEBRIS = regex.compile(r"^(?:rt\b|\P{L})+")
_SPACE_BEFORE_PUNCTUATION = regex.compile(r" (?=[,.?!।])| (?=' (?:s|t|m|re|ll|ve|d)\b)|(?<= ') ")
_MASKED_INSIDE = regex.compile(r"[\d#]")
_WORD = regex.compile(r"[\p{L}\p{M}']+")
_CANDIDATE_TWEETS = 24
# These spellings are also words in their own right, so an author's use of them proves less.
_AMBIGUOUS = {"hai", "he", "me", "mai", "to", "or", "b", "v", "q", "bat", "pr", "lie", "ap"}


class Text(NamedTuple):
    """`has_gap` says that masking took a number or a hashtag out of it, and may have broken the sentence."""

    text: str
    register: str
    source: str
    has_gap: bool = False
    author: str | None = None
    history: tuple[str, ...] = ()


class TextFilter:
    """Lets each text pass once, unless it is abusive or overlaps one of the `held_out` texts."""

    def __init__(self, held_out: Iterable[str]) -> None:
        # Masking can make a text of, or split, a run of words, so both forms are held out.
        self.seen = {plain_words(form) for text in set(held_out) for form in {text, _CLEANER(text)}}
        self.held_out_runs = {run for words in self.seen for run in _runs(words)}
        self.dropped: Counter[str] = Counter()

    def passes(self, text: str) -> bool:
        words = plain_words(text)
        if not words or words in self.seen:
            reason = "empty, repeated or held out"
        elif not self.held_out_runs.isdisjoint(_runs(words)):
            reason = f"sharing {_SHARED_WORDS} words with a held-out text"
        elif is_abusive(text):
            reason = "abusive"
        else:
            self.seen.add(words)
            return True
        self.dropped[reason] += 1
        return False


def _runs(words: tuple[str, ...]) -> Iterator[int]:
    return (hash(words[start : start + _SHARED_WORDS]) for start in range(len(words) - _SHARED_WORDS + 1))


def load_authors(text_filter: TextFilter) -> tuple[DatasetDict, list[str]]:
    """`persona-twitter` with its histories, and all of its personas, even those that keep no text."""
    corpus = load_author_corpus("persona-twitter")
    personas = list(dict.fromkeys(corpus["train"]["author"][:]))
    for split in ("train", "occasional"):
        texts = corpus[split]["text"][:]
        corpus[split] = corpus[split].select(
            [row for row, text in enumerate(texts) if text_filter.passes(text)]
        )
    return with_history(corpus), personas


def load_public_texts(text_filter: TextFilter) -> list[Text]:
    texts = []
    for name, source in tqdm(TEXT_SOURCES.items(), desc="reading", disable=None):
        for raw in source.read():
            text = _SPACE_BEFORE_PUNCTUATION.sub("", _LEADING_DEBRIS.sub("", _CLEANER(raw)))
            if 1 < len(text.split()) <= _MOST_WORDS and text_filter.passes(text):
                has_gap = _MASKED_INSIDE.search(regex.sub(r"@\w+|http\S+", "", raw)) is not None
                texts.append(Text(text, source.register, name, has_gap))
    logger.info("Kept %d texts. Dropped: %s.", len(texts), dict(text_filter.dropped))
    return texts


def load_model_written(text_filter: TextFilter) -> list[Text]:
    """Short, grammatical texts that a large language model wrote for this corpus."""
    lines = (files(__package__) / "model_written.tsv").read_text(encoding="utf-8").splitlines()[1:]
    rows = ((register, _CLEANER(text)) for register, text in (line.split("\t") for line in lines))
    return [Text(text, register, MODEL_WRITTEN) for register, text in rows if text_filter.passes(text)]


def lend_to_authors(texts: Sequence[Text], tweets: Dataset, random: Random) -> list[Text]:
    """Give each text an author, so that personas and histories act in every register and at every fluency.

    Of some tweets drawn at random, the one most like the text becomes its history. The text gets that tweet's
    author, and is respelt as they would type it.
    """
    authors, written = tweets["author"][:], tweets["text"][:]
    used: dict[str, Counter[str]] = defaultdict(Counter)
    for author, tweet in zip(authors, written, strict=True):
        used[author].update(_WORD.findall(tweet))
    vectorizer = TfidfVectorizer(analyzer=_WORD.findall, sublinear_tf=True)
    known, new = vectorizer.fit_transform(written), vectorizer.transform(text.text for text in texts)
    drawn = np.random.default_rng(random.getrandbits(32)).integers(
        len(written), size=(_CANDIDATE_TWEETS, len(texts))
    )
    likeness = np.array([new.multiply(known[rows]).sum(1).A1 for rows in drawn])
    nearest = drawn[likeness.argmax(0), np.arange(len(texts))]
    return [
        text._replace(
            text=_respell(text.text, used[authors[row]], random), author=authors[row], history=(written[row],)
        )
        for text, row in zip(texts, nearest.tolist(), strict=True)
    ]


def _respell(text: str, used: Counter[str], random: Random) -> str:
    """Draw each word's spelling by how often an author has `used` it."""

    def spelling(word: regex.Match[str]) -> str:
        forms = COMMON_SPELLINGS.get(word[0], [word[0]])
        counts = [used[form] * (0.3 if form in _AMBIGUOUS and form != forms[0] else 1) for form in forms]
        return random.choices(forms, counts)[0] if any(counts) else word[0]

    return _WORD.sub(spelling, text)
