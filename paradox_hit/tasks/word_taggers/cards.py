"""The cards of `hit-hinglish-ner` and `hit-hinglish-pos`."""

from modeling_hit import HitForTokenClassification
from paradox_hit.tasks.pretraining.corpus import source_credits
from paradox_hit.tasks.word_taggers.sources import UNLABELLED
from paradox_hit.tasks.word_taggers.tag_sets import TAG_SETS
from paradox_hit.training import TrainingResult
from paradox_hit.training.cards import metadata, score_table

_CARD = """---
{metadata}
---

# hit-hinglish-{task}

{purpose}

It reads Hindi-English text in Roman or Devanagari script, cased or lowercased, and is a HIT token classifier
with {parameters:,} parameters.

```python
from transformers import pipeline

tag = pipeline("token-classification", "<this folder>", trust_remote_code=True)
{example}
```

## Scores

{scores}

The Devanagari forms are the same rows, converted by `hit-hinglish-translit`, which also converted training
text. The paradox-hit manual, `docs/released-models.md`, has the test scores.

## Training

```
python examples/train_word_taggers.py
```

XLM-R and an SVM learn from `ner-hindi` and `pos-hindi`, and together label more text. One student, which
starts from `hit-hinglish-base`, learns both tasks from the sets and that model-labelled text. This model is a
copy of it, tuned on one task's set and on model-written rows. Texts are shown with other names, in the other
script, respelt and recased.
Handles, links and long numbers are masked, and no validation or test text of any set is trained on.

## Data

{data}
- The teacher is XLM-R (Conneau et al. 2020, FacebookAI/xlm-roberta-base). Terms: MIT.
- The card of `hit-hinglish-base` names the text that it was pre-trained on.

## Limits

{limits}
- The vocabulary comes from tweets, and holds offensive words.
"""
_PARTS = {
    "ner": {
        "purpose": "Finds names of the kinds `PERSON`, `PLACE` and `ORGANISATION`, as BIO tags.",
        "example": 'tag("rahul sharma ka parcel pune me atka hai", aggregation_strategy="simple")',
        "limits": """\
- It misses some names, above all rare ones without capitals. Do not rely on it alone to anonymise text.
- As in `ner-hindi`, handles and hashtags are no names, a deity is a `PERSON`, and `ji` is no part of a name.
- The `messages` rows are model-written, by the writer of its training messages and lists of names. Expect
  lower scores on real customers' messages.""",
    },
    "pos": {
        "purpose": "Gives each word one of the 14 parts of speech of `pos-hindi`.",
        "example": 'tag("kal ka match zabardast tha")',
        "limits": """\
- As in `pos-hindi`, auxiliaries are `VERB`, and punctuation, handles, hashtags and links are `X`.
- It often takes a Hindi word that it has not seen for a verb, and errs on words that both languages have.
- The `sentences` rows are model-written and model-labelled, like some of its training text.
- It is measured on no text that people typed in Devanagari.""",
    },
}


def write_card(task: str, model: HitForTokenClassification, result: TrainingResult) -> str:
    kind, tag_set = "token-classification", TAG_SETS[task]
    scores = {name: score for name, score in result.validation.items() if name != "mean"}
    as_written = {tag_set.metric: scores[f"{tag_set.metric}_as_written"]}
    return _CARD.format(
        metadata=metadata(
            f"hit-hinglish-{task}",
            kind,
            tag_set.data,
            as_written,
            pipeline_tag=kind,
            tags=["code-mixing", "hit"],
        ),
        task=task,
        parameters=model.num_parameters(),
        scores=score_table(scores),
        data=source_credits([*(own.data for own in TAG_SETS.values()), *UNLABELLED]),
        **_PARTS[task],
    )
