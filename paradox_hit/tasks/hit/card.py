"""The model card of a trained HIT."""

from pathlib import Path
from typing import Any

from paradox_hit.tasks.hit.arguments import HitArguments
from paradox_hit.training import TrainingResult
from paradox_hit.training.cards import credit, metadata, score_table

_CARD = """---
{metadata}
---

# HIT for {task}

A hierarchical transformer for code-mixed text, with {parameters:,} parameters.

```python
{usage}
```

## Training

- {data}
- {start}

The weights are those of update {result.best_step:,} of {result.steps:,}. `training.json` has the settings.

{scores}
"""
_PIPELINE = """from transformers import pipeline

pipeline("{task}", "<this folder>", trust_remote_code=True)("kal ka match {word} tha")"""
_GENERATE = """from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("<this folder>", trust_remote_code=True)
model = AutoModelForSeq2SeqLM.from_pretrained("<this folder>", trust_remote_code=True)
written = model.generate(**tokenizer(["a text"], return_tensors="pt"))
tokenizer.decode_with_sources(written, ["a text"])"""
_ZERO_SHOT = """from transformers import pipeline

classify = pipeline("zero-shot-classification", "<this folder>", trust_remote_code=True)
classify("kal ka match zabardast tha", candidate_labels=["positive", "negative"])"""
_USAGE = {"seq2seq": _GENERATE, "zero-shot-classification": _ZERO_SHOT}


def write_card(model: Any, args: HitArguments, result: TrainingResult) -> str:
    start = "From random weights."
    if args.model_name_or_path:
        encoder = "frozen" if args.freeze_encoder else "fine-tuned"
        start = f"From `{Path(args.model_name_or_path).name}`, with its encoder {encoder}."
    word = "[MASK]" if args.task == "fill-mask" else "zabardast"
    fields = {"pipeline_tag": None if args.task == "seq2seq" else args.task, "tags": ["code-mixing", "hit"]}
    return _CARD.format(
        metadata=metadata("HIT", str(args.task), str(args.data), result.validation, **fields),
        task=args.task,
        parameters=model.num_parameters(),
        usage=_USAGE.get(str(args.task)) or _PIPELINE.format(task=args.task, word=word),
        data="\n- ".join(map(credit, [str(args.data), *args.more_data])),
        start=start,
        result=result,
        scores=score_table(result.validation),
    )
