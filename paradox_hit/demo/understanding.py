"""The third tab: say what is in the visitor's text."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from evaluate_metrics.formulas import cmi
from modeling_hit import entities
from modeling_paradox import find_abuse
from paradox_hit.demo.actions import Demo, filled
from paradox_hit.demo.files import Upload
from paradox_hit.demo.results import CMI_MEANING, Card, Finding, Result, foreign_notices, shares
from paradox_hit.demo.spans import tag_languages, without_markup

_PARTS_OF_SPEECH = {
    "ADJ": "adjective",
    "ADP": "pre/postposition",
    "ADV": "adverb",
    "CONJ": "conjunction",
    "DET": "determiner",
    "NOUN": "noun",
    "NUM": "number",
    "PART": "particle",
    "PART_NEG": "negation",
    "PRON": "pronoun",
    "PRON_WH": "question word",
    "PROPN": "name",
    "VERB": "verb",
    "X": "other",
}
_MEANINGFUL = regex.compile(r"[\p{L}\p{Extended_Pictographic}]")


class _Judgement(NamedTuple):
    sentiment: str
    confidence: float
    is_abusive: bool
    names: list[tuple[str, str]]  # each with its kind, such as person


def understand(demo: Demo, text: str) -> Result:
    [tagged], plain = tag_languages(demo.tagger, [filled(text)]), without_markup(text)
    cards = [Card(tagged, shares(tagged))]
    if (judged := _judge(demo, [text])[0]) is None:
        return Result("Your text", notices=["It has no word or emoji to judge."], cards=cards)
    parts = [
        (word.word, _PARTS_OF_SPEECH.get(word.label, word.label))
        for word in demo.pos_tagger(plain)
        if any(map(str.isalnum, word.word))
    ]
    findings = [
        Finding("Sentiment", f"{judged.sentiment}, {judged.confidence:.0%} sure"),
        Finding("Names", "" if judged.names else "None found", judged.names),
        Finding("Abuse", "This looks abusive" if judged.is_abusive else "None found"),
        Finding("Mixing", f"CMI {cmi(tagged.tags):.2f}", note=CMI_MEANING),
        Finding("Parts of speech", "" if parts else "None found", parts),
    ]
    return Result("Your text", notices=foreign_notices([text]), cards=cards, findings=findings)


def understand_file(demo: Demo, upload: Upload) -> Result:
    rows, results = upload.rows(), []
    for step in upload.in_steps(rows):
        texts = [row.text for row in step]
        answers = zip(step, tag_languages(demo.tagger, texts), _judge(demo, texts), strict=True)
        results += [
            row.with_results(
                languages=judged and shares(tagged),
                cmi=judged and round(cmi(tagged.tags), 2),
                sentiment=judged and judged.sentiment,
                confidence=judged and round(judged.confidence, 2),
                names=judged and "; ".join(f"{name} ({kind})" for name, kind in judged.names),
                abusive=judged and judged.is_abusive,
            )
            for row, tagged, judged in answers
        ]
    note = f"“confidence” is how sure the sentiment is, from 0 to 1. {CMI_MEANING}"
    return upload.result(results, "analysed", note, foreign_notices([row.text for row in rows]))


def _judge(demo: Demo, texts: Sequence[str]) -> list[_Judgement | None]:
    """None for a text without a word or an emoji, which a model's bias alone would label."""
    plain = [text for text in dict.fromkeys(map(without_markup, texts)) if _MEANINGFUL.search(text)]
    sentiments = demo.sentiment(plain, batch_size=len(plain)) if plain else []
    answers = zip(plain, sentiments, find_abuse(plain), demo.name_tagger(plain), strict=True)
    judged = {}
    for text, [best, *_], is_abusive, words in answers:
        names = [(" ".join(name.text.split()), name.label.lower()) for name in entities(text, words)]
        judged[text] = _Judgement(best["label"], best["score"], is_abusive, names)
    return [judged.get(without_markup(text)) for text in texts]
