"""The second tab: put the visitor's own text into Hinglish, or into the other script."""

from collections.abc import Sequence
from dataclasses import dataclass

from paradox_hit.demo.actions import Demo, filled, limited
from paradox_hit.demo.files import Upload
from paradox_hit.demo.results import Card, Result, foreign_notices, missed, shares
from paradox_hit.demo.spans import share_of, spans_of, tag_languages, without_markup
from paradox_hit.demo.writing import persona_title
from paradox_hit.generation.persona_descriptions import NOBODY, Description
from paradox_hit.generation.rewriting.labels import rewrite_rows
from paradox_hit.generation.rewriting.rewriter import Style
from paradox_hit.languages.scripts import shipped_transliterator

_SCRIPT_NAMES = {"devanagari": "Devanagari", "roman": "Roman script"}
_PROBLEMS = {
    "lost": "some of your words seem to be missing",
    "added": "it seems to add words of its own",
    "unsure": "the translator is unsure of it",
    "negation": "a “not” appeared or vanished",
    "question": "a question appeared or vanished",
    "facts": "a name or a number changed",
    "unmixed": "it came out in one language",
}


@dataclass(frozen=True)
class Manner:
    """`protect` has the phrases that must stay, with commas between them."""

    persona: Description
    language_share: float | None = None
    script: str | None = None
    protect: str = ""

    def style(self, demo: Demo) -> Style:
        persona = None if self.persona.name == NOBODY else demo.generator.persona(self.persona.name)
        return demo.rewriter.style(persona, self.language_share, self.script)

    def phrases(self) -> list[str]:
        return [phrase.strip() for phrase in limited(self.protect).split(",")]

    def unmet(self, reached: Sequence[object]) -> list[str]:
        known = [share for share in reached if isinstance(share, float)]
        return [] if self.language_share is None else missed(self.language_share, known, "{:.0%} Hindi")


def rewrite(demo: Demo, text: str, manner: Manner) -> Result:
    [[found]] = demo.rewriter.versions(filled(text), 1, manner.style(demo), manner.phrases())
    [tagged] = tag_languages(demo.tagger, [found.text])
    notices = foreign_notices([text]) + manner.unmet([share_of("hi", tagged)] if tagged.tags else [])
    if found.text == text:
        notices.append("Nothing changed. Try another share of Hindi, or another script.")
    if not found.passed:
        reasons = "; ".join(_PROBLEMS.get(problem, problem) for problem in found.problems)
        notices.append(f"Read this one with care: {reasons}.")
    whose = "" if manner.persona.name == NOBODY else f", in the manner of {persona_title(manner.persona)}"
    return Result(f"As Hinglish{whose}", notices=notices, cards=[Card(tagged, shares(tagged))])


def rewrite_file(demo: Demo, upload: Upload, manner: Manner) -> Result:
    style, rows = manner.style(demo), upload.rows()
    with upload.named_in_errors():
        results = [
            version
            for step in upload.in_steps(rows)
            for [version] in rewrite_rows(demo.rewriter, step, style=style, protect=manner.phrases())
        ]
    notices = foreign_notices([row.text for row in rows])
    notices += manner.unmet([row["language_share"] for row in results])
    if doubtful := sum(bool(row["source"]) and not row["passed"] for row in results):
        notices.append(f"Read {doubtful:,} of the {len(rows):,} with care: their “passed” is False.")
    note = (
        "“text” is the rewrite of “source”. “passed”, “score” and “problems” say whether it seems mixed and "
        "true to the meaning, and “language_share” is its share of Hindi."
    )
    return upload.result(results, "rewritten", note, notices)


def transliterate(demo: Demo, text: str, script: str) -> Result:
    [tagged] = tag_languages(demo.tagger, _converted(demo, [filled(text)], script))
    unchanged = f"Nothing changed: the text has no Hindi word to put into {_SCRIPT_NAMES[script]}."
    return Result(
        f"With its Hindi in {_SCRIPT_NAMES[script]}",
        notices=foreign_notices([text]) + ([unchanged] if tagged.text == text else []),
        cards=[Card(tagged, shares(tagged))],
    )


def transliterate_file(demo: Demo, upload: Upload, script: str) -> Result:
    rows = upload.rows()
    results = [
        row.with_results(text=text, source=row.text)
        for step in upload.in_steps(rows)
        for row, text in zip(step, _converted(demo, [row.text for row in step], script), strict=True)
    ]
    note = f"“text” is “source” with its Hindi in {_SCRIPT_NAMES[script]}."
    return upload.result(results, "transliterated", note, foreign_notices([row.text for row in rows]))


def _converted(demo: Demo, texts: Sequence[str], script: str) -> list[str]:
    """Only the words change, so markup comes back as it was."""
    model, plain = shipped_transliterator(demo.device), [without_markup(text) for text in texts]
    conversions = model.to_roman(plain) if script == "roman" else model.to_devanagari(plain)
    converted = []
    for text, conversion in zip(texts, conversions, strict=True):
        places = ((word.source_start, word.source_end, word.word) for word in conversion.words)
        converted.append("".join(piece if word is None else word for piece, word in spans_of(text, places)))
    return converted
