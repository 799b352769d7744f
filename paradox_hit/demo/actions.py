"""The demo's models, and the calls that both the page and its API make on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import randrange
from typing import Any, NamedTuple

from transformers import AutoModelForSequenceClassification, Pipeline, pipeline

from evaluate_metrics import LanguageTagger
from evaluate_metrics.formulas import cmi
from evaluate_metrics.tagging import TaggedText
from modeling_hit import WordTagger
from modeling_hit.released import SHIPPED_NAME_TAGGER
from modeling_paradox import ParadoxPipeline, Persona
from modeling_paradox.conditioning import STEERING, habitual_mixing
from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.demo.spans import Spans, share_of, spans_of, tag_languages, without_markup
from paradox_hit.errors import InputError
from paradox_hit.generation import (
    STEERED_CANDIDATES,
    Synthesis,
    default_generator,
    learn_persona,
    load_generator,
    load_hashes,
)
from paradox_hit.generation.persona_descriptions import PersonaCatalog
from paradox_hit.generation.rewriting import Rewriter
from paradox_hit.reports.comparison import pair_scores

LONGEST_INPUT = 5000  # characters in one box
TEXTS_WRITTEN = 3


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
    device: str = "cpu"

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
            device,
        )

    @cached_property
    def catalog(self) -> PersonaCatalog:
        return PersonaCatalog(self.generator)

    @cached_property
    def rewriter(self) -> Rewriter:
        return Rewriter.from_pretrained(device=self.device)

    @cached_property
    def name_tagger(self) -> WordTagger:
        return WordTagger.from_pretrained(SHIPPED_NAME_TAGGER, self.device)

    @property
    def personas(self) -> list[str]:
        return list(
            dict.fromkeys(["unknown", *self.generator.personas, *self.generator.model.config.persona2id])
        )

    def write(
        self, persona: str, own_texts: str, seed_words: str = "", **steering: float | str | None
    ) -> list[Written]:
        """`own_texts`, one to a line, take the place of `persona`, and are the references of the scores."""
        own = [line for line in limited(own_texts).splitlines() if line.strip()]
        author = learn_persona(self.generator, own, self.tagger) if own else persona
        texts = self.draw(author, TEXTS_WRITTEN, {"seed_words": limited(seed_words), **steering}, top_p=0.9)
        return [Written(spans_of(text.text, text.spans()), self.scores(text, own)) for text in texts]

    def draw(
        self, persona: Persona | str, count: int, request: Mapping[str, Any], **decoding: Any
    ) -> list[TaggedText]:
        """`count` new texts. `request` and `decoding` are in the pipeline's terms."""
        is_steered = any(request.get(name) is not None for name in STEERING)
        synthesis = Synthesis(
            self.generator,
            [persona],
            count,
            {**request, **self._habits(persona, request)},
            decoding,
            candidates=STEERED_CANDIDATES if is_steered else 1,
            tagger=self.tagger if is_steered else None,
            seed=randrange(2**32),
            taken=set(self.training_texts),
        )
        return tag_languages(self.tagger, [text for batch in synthesis.batches() for _, text in batch])

    def _habits(self, persona: Persona | str, request: Mapping[str, Any]) -> dict[str, Any]:
        """The persona's script and share, for what `request` leaves open.

        Left to itself the pipeline only leans to a persona's script, and drops every habit once one thing is
        asked for.
        """
        model = self.generator.model
        if model.encoder.embed_personas is None or request.get("script") not in (None, "roman"):
            return {}
        share, _, native = habitual_mixing(self.generator.persona(persona).habits, model.config)[0]
        habits: dict[str, Any] = {}
        if request.get("script") is None and native.isfinite():
            habits["script"] = "native" if native > 0.5 else "roman"
        if request.get("language_share") is None and request.get("cmi") is None and share.isfinite():
            habits["language_share"] = float(share)
        return habits

    def scores(self, text: TaggedText, references: list[str]) -> dict[str, float]:
        scores = {"cmi": cmi(text.tags)}
        if language := self.generator.model.config.steered_language:
            scores["language_share"] = share_of(language, text)
        if references:
            against = pair_scores([text.tags], [self.tagger(references)])
            scores |= {name: score for name, [score] in against.items()}
        return scores

    def analyse(self, text: str) -> Analysis:
        [tagged], plain = tag_languages(self.tagger, [filled(text)]), without_markup(text)
        words = [(word.start, word.end, word.label) for word in self.pos_tagger(plain)]
        probabilities = {found["label"]: found["score"] for found in self.sentiment([plain])[0]}
        return Analysis(
            spans_of(text, tagged.spans()), cmi(tagged.tags), spans_of(text, words), probabilities
        )


def limited(text: str) -> str:
    if len(text) > LONGEST_INPUT:
        raise InputError(f"A box takes {LONGEST_INPUT:,} characters, and this one has {len(text):,}.")
    return text


def filled(text: str) -> str:
    if not limited(text).strip():
        raise InputError("The box is empty. Paste a text.")
    return text
