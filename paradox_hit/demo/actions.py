"""What the demo's two buttons do."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import randrange
from typing import NamedTuple

from transformers import AutoModelForSequenceClassification, Pipeline, pipeline

from evaluate_metrics import LanguageTagger
from evaluate_metrics.formulas import cmi
from evaluate_metrics.tagging import TaggedText
from modeling_hit import WordTagger
from modeling_paradox import ParadoxPipeline
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.errors import InputError
from paradox_hit.generation import (
    STEERED_CANDIDATES,
    Synthesis,
    default_generator,
    learn_persona,
    load_generator,
    load_hashes,
)
from paradox_hit.reports.comparison import pair_scores

LONGEST_INPUT = 5000  # characters in one box
TEXTS_WRITTEN = 3

Spans = list[tuple[str, str | None]]  # the pieces of a text, each with its label if it has one


class Written(NamedTuple):
    spans: Spans
    scores: dict[str, float]


class Analysis(NamedTuple):
    languages: Spans
    cmi: float
    parts_of_speech: Spans
    sentiment: dict[str, float]


@dataclass
class Demo:
    generator: ParadoxPipeline
    training_texts: set[int]
    tagger: LanguageTagger
    pos_tagger: WordTagger
    sentiment: Pipeline

    @classmethod
    def load(
        cls,
        model: str | None = None,
        personas: str | None = None,
        tagger: LanguageTagger | None = None,
        pos_model: str = "hit-hinglish-pos",
        sentiment_model: str = "hit-hinglish-sentiment",
        device: str = "cpu",
    ) -> "Demo":
        model = model or default_generator(Path(personas).glob("*.safetensors") if personas else ())
        classifier, tokenizer = load_checkpoint(sentiment_model, "hit", AutoModelForSequenceClassification)
        return cls(
            load_generator(model, personas, device),
            load_hashes(model),
            tagger or LanguageTagger(device=device),
            WordTagger.from_pretrained(pos_model, device),
            pipeline("text-classification", classifier, tokenizer=tokenizer, top_k=None, device=device),
        )

    @property
    def personas(self) -> list[str]:
        return list(
            dict.fromkeys(["unknown", *self.generator.personas, *self.generator.model.config.persona2id])
        )

    def write(
        self, persona: str, own_texts: str, seed_words: str = "", **steering: float | str | None
    ) -> list[Written]:
        """`own_texts`, one to a line, take the place of `persona`, and are the references of the scores."""
        own = [line for line in _limited(own_texts).splitlines() if line.strip()]
        is_steered = any(value is not None for value in steering.values())
        synthesis = Synthesis(
            self.generator,
            [learn_persona(self.generator, own, self.tagger) if own else persona],
            TEXTS_WRITTEN,
            {"seed_words": _limited(seed_words), **steering},
            {"top_p": 0.9},
            candidates=STEERED_CANDIDATES if is_steered else 1,
            tagger=self.tagger,
            seed=randrange(2**32),
            taken=set(self.training_texts),
        )
        texts = self.tagger.annotate([text for batch in synthesis.batches() for _, text in batch])
        return [Written(_spans(text.text, text.spans()), self._scores(text, own)) for text in texts]

    def _scores(self, text: TaggedText, references: list[str]) -> dict[str, float]:
        scores = {"cmi": cmi(text.tags)}
        if language := self.generator.model.config.steered_language:
            scores["language_share"] = text.tags.count(language) / max(len(text.tags), 1)
        if references:
            against = pair_scores([text.tags], [self.tagger(references)])
            scores |= {name: score for name, [score] in against.items()}
        return scores

    def analyse(self, text: str) -> Analysis:
        if not _limited(text).strip():
            raise InputError("The box is empty. Paste a text.")
        [tagged] = self.tagger.annotate(text)
        words = [(word.start, word.end, word.label) for word in self.pos_tagger(text)]
        probabilities = {found["label"]: found["score"] for found in self.sentiment([text])[0]}
        return Analysis(
            _spans(tagged.text, tagged.spans()), cmi(tagged.tags), _spans(text, words), probabilities
        )


def _limited(text: str) -> str:
    if len(text) > LONGEST_INPUT:
        raise InputError(f"A box takes {LONGEST_INPUT:,} characters, and this one has {len(text):,}.")
    return text


def _spans(text: str, words: Iterable[tuple[int, int, str | None]]) -> Spans:
    spans: Spans = []
    done = 0
    for start, end, label in words:
        spans += [(text[done:start], None), (text[start:end], label)]
        done = end
    return [span for span in [*spans, (text[done:], None)] if span[0]]
