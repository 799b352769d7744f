"""Write any number of texts without repeats, the same ones however many ranks share the work."""

import json
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from accelerate.utils import gather_object
from datasets import Dataset
from tqdm.auto import tqdm
from transformers import PreTrainedTokenizerFast, set_seed

from evaluate_metrics import LanguageTagger
from modeling_paradox import ParadoxPipeline, mixing_request
from modeling_paradox.conditioning import STEERING
from paradox_hit.corpora.writing import write_rows
from paradox_hit.errors import InputError
from paradox_hit.generation.examples import measure_mixing
from paradox_hit.generation.loading import text_hash
from paradox_hit.generation.resuming import Progress
from paradox_hit.moved import names_from
from paradox_hit.ranks import launched_ranks

logger = logging.getLogger(__name__)

STEERED_CANDIDATES = 4
_SCORING_BATCH_SIZE = 128
_LARGEST_MISS = 0.2  # of a share or a CMI, beyond which a request counts as not met
_ATTEMPTS, _RANKED_ATTEMPTS = 20, 3
_MOST_ROWS = 4096  # that are decoded at once; each holds a cache


@dataclass
class Synthesis:
    """Text number i is written by persona i modulo their number. Each batch has its own random seed.

    Args:
        writer: The generator.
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
        rows = min(self.batch_size, self.count) * self.candidates * self.decoding.get("num_beams", 1)
        if rows > _MOST_ROWS:
            raise InputError(
                f"The batch size × candidates × beams is {rows:,}, but must be {_MOST_ROWS:,} or less."
            )
        missed = written = 0
        ranks, end = launched_ranks(), math.ceil(self.count / self.batch_size)
        for start in range(first, end, ranks.num_processes):
            own = start + ranks.process_index
            for number, texts in enumerate(gather_object([self._write(own)] if own < end else []), start):
                if self._samples and not self.taken.isdisjoint(map(text_hash, texts)):
                    texts = self._write(number)  # another rank has just written one of them
                self.taken.update(map(text_hash, texts))
                if self.tagger is not None and not np.isnan(self._asked).all():
                    missed, written = missed + self._count_misses(texts, self.tagger), written + len(texts)
                yield list(zip(self._personas_of(number), texts, strict=True))
        if missed and ranks.is_main_process:
            logger.warning(
                f"{missed} of {written} texts miss the share or the CMI that was asked for by more than "
                f"{_LARGEST_MISS}, or lack the script. More --candidates bring them nearer, if any can be."
            )

    @property
    def _asked(self) -> np.ndarray:
        return mixing_request(*map(self.request.get, STEERING))[0].numpy()

    def _errors(self, texts: Sequence[str], tagger: LanguageTagger) -> np.ndarray:
        """How far each text is from each part of the request, [texts, 3]; 0 where nothing was asked."""
        measured = np.array(measure_mixing(texts, tagger, self.writer.model.config.steered_language))
        return np.where(np.isnan(self._asked), 0, np.nan_to_num(abs(measured - self._asked), nan=1))

    def _count_misses(self, texts: Sequence[str], tagger: LanguageTagger) -> int:
        errors = self._errors(texts, tagger)
        return int(((errors[:, :-1] > _LARGEST_MISS).any(1) | (errors[:, -1] == 1)).sum())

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
        for attempt in range(_ATTEMPTS):
            waiting = [place for place in range(len(personas)) if place not in written]
            # The most fluent of several draws is also the likeliest to be taken, late in a long run.
            decoding = {"best_of": 1} if attempt >= _RANKED_ATTEMPTS else {}
            drafted = self._draft([personas[place] for place in waiting], **decoding)
            for place, drafts in zip(waiting, drafted, strict=True):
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

    def _draft(self, personas: Sequence[Any], **decoding: Any) -> list[list[str]]:
        """Each persona's candidates, the best first."""
        requests = [{**self.request, "persona": persona} for persona in personas]
        decoding = {**self.decoding, **decoding}
        outputs = self.writer(
            requests, batch_size=len(requests), num_return_sequences=self.candidates, **decoding
        )
        drafts = [[" ".join(draft["generated_text"].split()) for draft in output] for output in outputs]
        if self.candidates == 1 or self.tagger is None:
            return drafts
        texts = [text for group in drafts for text in group]
        errors = self._errors(texts, self.tagger).sum(1).reshape(len(drafts), -1)
        return [
            [group[i] for i in row.argsort(kind="stable")] for group, row in zip(drafts, errors, strict=True)
        ]


def generate_for(generator: ParadoxPipeline, rows: Dataset, seeded: bool, **decoding: Any) -> list[str]:
    """A text for each row, from its author and history. A seeded one begins with the row's first word."""
    config, tokenizer = generator.model.config, generator.tokenizer
    requests = [
        {
            "persona": row["author"] if row["author"] in config.persona2id else None,
            "history": row["history"][::-1],
            "seed_words": _first_word(row["text"], tokenizer, config.max_position_embeddings // 2)
            if seeded
            else "",
        }
        for row in rows.to_list()
    ]
    outputs = generator((request for request in requests), batch_size=_SCORING_BATCH_SIZE, **decoding)
    progress = tqdm(
        outputs, total=len(rows), desc="seeded" if seeded else "unseeded", disable=None, leave=False
    )
    return [output[0]["generated_text"] for output in progress]


def _first_word(text: str, tokenizer: PreTrainedTokenizerFast, most_tokens: int) -> str:
    return tokenizer.decode(tokenizer(text.split()[0]).input_ids[:most_tokens], skip_special_tokens=True)


def tagged_rows(batch: Sequence[tuple[str | None, str]], tagger: LanguageTagger) -> Iterator[dict[str, Any]]:
    for (persona, text), tagged in zip(batch, tagger.annotate([text for _, text in batch]), strict=True):
        words = [tagged.text[start:end] for start, end, _ in tagged.spans()]
        tags = [language or "other" for language in tagged.languages]
        yield {"persona": persona, "text": text, "tokens": words, "tags": tags}


def json_lines(batch: Sequence[tuple[str | None, str]], tagger: LanguageTagger) -> Iterator[str]:
    return (json.dumps(row, ensure_ascii=False) for row in tagged_rows(batch, tagger))


def write_synthesis(
    synthesis: Synthesis,
    path: Path,
    tagger: LanguageTagger,
    settings: Mapping[str, Any],
    overwrite: bool = False,
) -> None:
    """The file appears when it is whole, in the format that its name says.

    Until then the texts gather in `FILE.partial`. A killed run goes on from there under the same `settings`,
    which must be fit for JSON.
    """
    ranks, saved = launched_ranks(), synthesis.writer.personas
    learned = {name: saved[name].embedding for name in synthesis.personas if name in saved}
    progress = Progress(path, synthesis.writer.model.state_dict() | learned, settings, overwrite)
    if path.is_dir() or (path.exists() and not progress.overwrite):
        raise InputError(f"{path} exists. Choose another --output, or pass --overwrite to replace a file.")
    batches, size = _count_whole_batches(progress.partial, synthesis) if progress.resumes else (0, 0)
    ranks.wait_for_everyone()
    if not ranks.is_main_process:
        for _ in synthesis.batches(batches):
            pass
        return

    done = batches * synthesis.batch_size
    with progress.appending(size) as file, tqdm(total=synthesis.count, initial=done, unit="text") as bar:
        for batch in synthesis.batches(batches):
            file.write("".join(f"{line}\n" for line in json_lines(batch, tagger)).encode())
            file.flush()
            bar.update(len(batch))
    with progress.partial.open("rb") as lines:
        write_rows(map(json.loads, lines), path)
    progress.finish()


def _count_whole_batches(partial: Path, synthesis: Synthesis) -> tuple[int, int]:
    """The number of whole batches in the file, and their bytes. Their texts become taken."""
    batches = size = 0
    with partial.open("rb") as file:
        while len(lines := list(islice(file, synthesis.batch_size))) == synthesis.batch_size:
            if not lines[-1].endswith(b"\n"):
                break
            synthesis.taken.update(text_hash(json.loads(line)["text"]) for line in lines)
            batches, size = batches + 1, size + sum(map(len, lines))
    return batches, size


__getattr__ = names_from("generation.resuming", "FORMAT_VERSION", "unfinished_settings")
