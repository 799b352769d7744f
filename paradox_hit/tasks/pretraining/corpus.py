"""The text that `hit-hinglish-base` reads: masked, in both scripts, without repeats or held-out text."""

import random
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import NamedTuple

import regex
from tqdm.auto import tqdm

from modeling_hit.words import LINK, split_words
from paradox_hit.corpora import Cleaner, HeldOut, load_author_corpus, load_task_data
from paradox_hit.corpora.named.labelled_text import LABELLED_SOURCES
from paradox_hit.corpora.named.running_text import (
    TEXT_SOURCES,
    all_cs_pairs,
    assistant_requests,
    held_out_texts,
    service_chat,
)
from paradox_hit.corpora.same_text import copy_key
from paradox_hit.languages.scripts import is_devanagari
from paradox_hit.languages.variants import Words, in_other_script
from paradox_hit.training.cards import credit

HANDLE, ADDRESS = "@user", "https://link"
MODEL_WRITTEN = "model-written"
_HANDLES = regex.compile(r"(?:@\w+[ :]*)+")
_LONG_NUMBER = regex.compile(r"\d(?:[ -]?\d){6,}")
_UNESCAPE = Cleaner(urls=False, mentions=False, hashtags=False, emoji=False, digits=False, lowercase=False)
_PARALLEL_SETS = ("phinc", "translation-lince", "translation-hinglish-top")
_LONGEST = 64
_TO_DEVANAGARI, _TO_ROMAN = 0.15, 0.8  # the shares of texts that get a copy in the other script
_RAREST_CONVERTED = 2


class Text(NamedTuple):
    """`meaning` says the same in English or in Devanagari, which a multilingual encoder can read."""

    words: Words
    source: str
    meaning: str = ""


def masked_words(text: str) -> Words:
    """Without what could identify a person: handles, links, e-mail addresses and long numbers."""
    text = _HANDLES.sub(f"{HANDLE} ", LINK.sub(f" {ADDRESS} ", _UNESCAPE(text)))
    return split_words(_LONG_NUMBER.sub(lambda number: "0" * len(number[0]), text))


def load_held_out() -> HeldOut:
    reviews = (row["text"] for row in LABELLED_SOURCES["shop-reviews"].read()["validation"])
    texts = {*held_out_texts(), *reviews}
    return HeldOut(words for text in texts for words in (split_words(text), masked_words(text)))


def load_texts(held_out: HeldOut) -> list[Text]:
    texts: dict[str, Text] = {}
    for text, source, meaning in tqdm(_read(), desc="reading", unit=" texts", disable=None):
        words = masked_words(text)
        if len(words) > 1 and (key := copy_key(" ".join(words))) not in texts and words not in held_out:
            meaning = meaning or (text if 2 * sum(map(is_devanagari, words)) > len(words) else "")
            if not meaning or masked_words(meaning) not in held_out:
                texts[key] = Text(words[:_LONGEST], source, " ".join(masked_words(meaning)[:_LONGEST]))
    return list(texts.values())


def other_script_copies(texts: list[Text], held_out: HeldOut, rng: random.Random) -> list[Text]:
    def is_copied(text: Text) -> bool:
        if any(map(is_devanagari, text.words)):
            return rng.random() < _TO_ROMAN
        return text.meaning != " ".join(text.words) and rng.random() < _TO_DEVANAGARI  # not plain English

    chosen = list(filter(is_copied, texts))
    copies = in_other_script([text.words for text in chosen], rng, _RAREST_CONVERTED)
    return [
        text._replace(words=words)
        for text, words in zip(chosen, copies, strict=True)
        if words not in held_out
    ]


def source_credits(names: Iterable[str]) -> str:
    """A model card's list of its data."""

    def line(name: str) -> str:
        if name == MODEL_WRITTEN:
            return "Texts that a large language model wrote for this project. No person has checked them."
        source = TEXT_SOURCES.get(name)
        return f"`{name}`: {source.credit}. Terms: {source.terms}." if source else credit(name)

    return "\n".join(f"- {line(name)}" for name in names)


def _read() -> Iterator[tuple[str, str, str]]:
    """Texts with their sources and meanings. Those with a meaning come first, since repeats are dropped."""
    for source, english, hindi in _translations():
        yield hindi, source, english
        yield english, source, english
    for hindi, mixed in all_cs_pairs():
        yield mixed, "all-cs", hindi
    for name, text_source in TEXT_SOURCES.items():
        yield from ((text, name, "") for text in text_source.read())
    for name in ("ruhsold", "macd"):  # the generator's sources leave their abusive texts out
        yield from ((row["text"], name, "") for row in LABELLED_SOURCES[name].read()["train"])
    tweets = load_author_corpus("persona-twitter")
    for split in ("train", "occasional"):
        yield from ((text, "persona-twitter", "") for text in tweets[split]["text"][:])
    yield from ((text, MODEL_WRITTEN, "") for _, text in model_written("generation/model_written.tsv"))


def _translations() -> Iterator[tuple[str, str, str]]:
    for name in _PARALLEL_SETS:
        for row in load_task_data(name, "seq2seq")["train"].to_list():
            yield name, row["source"], row["target"]
    yield from (("assistant-requests", *pair) for pair in assistant_requests())
    yield from (("service-chat", english, hindi) for _, english, hindi in service_chat())
    for name in ("pairs", "messages"):
        for english, hinglish in model_written(f"generation/rewriting/model_written_{name}.tsv"):
            yield MODEL_WRITTEN, english, hinglish


def model_written(path: str) -> Iterator[list[str]]:
    """The rows of a table that ships in `paradox_hit`."""
    lines = files("paradox_hit").joinpath(path).read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines[1:])
