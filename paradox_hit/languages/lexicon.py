"""The English that bilinguals use for Hindi words and phrases. `lexicon.tsv` is model-written.

Its kinds of row:

    masculine, feminine, adjective
        A word in its dictionary form. `verb` is its English before करना; "-" forbids that.
    conjunct, action
        A word that is switched only before करना or होना, and one only before करना.
    transitive, intransitive, either
        A verb's stem. Its English takes करना, होना, or whichever the sentence calls for.
    phrase, opening, clause
        Words that do not inflect: anywhere, at the start of a clause, or as a whole clause.
    idiom
        Words that are not switched one by one.
    loan
        An English word in Devanagari.
    spelling
        The Roman spelling of a Hindi word that the transliterator takes for an English one, or spells oddly.

`a|b` gives a choice. In `hindi`, a word in brackets must be there but stays, and may be given by its English
or its kind. There `*` is any ending, `^` the edge of a clause, and `#` a number above one. The flags are
`back` (it may be switched to Hindi too), `ambiguous` (it has another meaning, so its neighbours must confirm
this one) and `reluctant` (people seldom switch it).
"""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from paradox_hit.languages import grammar
from paradox_hit.languages.grammar import FEMININE, MASCULINE, Ending, key

NOUNS = (MASCULINE, FEMININE)
VERBS = ("transitive", "intransitive", "either")
EDGE, SEVERAL = "^", "#"


class Entry(NamedTuple):
    kind: str
    hindi: str
    english: tuple[str, ...]
    plural: tuple[str, ...]
    verb: str
    flags: tuple[str, ...]


class Slot(NamedTuple):
    """What one word of a pattern may be."""

    names: frozenset[str]
    prefixes: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Slot":
        choices = [key(choice) for choice in text.strip("()").split("|")]
        return cls(frozenset(choices), tuple(choice[:-1] for choice in choices if choice.endswith("*")))

    def fits(self, names: Collection[str]) -> bool:
        return not self.names.isdisjoint(names) or any(name.startswith(self.prefixes) for name in names)


class Pattern(NamedTuple):
    """One form of an entry. `slots` has the `length` words that it covers, after `lead` words of context."""

    entry: Entry
    slots: tuple[Slot, ...]
    lead: int
    length: int
    number: str = grammar.SINGULAR


class Lexicon:
    """Its tables are looked up by `grammar.key`."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.patterns: defaultdict[str, list[Pattern]] = defaultdict(list)  # by the first word they cover
        self.verbs: defaultdict[str, list[tuple[Entry, Ending]]] = defaultdict(list)
        self.by_english: defaultdict[str, list[Entry]] = defaultdict(list)  # those that may be switched back
        self.names: defaultdict[str, set[str]] = defaultdict(set)  # a single word's kinds and English
        self.loans: dict[str, str] = {}
        self.spellings: dict[str, str] = {}
        for entry in entries:
            self._add(entry)
        for patterns in self.patterns.values():
            patterns.sort(key=lambda pattern: (-pattern.length, -len(pattern.slots)))

    def _add(self, entry: Entry) -> None:
        if "back" in entry.flags:
            for english in {entry.english[0], *entry.plural[:1], entry.verb} - {"", "-"}:
                self.by_english[english].append(entry)
        if entry.kind == "spelling":
            self.spellings[key(entry.hindi)] = entry.english[0]
        elif entry.kind == "loan" and " " not in entry.hindi:
            for form, number in grammar.noun_forms(entry.hindi, FEMININE).items():
                self.loans[key(form)] = (entry.english if number == grammar.SINGULAR else entry.plural)[0]
        elif entry.kind in VERBS:
            for ending in grammar.ENDINGS:
                self.verbs[key(ending.on(entry.hindi))].append((entry, ending))
                self.names[key(ending.on(entry.hindi))] |= {"verb", *entry.english}
        elif entry.kind in NOUNS:
            for form, number in grammar.noun_forms(entry.hindi, entry.kind).items():
                self._add_pattern(entry, form, number)
        else:
            for form in grammar.adjective_forms(entry.hindi) if entry.kind == "adjective" else [entry.hindi]:
                self._add_pattern(entry, form)

    def _add_pattern(self, entry: Entry, form: str, number: str = grammar.SINGULAR) -> None:
        words = form.split()
        if len(words) == 1 and entry.kind != "clause":
            self.names[key(form)] |= {entry.kind, *(name.lower() for name in entry.english)}
        for spelt in [words, [words[0], "-", *words[1:]]] if len(words) > 1 else [words]:  # as in बार-बार
            covered = [place for place, word in enumerate(spelt) if not word.startswith("(")]
            pattern = Pattern(entry, tuple(map(Slot.parse, spelt)), covered[0], len(covered), number)
            for name in pattern.slots[pattern.lead].names:
                self.patterns[name].append(pattern)


@cache
def shipped_lexicon() -> Lexicon:
    with Path(__file__).with_name("lexicon.tsv").open(encoding="utf-8", newline="") as file:
        return Lexicon(
            Entry(
                row["kind"],
                row["hindi"],
                tuple(row["english"].split("|")),
                tuple(filter(None, row["plural"].split("|"))),
                row["verb"],
                tuple(row["flags"].split()),
            )
            for row in csv.DictReader(file, delimiter="\t", restval="", quoting=csv.QUOTE_NONE)
        )
