"""Stream a synthesis to JSON Lines. The file appears when it is whole; a killed run goes on where it was."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import safetensors.torch
from tqdm.auto import tqdm

from evaluate_metrics import LanguageTagger
from paradox_hit.atomic import atomic_file
from paradox_hit.errors import InputError
from paradox_hit.generation.synthesis import Synthesis
from paradox_hit.generation.training_texts import text_hash
from paradox_hit.ranks import launched_ranks

FORMAT_VERSION = 1


def json_lines(batch: Sequence[tuple[str | None, str]], tagger: LanguageTagger) -> Iterator[str]:
    for (persona, text), tagged in zip(batch, tagger.annotate([text for _, text in batch]), strict=True):
        words = [tagged.text[start:end] for start, end, _ in tagged.spans()]
        tags = [language or "other" for language in tagged.languages]
        yield json.dumps(
            {"persona": persona, "text": text, "tokens": words, "tags": tags}, ensure_ascii=False
        )


def write_synthesis(
    synthesis: Synthesis,
    path: Path,
    tagger: LanguageTagger,
    settings: Mapping[str, Any],
    overwrite: bool = False,
) -> None:
    """A run resumes only under the same `settings`, which must be fit for JSON."""
    ranks = launched_ranks()
    partial, record = path.with_name(f"{path.name}.partial"), path.with_name(f"{path.name}.settings")
    writer = synthesis.writer
    learned = {
        name: writer.personas[name].embedding for name in synthesis.personas if name in writer.personas
    }
    weights = hashlib.sha256(safetensors.torch.save(writer.model.state_dict() | learned)).hexdigest()
    stamp = json.dumps({"format_version": FORMAT_VERSION, "weights": weights, **settings}, indent=2)
    if path.is_dir() or (path.exists() and not overwrite):
        raise InputError(f"{path} exists. Choose another --output, or pass --overwrite to replace a file.")
    resumes = partial.exists() and partial.stat().st_size and record.exists() and not overwrite
    if resumes and json.loads(record.read_text(encoding="utf-8")) != json.loads(stamp):
        raise InputError(
            f"{partial} was begun with another model, another persona or other settings (see {record}). "
            "Pass --overwrite to start anew."
        )
    batches, size = _take_stock(partial, synthesis) if resumes else (0, 0)
    ranks.wait_for_everyone()
    if not ranks.is_main_process:
        for _ in synthesis.batches(batches):
            pass
        return

    path.parent.mkdir(parents=True, exist_ok=True)
    done = batches * synthesis.batch_size
    with partial.open("ab") as file, tqdm(total=synthesis.count, initial=done, unit="text") as bar:
        file.truncate(size)
        with atomic_file(record) as scratch:
            scratch.write_text(stamp, encoding="utf-8")
        for batch in synthesis.batches(batches):
            file.write("".join(f"{line}\n" for line in json_lines(batch, tagger)).encode())
            file.flush()
            bar.update(len(batch))
    partial.replace(path)
    record.unlink()


def _take_stock(partial: Path, synthesis: Synthesis) -> tuple[int, int]:
    """The number of whole batches in the file, and their bytes. Their texts become taken."""
    batches = size = 0
    with partial.open("rb") as file:
        while len(lines := list(islice(file, synthesis.batch_size))) == synthesis.batch_size:
            if not lines[-1].endswith(b"\n"):
                break
            synthesis.taken.update(text_hash(json.loads(line)["text"]) for line in lines)
            batches, size = batches + 1, size + sum(map(len, lines))
    return batches, size
