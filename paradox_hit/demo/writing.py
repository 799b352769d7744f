"""The first tab: write new texts in someone's manner."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import regex

from evaluate_metrics.formulas import cmi
from evaluate_metrics.tagging import TaggedText
from modeling_paradox import Persona
from paradox_hit.demo.actions import TEXTS_WRITTEN, Demo, limited
from paradox_hit.demo.files import Upload
from paradox_hit.demo.results import CMI_MEANING, Card, Result, missed, shares
from paradox_hit.demo.spans import share_of
from paradox_hit.errors import InputError
from paradox_hit.generation import learn_persona
from paradox_hit.generation.persona_descriptions import NOBODY, SEARCH_HINT, Description, script_name
from paradox_hit.languages.names import language_name
from paradox_hit.reports.tagged_texts import counted

MOST_ROWS_TO_WRITE = 100
_TEXTS_LEARNED_FROM = 30  # an author's last
_NATIVE_LETTER = regex.compile(r"[^\P{L}\p{Latin}]")


@dataclass(frozen=True)
class Wish:
    """What the visitor asks of every text. None leaves a thing to the persona or to the model."""

    register: str | None = None
    language_share: float | None = None
    cmi: float | None = None
    script: str | None = None
    seed_words: str = ""
    history: str = ""
    temperature: float | None = None

    def draw(self, demo: Demo, persona: Persona | str, count: int) -> list[TaggedText]:
        request = {name: getattr(self, name) for name in ("register", "language_share", "cmi", "script")}
        request |= {"seed_words": limited(self.seed_words), "history": limited(self.history).strip() or None}
        return demo.draw(
            persona, count, request, **({"temperature": self.temperature} if self.temperature else {})
        )


def chosen_persona(demo: Demo, search: str, ticked: str | None) -> Description:
    """The search counts even when its results have not yet reached the page."""
    if not (found := demo.catalog.search(limited(search))):
        raise InputError(f"No persona fits “{search.strip()}”. {SEARCH_HINT}")
    return next((one for one in found if one.name == ticked), found[0])


def persona_title(persona: Description) -> str:
    return persona.text if persona.name == NOBODY else f"persona {persona.name}: {persona.text}"


def write_as(demo: Demo, persona: Description, wish: Wish) -> Result:
    return _result(demo, f"In the manner of {persona_title(persona)}", persona.name, wish)


def write_like(demo: Demo, own_texts: str, wish: Wish) -> Result:
    own = [line for line in limited(own_texts).splitlines() if line.strip()]
    if not own:
        raise InputError("The box of your own texts is empty. Paste a few, one to a line.")
    persona = learn_persona(demo.generator, own, demo.tagger)
    return _result(demo, f"In the manner of your {counted(len(own), 'text')}", persona, wish)


def _result(demo: Demo, heading: str, persona: Persona | str, wish: Wish) -> Result:
    texts = wish.draw(demo, persona, TEXTS_WRITTEN)
    cards = [Card(text, f"{shares(text)} · CMI {cmi(text.tags):.2f}") for text in texts]
    return Result(heading, notices=_unmet(demo, wish, texts), cards=cards, notes=[CMI_MEANING])


def write_for_file(demo: Demo, upload: Upload, wish: Wish) -> Result:
    """A new text for each row that has words, in the manner of that row's author."""
    rows, authors, places = upload.rows(MOST_ROWS_TO_WRITE), upload.authors(), defaultdict(list)
    for place, row in enumerate(rows):
        if any(map(str.isalpha, demo.generator.clean(row.text))):
            places[authors[row.place]].append(place)
    if not places:
        raise InputError(f"{upload.path.name} has no words to learn from, only numbers, emoji or links.")
    written: dict[int, TaggedText] = {}
    for own in places.values():
        upload.progress(len(written) / len(rows))
        texts = [rows[place].text for place in own[-_TEXTS_LEARNED_FROM:]]
        persona = learn_persona(demo.generator, texts, demo.tagger)
        written.update(zip(own, wish.draw(demo, persona, len(own)), strict=True))
    results = [
        row.with_results(text=written[place].text if place in written else "", source=row.text)
        for place, row in enumerate(rows)
    ]
    note = "“text” is new, in the manner of the row's author, and “source” is the row's own text."
    return upload.result(results, "written", note, _unmet(demo, wish, list(written.values())))


def _unmet(demo: Demo, wish: Wish, texts: Sequence[TaggedText]) -> list[str]:
    """A notice for each part of the wish that some text misses, with what was reached."""
    config = demo.generator.model.config
    language, notices = str(config.steered_language), []
    if wish.language_share is not None:
        reached = [share_of(language, text) for text in texts]
        notices += missed(wish.language_share, reached, f"{{:.0%}} {language_name(language)}")
    if wish.cmi is not None:
        notices += missed(wish.cmi, [cmi(text.tags) for text in texts], "a CMI of {:.2f}")
    if wish.script == "native":
        script = script_name(wish.script, config)
        native = [
            fmean([bool(_NATIVE_LETTER.search(word)) for word, _ in text.words()] or [0]) for text in texts
        ]
        if min(native) < 0.5:
            notices.append(
                f"You asked for {script}, and {fmean(native):.0%} of the words are in it. Only "
                f"{language_name(language)} words can be, so a higher share of them gives more."
            )
    return notices
