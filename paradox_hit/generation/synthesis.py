"""Write any number of texts, without repeats, and the same ones however many ranks share the work."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from accelerate.utils import gather_object
from transformers import set_seed

from evaluate_metrics import LanguageTagger
from modeling_paradox import ParadoxPipeline, mixing_request
from modeling_paradox.steering import STEERING
from paradox_hit.errors import InputError
from paradox_hit.generation.mixing import measure_mixing
from paradox_hit.generation.training_texts import text_hash
from paradox_hit.ranks import launched_ranks

STEERED_CANDIDATES = 4
_ATTEMPTS = 20


@dataclass
class Synthesis:
    """Text number i is written by persona i modulo their number. Each batch has its own random seed.

    Args:
        personas: As the pipeline takes them: names, None or `Persona`s.
        request: What every text is asked for, in the pipeline's terms.
        decoding: Further keywords of the pipeline, such as those of `generate`.
        candidates: Draws for each text. `tagger` picks the one nearest to the mixing that was asked for.
        taken: The `text_hash` of each text that must not be written. Written texts join it.
    """

    writer: ParadoxPipeline
    personas: Sequence[Any]
    count: int
    request: Mapping[str, Any] = field(default_factory=dict)
    decoding: Mapping[str, Any] = field(default_factory=dict)
    candidates: int = 1
    tagger: LanguageTagger | None = None
    batch_size: int = 32
    seed: int = 0
    taken: set[int] = field(default_factory=set)

    def batches(self, first: int = 0) -> Iterator[list[tuple[Any, str]]]:
        """Pairs of persona and text, from batch number `first` on. Every rank gets every batch."""
        if not self._samples and self.count > len(self.personas):
            raise InputError(
                "Greedy and beam search give one text for each request. Sample, or ask for fewer."
            )
        ranks, end = launched_ranks(), math.ceil(self.count / self.batch_size)
        for start in range(first, end, ranks.num_processes):
            own = start + ranks.process_index
            for number, texts in enumerate(gather_object([self._write(own)] if own < end else []), start):
                if self._samples and not self.taken.isdisjoint(map(text_hash, texts)):
                    texts = self._write(number)  # another rank has just written one of them
                self.taken.update(map(text_hash, texts))
                yield list(zip(self._personas_of(number), texts, strict=True))

    @property
    def _samples(self) -> bool:
        return self.decoding.get("do_sample", True)

    def _personas_of(self, number: int) -> list[Any]:
        places = range(number * self.batch_size, min((number + 1) * self.batch_size, self.count))
        return [self.personas[place % len(self.personas)] for place in places]

    def _write(self, number: int) -> list[str]:
        set_seed(int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0]))
        personas = self._personas_of(number)
        if not self._samples:  # there is no other text to take a repeat's place
            return [drafts[0] for drafts in self._draft(personas)]
        written: dict[int, str] = {}
        hashes: set[int] = set()
        for _ in range(_ATTEMPTS):
            waiting = [place for place in range(len(personas)) if place not in written]
            for place, drafts in zip(
                waiting, self._draft([personas[place] for place in waiting]), strict=True
            ):
                for text in drafts:
                    is_new = (key := text_hash(text)) not in hashes and key not in self.taken
                    if is_new and any(map(str.isalpha, text)):
                        written[place] = text
                        hashes.add(key)
                        break
            if len(written) == len(personas):
                return [written[place] for place in range(len(personas))]
        raise InputError(
            "The model writes only repeats, training texts or empty texts. "
            "Raise the temperature, or ask for fewer."
        )

    def _draft(self, personas: Sequence[Any]) -> list[list[str]]:
        """Each persona's candidates, the best first."""
        requests = [{**self.request, "persona": persona} for persona in personas]
        outputs = self.writer(
            requests, batch_size=len(requests), num_return_sequences=self.candidates, **self.decoding
        )
        drafts = [[" ".join(draft["generated_text"].split()) for draft in output] for output in outputs]
        if self.candidates == 1 or self.tagger is None:
            return drafts
        asked = mixing_request(*map(self.request.get, STEERING))[0].numpy()
        texts = [text for group in drafts for text in group]
        measured = np.array(measure_mixing(texts, self.tagger, self.writer.model.config.steered_language))
        errors = (
            np.nan_to_num(abs(measured - asked), nan=1)[:, ~np.isnan(asked)].sum(1).reshape(len(drafts), -1)
        )
        return [
            [group[i] for i in row.argsort(kind="stable")] for group, row in zip(drafts, errors, strict=True)
        ]
