"""What the sentiment and the abuse classifier learn from, and what they are validated on."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from modeling_hit.words import split_words
from modeling_paradox import is_abusive
from paradox_hit.corpora import HeldOut, load_task_data
from paradox_hit.corpora.named.labelled_text import LABELLED_SOURCES, joined_handles
from paradox_hit.corpora.named.running_text import service_chat
from paradox_hit.corpora.splits import Record, Splits, split_by_bucket
from paradox_hit.languages.scripts import is_devanagari
from paradox_hit.languages.variants import in_other_script
from paradox_hit.tasks.hit.head import Example
from paradox_hit.tasks.pretraining.corpus import MODEL_WRITTEN, masked_words, model_written

_TO_DEVANAGARI = 0.3  # the share of Roman texts that get a copy. Every Devanagari text gets a Roman one.
_LONGEST = 96
_BUT = ("but", "but", "lekin", "lekin", "par", "magar", "however")
_SHORT = 12  # words of a text that may serve as a clause
# Abuse names these groups far more often than other text does, so the names are also put into harmless text.
_GROUPS = """
muslim muslims musalman musalmano islam hindu hindus hinduon sikh sardar isai christian jain buddhist parsi
yahudi jew jewish shia sunni ahmadi maulana molvi pandit dalit brahmin rajput yadav jat baniya adivasi aurat
aurton ladki larki ladkiyan mahila women girl mard ladka gay lesbian transgender kinnar bihari bengali punjabi
pathan sindhi kashmiri nepali indian pakistani pakistan bangladeshi black viklang maa behen beti baap biwi
मुस्लिम मुसलमान इस्लाम हिंदू हिन्दू सिख ईसाई दलित ब्राह्मण यादव आदिवासी औरत लड़की महिला किन्नर बिहारी मां बहन बेटी
""".split()  # noqa: SIM905


@dataclass
class Examples:
    """`natural` has each text once. `made` has repeats and composed texts, which only the network sees.

    The second stage stresses `tweets`, and `stressed` texts of kinds that the first stage often gets wrong.
    """

    natural: list[Example] = field(default_factory=list)
    made: list[Example] = field(default_factory=list)
    tweets: list[Example] = field(default_factory=list)
    stressed: list[Example] = field(default_factory=list)
    validation: dict[str, list[Example]] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)


class Collector:
    def __init__(self, held_out: HeldOut, leave_out: Sequence[str], rng: random.Random) -> None:
        self.examples, self._held_out, self._leave_out, self._rng = Examples(), held_out, leave_out, rng

    def add(self, name: str, splits: Splits, repeats: int = 1) -> list[Example]:
        """Take a source's rows, with copies in the other script, and return its training examples."""
        if validation := splits.get("validation"):
            self.examples.validation[name] = [
                Example(split_words(row["text"]), row["label"]) for row in validation
            ]
        rows = [] if name in self._leave_out else splits["train"]
        own = self._examples_of(rows)
        chosen = [
            one
            for one in own
            if any(map(is_devanagari, one.words)) or self._rng.random() < _TO_DEVANAGARI * repeats
        ]
        copies = in_other_script([one.words for one in chosen], self._rng, min_count=2)
        self.examples.natural += own
        self.examples.natural += self._usable(map(Example, copies, (one.target for one in chosen)))
        self.examples.made += own * (repeats - 1)
        self.examples.sources += [name] if own else []
        return own

    def stress(self, name: str, rows: Sequence[Record], most: int) -> None:
        """Take some of a source's rows for the second stage alone."""
        if name not in self._leave_out:
            own = self._examples_of(rows)
            self.examples.stressed += self._rng.sample(own, min(most, len(own)))
            self.examples.sources.append(name)

    def _examples_of(self, rows: Iterable[Record]) -> list[Example]:
        return self._usable(Example(masked_words(row["text"])[:_LONGEST], row["label"]) for row in rows)

    def _usable(self, examples: Iterable[Example]) -> list[Example]:
        return [one for one in examples if one.words and one.words not in self._held_out]


def sentiment_examples(held_out: HeldOut, leave_out: Sequence[str], rng: random.Random) -> Examples:
    collector = Collector(held_out, leave_out, rng)
    tweets = LABELLED_SOURCES["sentimix"].read()
    tweets["train"] = [{**row, "text": joined_handles(row["text"])} for row in tweets["train"]]
    collector.examples.tweets += collector.add("sentimix", tweets)
    collector.add("shop-reviews", LABELLED_SOURCES["shop-reviews"].read())
    collector.add("roman-urdu", LABELLED_SOURCES["roman-urdu"].read())
    collector.add("sentiment-hindi", _named_sentiment("sentiment-hindi"), repeats=2)
    collector.add("sentiment-hindi-reviews", _named_sentiment("sentiment-hindi-reviews"))
    written = collector.add(MODEL_WRITTEN, _model_written("sentiment"), repeats=2)
    collector.examples.stressed += _shortest(written) * 2
    collector.examples.made += _two_clauses(written, rng)
    return collector.examples


def abuse_examples(held_out: HeldOut, leave_out: Sequence[str], rng: random.Random) -> Examples:
    collector = Collector(held_out, leave_out, rng)
    collector.examples.tweets += collector.add("ruhsold", LABELLED_SOURCES["ruhsold"].read(), repeats=2)
    collector.add("macd", LABELLED_SOURCES["macd"].read())
    written = collector.add(MODEL_WRITTEN, _model_written("abuse"), repeats=3)
    collector.examples.stressed += _shortest(written) * 2
    requests = load_task_data("translation-hinglish-top", "seq2seq")
    reviews = LABELLED_SOURCES["shop-reviews"].read()
    messages = chain(*list(model_written("generation/rewriting/model_written_messages.tsv"))[::3])
    everyday = (text for _, text in list(model_written("generation/model_written.tsv"))[::8])
    opinions = (row["text"] for row in _model_written("sentiment")["train"])
    harmless = [
        *collector.add(
            "translation-hinglish-top",
            {split: _harmless(requests[split]["target"][:]) for split in ("train", "validation")},
        ),
        *collector.add("shop-reviews", {"train": _harmless(row["text"] for row in reviews["train"][::3])}),
        *collector.add(MODEL_WRITTEN, {"train": _harmless([*messages, *everyday, *opinions])}),
    ]
    collector.examples.made += _with_groups_and_insults(harmless, written, rng)
    # Rare words, such as dishes and brands, otherwise pass for insults.
    turns = dict.fromkeys(text for _, *texts in service_chat() for text in texts)
    collector.stress("service-chat", _harmless(turns), 7000)
    formal = (row["text"] for row in _named_sentiment("sentiment-hindi-reviews")["train"])
    collector.stress("sentiment-hindi-reviews", _harmless(formal), 1000)
    return collector.examples


def _shortest(examples: Iterable[Example]) -> list[Example]:
    """Texts of a word or two, which posts seldom are."""
    return [one for one in examples if len(one.words) <= 2]


def _harmless(texts: Iterable[str]) -> list[Record]:
    """Texts of a source without labels, where abuse is rare."""
    return [{"text": text, "label": "ok"} for text in texts if not is_abusive(text)]


def _named_sentiment(name: str) -> Splits:
    def rows(split: Iterable[Record]) -> list[Record]:
        return [{**row, "label": row["label"].title()} for row in split if row["label"] != "conflict"]

    data = load_task_data(name, "text-classification")
    return {split: rows(data[split].to_list()) for split in ("train", "validation")}


def _model_written(task: str) -> Splits:
    rows = model_written(f"tasks/text_classifiers/model_written_{task}.tsv")
    return split_by_bucket({"train": [{"text": text, "label": label} for label, text in rows], "test": []})


def _two_clauses(written: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """What follows "but" decides, and a neutral clause beside an opinion changes nothing."""
    clauses = [one for one in written if len(one.words) <= _SHORT and set(_BUT).isdisjoint(one.words)]
    for first, second in zip(clauses * 2, rng.sample(clauses * 2, 2 * len(clauses)), strict=True):
        if "Neutral" in (first.target, second.target) or first.target == second.target:
            if rng.random() < 0.3:
                label = first.target if second.target == "Neutral" else second.target
                yield Example([*first.words, *rng.choice([[], [","], ["."]]), *second.words], label)
        else:
            yield Example(
                [*first.words, *rng.choice([[], [","]]), rng.choice(_BUT), *second.words], second.target
            )


def _with_groups_and_insults(
    harmless: Sequence[Example], written: Sequence[Example], rng: random.Random
) -> Iterator[Example]:
    """A group's name leaves a text harmless, and a long polite text does not hide an insult."""
    insults = [one.words for one in written if one.target == "abusive"]
    for one in rng.sample(harmless, len(harmless) // 4):
        words = one.words[: rng.choice([0, 2, 4, _LONGEST, _LONGEST])]
        place = rng.randint(0, len(words))
        yield Example([*words[:place], rng.choice(_GROUPS), *words[place:]], "ok")
    for insult in insults * 2:
        parts = [insult, *(one.words for one in rng.sample(harmless, rng.randint(1, 2)))]
        yield Example([word for part in rng.sample(parts, len(parts)) for word in part], "abusive")
