"""The model cards of the released text classifiers."""

from collections.abc import Sequence

from transformers import PreTrainedModel

from modeling_hit.released import SHIPPED_ABUSE_CLASSIFIER, SHIPPED_CLASSIFIER
from paradox_hit.tasks.pretraining.corpus import source_credits
from paradox_hit.training import TrainingResult
from paradox_hit.training.cards import metadata, score_table

_CARD = """---
{metadata}
---

# {name}

{summary}

It reads Hindi, English and their mix, in Roman or Devanagari script. It is a HIT text classifier with
{parameters:,} parameters, which include a linear model on n-grams. Its scores are calibrated on the
validation texts.

```python
from transformers import pipeline

pipeline("text-classification", "<this folder>", trust_remote_code=True)("service bahut kharab hai")
```

## Scores

{scores}

Each is a source's macro F1. The paradox-hit manual, `docs/released-models.md`, has further scores, baselines
and behaviour tests.

## Training

```
python examples/train_released_classifier.py --name {name}{flags}
```

It starts from `hit-hinglish-base`, whose card lists further data and terms. Texts are shown in both scripts,
respelt and recased, with handles, links and long numbers masked. A short second stage stresses tweets.
No validation or test text is trained on.

## Data

{data}

## Limits

{limits}
"""
_SUMMARIES = {
    SHIPPED_CLASSIFIER: "Calls a review, a complaint or a post `Negative`, `Neutral` or `Positive`.",
    SHIPPED_ABUSE_CLASSIFIER: "Calls a text `abusive` or `ok`. Abuse is an insult, an obscenity or a slur.",
}
_LIMITS = {
    SHIPPED_CLASSIFIER: """\
- It misses most sarcasm, and words of opinion that are rare or have lost their vowels.
- A star's name, such as Salman, leans towards `Positive`, since many of its comments are by fans.
- Its sources draw the line of `Neutral` differently, and most errors lie along it.
- A text gets one label, however many things it praises or blames.""",
    SHIPPED_ABUSE_CLASSIFIER: """\
- It goes mostly by words. It misses hate and threats in polite words, and may flag a quoted insult.
- A short text of rare words, such as a brand, or one about a dog, is sometimes flagged.
- Its abusive texts are mostly from Pakistani Twitter and from ShareChat, and follow their labellers' views.
- Use it to sort texts for a person to read, and not to punish anyone unread.""",
}


def write_card(name: str, model: PreTrainedModel, sources: Sequence[str], result: TrainingResult) -> str:
    task = "text-classification"
    fields = {"language": ["hi", "en"], "pipeline_tag": task, "tags": ["code-mixing", "hit"]}
    return _CARD.format(
        metadata=metadata(name, task, sources[0], {"macro_f1": result.validation[sources[0]]}, **fields),
        name=name,
        flags=" --max_steps 1500" if name == SHIPPED_ABUSE_CLASSIFIER else "",
        summary=_SUMMARIES[name],
        parameters=model.num_parameters(),
        scores=score_table(result.validation),
        data=source_credits(dict.fromkeys(sources)),
        limits=_LIMITS[name],
    )
