"""The model card of a trained PARADOX."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from paradox_hit.generation.arguments import ParadoxArguments, parse_arguments
from paradox_hit.training import TrainingArguments, TrainingResult
from paradox_hit.training.cards import credit, metadata

_CARD = """---
{metadata}
---

# PARADOX

Writes code-mixed text the way a given author would.
It has {parameters:,} parameters and {personas:,} personas.

```python
from transformers import pipeline

write = pipeline("persona-generation", "<this folder>", trust_remote_code=True)
write(persona={persona!r})
```

## Data

{data}

## Training

```
accelerate launch examples/train_paradox.py {flags}
```

The weights are those of update {result.best_step:,} of {result.steps:,}. On the validation split they score
{result.validation[bits_per_character]:.3f} bits per character, and a perplexity of
{result.validation[perplexity]:.1f}.

## Limits

It can repeat its training texts, offensive ones too. Do not use it to pass for a real person.
"""


def write_card(
    model: Any, args: ParadoxArguments, training: TrainingArguments, result: TrainingResult
) -> str:
    corpus = credit(args.data) if args.data else "A small model-written sample corpus."
    tags = ["code-mixing", "paradox"]
    return _CARD.format(
        metadata=metadata("PARADOX", "text-generation", args.data or "sample", result.validation, tags=tags),
        parameters=model.num_parameters(),
        personas=len(model.config.persona2id),
        persona=next(iter(model.config.persona2id), None),
        data="\n".join(f"- {line}" for line in (corpus, *map(credit, args.pretraining_data))),
        flags=shlex.join(_flags(args, training)),
        result=result,
    )


def _flags(args: ParadoxArguments, training: TrainingArguments) -> Iterator[str]:
    """What differs from the defaults. Paths keep only their last part, since cards are published."""
    basics = ["--data", Path(args.data).name] if args.data else []
    basics += ["--preset", args.preset] if args.preset else []
    yield from basics
    defaults = parse_arguments(basics)
    settings: list[tuple[Any, Any]] = [(args, defaults[0]), (training, defaults[1])]
    for given, default in settings:
        for name, value in asdict(given).items():
            if value != getattr(default, name) and name not in ("data", "output_dir", "overwrite_output_dir"):
                yield f"--{name}"
                for part in map(str, value if isinstance(value, list) else [value]):
                    yield (
                        Path(part).name
                        if name in ("pretraining_data", "tagger", "model_name_or_path")
                        else part
                    )
