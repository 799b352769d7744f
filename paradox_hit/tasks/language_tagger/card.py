"""The model card of the Hinglish language tagger."""

from typing import Any

from paradox_hit.tasks.language_tagger.sources import SETS
from paradox_hit.training import TrainingResult
from paradox_hit.training.cards import credit, metadata, score_table

_CARD = """---
{metadata}
---

# hit-hinglish-lid

Tags each word of Hindi-English text as `hi`, `en` or `other`, in Roman or Devanagari script, cased or
lowercased. Names, acronyms, numbers, punctuation, emoji, hashtags, mentions and URLs are `other`. It is a HIT
token classifier with {parameters:,} parameters.

```python
from transformers import pipeline

pipeline("token-classification", "<this folder>", trust_remote_code=True)("I don't want your nautanki")
```

## Scores

{scores}

These are shares of the words of `lid-hinglish`: as written, lowercased, the mean of both, and without the
words labelled `other`. The paradox-hit manual, `docs/results.md`, has the test scores and the speed.

## Training

```
python examples/train_hinglish_tagger.py {flags}
```

It learns from the labels of `lid-hinglish` and from model-labelled text. The teacher is boosted trees
over word lists and corpus counts. Texts are shown cropped, recased, misspelt and with rare words swapped in.
No validation or test text of any named set is trained on.

## Data

{data}
- The English and Hindi word lists of wordfreq, by Robyn Speer. Terms: CC BY-SA 4.0.
- The vocabularies of BERT and multilingual BERT (Google, Apache-2.0), and of RoBERTa and XLM-R (Meta, MIT).

## Limits

- Every Devanagari word is `hi`, English loans and names included.
- Roman Urdu is `hi`. Other languages in Latin letters get wrong tags, and other scripts are `other`.
- Most errors are names against ordinary words, and words that both languages have, such as `to` and `me`.
- The vocabulary comes from tweets, and holds offensive words.
"""


def write_card(model: Any, leave_out: str | None, result: TrainingResult) -> str:
    task, tags = "token-classification", ["code-mixing", "hit", "language-identification"]
    flags = f"--max_steps {result.steps}"
    return _CARD.format(
        metadata=metadata(
            "hit-hinglish-lid", task, "lid-hinglish", result.validation, pipeline_tag=task, tags=tags
        ),
        parameters=model.num_parameters(),
        scores=score_table(result.validation),
        flags=f"{flags} --leave_out {leave_out}" if leave_out else flags,
        data="\n".join(f"- {credit(name)}" for name in SETS),
    )
