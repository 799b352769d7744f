"""Write a text again as Hinglish, in a chosen mix, script and spelling, and keep its meaning."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple, Self, TypedDict, Unpack, overload

from modeling_paradox import Persona, mixing_request
from paradox_hit.corpora.lines import MAX_TEXT_CHARACTERS
from paradox_hit.errors import InputError
from paradox_hit.generation.loading import default_generator, load_generator
from paradox_hit.generation.rewriting import from_english
from paradox_hit.generation.rewriting.check import REPEAT, UNMIXED, Verdict, check_switches, weakest
from paradox_hit.generation.rewriting.facts import Span, fact_spans, fixed_expressions, merged
from paradox_hit.generation.rewriting.from_english import Option
from paradox_hit.generation.rewriting.reading import analyse, spell, split
from paradox_hit.generation.rewriting.translator import Translator
from paradox_hit.languages.scripts import is_devanagari, shipped_transliterator
from paradox_hit.languages.spelling import COMMON_SPELLINGS
from paradox_hit.languages.switch_points import ENGLISH, HINDI, OTHER, Word
from paradox_hit.languages.switching import NEAR_ENOUGH, USUAL_SHARE, switch

MOST_VERSIONS = 32
_TEXTS_PER_BATCH = 256
_ATTEMPTS_PER_VERSION = 4
_HOPELESS = 0.1  # a score
_MOSTLY_ENGLISH = 0.45  # a lower share needs whole clauses in English

PersonaName = Persona | Mapping[str, float] | str | int | None


class RewrittenWord(NamedTuple):
    """`word` is `text[start:end]`, and stands for `source[source_start:source_end]`, or for nothing."""

    word: str
    language: str
    start: int
    end: int
    source_start: int | None
    source_end: int | None


class Rewrite(NamedTuple):
    """`score` runs from 0 to 1, and `problems` says why a rewrite has not `passed` the check.

    `language_share` is the share of Hindi that the language tagger finds in `text`, if it finds a language.
    """

    text: str
    source: str
    score: float
    passed: bool
    problems: list[str]
    language_share: float | None
    words: list[RewrittenWord]


@dataclass(frozen=True)
class Style:
    """How to write. Without a script each text keeps its own. `spellings` are a `Persona`'s."""

    language_share: float | None = None
    devanagari: bool | None = None
    spellings: Mapping[str, str] = field(default_factory=dict)


class _Options(TypedDict, total=False):
    persona: PersonaName
    language_share: float | None
    script: str | None
    protect: str | Iterable[str]
    seed: int


class Rewriter:
    """One text gives one `Rewrite`, and many texts give a list. Both calls take these keywords:

    Args:
        persona: Whose mix, script and spellings to use: a name, a `Persona`, or names with weights to blend.
        language_share: The share of Hindi words, from 0 to 1. It overrules the persona's.
        script: "roman" or "devanagari", for the Hindi words. It overrules the persona's.
        protect: Words and phrases that must come back exactly.
        seed: With the same seed, a text gets the same result wherever it stands in a list.
    """

    def __init__(self, translator: Translator, personas: str | Path | None = None) -> None:
        """`personas` is a folder of saved personas."""
        self.translator, self.personas_dir = translator, personas
        self._personas: dict[str, Persona] = {}

    @classmethod
    def from_pretrained(
        cls, name: str | None = None, device: str = "cpu", personas: str | Path | None = None
    ) -> Self:
        """`name` is the translator's folder or Hub id. None is the released one."""
        return cls(Translator.from_pretrained(name, device), personas)

    @overload
    def __call__(self, texts: str, **options: Unpack[_Options]) -> Rewrite: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, texts: Iterable[str], **options: Unpack[_Options]) -> list[Rewrite]: ...
    def __call__(
        self,
        texts: str | Iterable[str],
        *,
        persona: PersonaName = None,
        language_share: float | None = None,
        script: str | None = None,
        protect: str | Iterable[str] = (),
        seed: int = 0,
    ) -> Rewrite | list[Rewrite]:
        style = self.style(persona, language_share, script)
        found = [
            own[0]
            for own in self.versions([texts] if isinstance(texts, str) else texts, 1, style, protect, seed)
        ]
        return found[0] if isinstance(texts, str) else found

    def style(
        self, persona: PersonaName = None, language_share: float | None = None, script: str | None = None
    ) -> Style:
        """The persona's habits, where `language_share` and `script` do not say otherwise."""
        asked, spellings = mixing_request(language_share, script=script)[0], {}
        if persona is not None:
            author = self._persona(persona)
            asked, spellings = asked.where(asked.isfinite(), author.habits[0]), dict(author.spellings)
        share, _, native = asked
        devanagari = bool(native >= 0.5) if native.isfinite() else None
        return Style(round(float(share), 4) if share.isfinite() else None, devanagari, spellings)

    def _persona(self, persona: PersonaName) -> Persona:
        if isinstance(persona, Persona):
            return persona
        if repr(persona) not in self._personas:
            names = list(persona) if isinstance(persona, Mapping) else [persona]
            files = [Path(self.personas_dir, f"{name}.safetensors") for name in names if self.personas_dir]
            generator = load_generator(default_generator(files), self.personas_dir, "cpu")
            self._personas[repr(persona)] = generator.persona(persona)
        return self._personas[repr(persona)]

    def versions(
        self,
        texts: Iterable[str],
        num_texts: int,
        style: Style | None = None,
        protect: str | Iterable[str] = (),
        seed: int = 0,
        slots: Iterable[Sequence[Span]] = (),
    ) -> Iterator[list[Rewrite]]:
        """`num_texts` rewrites of each text. They differ, unless one has the problem "repeat".

        `slots` has spans for each text, whose words are not translated and stay together.
        """
        if not 1 <= num_texts <= MOST_VERSIONS:
            raise InputError(f"num_texts is {num_texts}, but must lie between 1 and {MOST_VERSIONS}.")
        protect = [protect] if isinstance(protect, str) else list(protect)
        waiting, slots = iter([texts] if isinstance(texts, str) else texts), iter(slots)
        while batch := list(islice(waiting, _TEXTS_PER_BATCH)):
            sources = [_Source(text, protect, next(slots, ()), seed) for text in batch]
            yield from self._rewrite(sources, num_texts, style or Style())

    def _rewrite(self, sources: list["_Source"], count: int, style: Style) -> Iterator[list[Rewrite]]:
        for source, words in zip(sources, analyse([source.words for source in sources]), strict=True):
            source.read(words)
        english = [(source, place) for source in sources for place in source.english]
        by_clause = count > 1 or (style.language_share is not None and style.language_share < _MOSTLY_ENGLISH)
        sentences = [source.sentences[place] for source, place in english]
        translations = from_english.translate(self.translator, sentences, count, by_clause)
        for (source, place), options in zip(english, translations, strict=True):
            source.options[place] = options
        for source in sources:
            source.rank(style.language_share)
        waiting = sources
        for attempt in range(1 if count == 1 else count * _ATTEMPTS_PER_VERSION):
            _draft(waiting, attempt, style, respell=attempt >= count * _ATTEMPTS_PER_VERSION // 2)
            if not (
                waiting := [own for own in waiting if sum(one.passed for one in own.drafts.values()) < count]
            ):
                break
        for source in sources:
            drafts = sorted(source.drafts.values(), key=lambda draft: not draft.passed)[:count]
            repeat = drafts[0]._replace(score=0.0, passed=False, problems=[*drafts[0].problems, REPEAT])
            yield drafts + [repeat] * (count - len(drafts))


class _Source:
    """A text on its way: its sentences, the options for each, and the rewrites so far."""

    def __init__(self, text: str, protect: Sequence[str], slots: Sequence[Span], seed: int) -> None:
        if not isinstance(text, str):
            raise InputError(f"Each text must be a string, not {text!r}.")
        if len(text) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"A text has {len(text):,} characters, past the limit of {MAX_TEXT_CHARACTERS:,}. Split it."
            )
        self.text, self.facts = text, fact_spans(text, protect)
        self.slots = merged([*slots, *fixed_expressions(text)])
        self.words = split(text, self.facts, self.slots)
        self.rng = random.Random(f"{seed} {text!a}")
        self.drafts: dict[str, Rewrite] = {}

    def read(self, words: Sequence[Word]) -> None:
        # A capital that starts a sentence says nothing, so there the tagger tells whether the word is a name.
        words = [
            word._replace(held=True, exact=True) if word.language == OTHER and word.text.istitle() else word
            for word in words
        ]
        runs = groupby(words, lambda word: word.exact and word.text.istitle())
        places = [[word.source for word in run if word.source] for is_name, run in runs if is_name]
        names = [(own[0][0], own[-1][1]) for own in places]
        scripts = [
            is_devanagari(word.text) for word in words if word.language == HINDI or is_devanagari(word.text)
        ]
        self.is_in_devanagari = 2 * sum(scripts) > len(scripts)
        self.sentences = list(from_english.sentences(words, merged([*self.facts, *self.slots, *names])))
        self.english = [at for at, sentence in enumerate(self.sentences) if from_english.is_english(sentence)]
        self.options = [[Option(list(chain(*sentence)), Verdict(1.0), 0.0)] for sentence in self.sentences]

    def rank(self, share: float | None) -> None:
        has_hindi = any(option.share and option.verdict.passed for option in chain(*self.options))
        for options in self.options:
            options.sort(key=lambda option: _cost(option, share, has_hindi))

    def choose(self, attempt: int) -> list[Option]:
        """Later attempts go through the options that pass."""
        chosen = []
        for options in self.options:
            good = [option for option in options if option.verdict.passed and option.share]
            chosen.append(good[attempt % len(good)] if attempt and good else options[0])
        return chosen


def _cost(option: Option, share: float | None, can_stay: bool) -> float:
    """The meaning comes first, since switching words can still move the share.

    A sentence stays English if its translations are hopeless, or if they fail and the text `can_stay` mixed.
    """
    wanted = USUAL_SHARE if share is None else share
    miss = max(wanted - option.share, 0) if wanted >= _MOSTLY_ENGLISH else 2 * abs(wanted - option.share)
    if not option.share and wanted > NEAR_ENOUGH:
        return 0.25 if can_stay else 1 - _HOPELESS
    return -option.verdict.score + 0.5 * miss if option.verdict.passed else 1 - option.verdict.score


def _draft(sources: Sequence[_Source], attempt: int, style: Style, respell: bool) -> None:
    """Write each source once more. The first attempt is the likeliest, and later ones take more chances.

    With `respell`, common words get other spellings too, unless a persona has its own.
    """
    chosen = [source.choose(attempt) for source in sources]
    texts = [[word for option in options for word in option.words] for options in chosen]
    translated = [row for row, source in enumerate(sources) if source.english]
    for row, words in zip(translated, analyse([texts[row] for row in translated]), strict=True):
        texts[row] = words
    switched, spelt = [], []
    for source, words in zip(sources, texts, strict=True):
        share = style.language_share
        if attempt > 1:  # another share nearby gives other versions
            shift = source.rng.uniform(-1, 1)
            share = USUAL_SHARE + 0.3 * shift if share is None else share + 0.1 * shift * (0 < share < 1)
        is_mixed = any(word.language == ENGLISH for word in words)
        is_as_translated = share is None and is_mixed and len(source.english) == len(source.sentences)
        variety = min(attempt / 2, 2)
        devanagari = source.is_in_devanagari if style.devanagari is None else style.devanagari
        switched.append(words if is_as_translated else switch(words, share, source.rng, variety, devanagari))
        habits = _drawn_spellings(source.rng) if respell and not style.spellings else style.spellings
        spelt.append(spell(switched[-1], devanagari, habits))
    tags = shipped_transliterator().tagger.label_words(spelt)
    for row, source in enumerate(sources):
        verdict = weakest(
            [*(option.verdict for option in chosen[row]), check_switches(texts[row], switched[row])]
        )
        draft = _finished(source.text, switched[row], spelt[row], tags[row], verdict, style.language_share)
        source.drafts.setdefault("".join(draft.text.lower().split()), draft)


def _drawn_spellings(rng: random.Random) -> dict[str, str]:
    return {word: rng.choice(forms[:2]) for word, forms in COMMON_SPELLINGS.items()}


def _finished(
    source: str,
    words: Sequence[Word],
    spelt: Sequence[str],
    tags: Sequence[str],
    verdict: Verdict,
    asked: float | None,
) -> Rewrite:
    pieces, placed, end = [], [], 0
    for word, text, tag in zip(words, spelt, tags, strict=True):
        start = end + len(word.space)
        end = start + len(text)
        pieces += [word.space, text]
        placed.append(RewrittenWord(text, tag, start, end, *(word.source or (None, None))))
    hindi, english = tags.count(HINDI), tags.count(ENGLISH)
    share = hindi / (hindi + english) if hindi + english else None
    # The tagger finds English in some Hindi, so the languages that the words were given count too.
    languages = {word.language for word in words} & {HINDI, ENGLISH}
    only = share if share in (0, 1) else None if len(languages) > 1 else float(HINDI in languages)
    if share is None or (only is not None and (asked is None or abs(only - asked) > NEAR_ENOUGH)):
        verdict = verdict.failing(UNMIXED)
    text = "".join(pieces) + source[len(source.rstrip()) :]
    score, problems = round(verdict.score, 3), list(verdict.problems)
    return Rewrite(text, source, score, verdict.passed, problems, share and round(share, 3), placed)
