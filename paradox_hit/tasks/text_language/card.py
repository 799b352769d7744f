"""The model card of hit-indic-lid."""

from collections.abc import Sequence

from transformers import PreTrainedModel

from paradox_hit.tasks.text_language.sources import LABELS, SOURCES
from paradox_hit.training import TrainingResult
from paradox_hit.training.cards import metadata, score_table

_CARD = """---
{metadata}
---

# hit-indic-lid

Tells the language of a text in Roman script: Hindi (`hi`), English (`en`), Bengali (`bn`), Gujarati (`gu`),
Kannada (`kn`), Malayalam (`ml`), Marathi (`mr`), Punjabi (`pa`), Tamil (`ta`) or Telugu (`te`). A text that
mixes one of them with English gets the Indian language, so Hinglish is `hi`. So is Roman Urdu. It is a HIT
text classifier with {parameters:,} parameters, most of them weights of character n-grams.

```python
from transformers import pipeline

pipeline("text-classification", "<this folder>", trust_remote_code=True)("ami kal office jabo na")
```

## Scores

{scores}

These are of comments of any length from the training sources; those in `gu`, `kn` and `pa` are model-written.
The model's scores are calibrated on the same comments. The paradox-hit manual, `docs/released-models.md`,
has the test scores, and the lower ones on sources that were held out.

## Training

```
python examples/train_indic_lid.py{flags}
```

Each training text is a piece of a source's text, respelt, recased, and mixed with English words, names and
signs that all languages share. Texts in other languages teach it to be unsure. Handles and numbers are
removed, and no validation or test text of any set is trained on.

## Data

{data}
- The English word list of wordfreq, by Robyn Speer. Terms: CC BY-SA 4.0.

## Limits

- It has seen no real comment in Gujarati, Kannada or Punjabi, and is not measured on any.
- It errs most on texts under five words, on English full of Indian names, and on English with a word or two
  of another language.
- Devanagari is `hi`, Marathi included. The other languages' own scripts are known by their letters alone.
- Another language mostly gets a low score, but one that is close to these, such as Nepali, may not.
- The vocabulary comes from comments, and holds offensive words.
"""


def write_card(model: PreTrainedModel, leave_out: Sequence[str], result: TrainingResult) -> str:
    task, tags = "text-classification", ["code-mixing", "hit", "language-identification"]
    fields = {"language": list(LABELS), "pipeline_tag": task, "tags": tags}
    return _CARD.format(
        metadata=metadata("hit-indic-lid", task, "comments in ten languages", result.validation, **fields),
        parameters=model.num_parameters(),
        scores=score_table(result.validation),
        flags=f" --leave_out {' '.join(leave_out)}" if leave_out else "",
        data="\n".join(
            f"- `{name}`: {source.credit}. Terms: {source.terms}."
            for name, source in SOURCES.items()
            if name not in leave_out
        ),
    )
