"""The model card of `paradox-hinglish-rewrite`."""

from collections.abc import Mapping

from transformers import PreTrainedModel

from paradox_hit.generation.rewriting.english_vectors import SOURCE
from paradox_hit.generation.rewriting.translator import DEFAULT_TRANSLATOR
from paradox_hit.training.cards import credit, metadata, score_table

_CARD = """---
{metadata}
---

# {name}

Translates short English sentences, as in chats, requests and complaints, into Roman Hinglish. It is HIT's
translator with {parameters:,} parameters and {words:,} words, and copies any word that it does not know.

Use it through the paradox-hit package, which hides names, numbers and links from it, puts them back, and
checks each result:

```python
from paradox_hit.generation.rewriting import Rewriter

Rewriter.from_pretrained("<this folder>")("I was charged Rs 499 twice, please refund it.").text
```

Without the package it is a plain sequence-to-sequence model, which writes in lower case:

```python
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("<this folder>", trust_remote_code=True)
model = AutoModelForSeq2SeqLM.from_pretrained("<this folder>", trust_remote_code=True)
texts = ["Please cancel my order."]
tokenizer.decode_with_sources(model.generate(**tokenizer(texts, return_tensors="pt")), texts)
```

## Scores

{scores}

These are of greedy search on held-out model-written pairs and a third of Hinglish-TOP's validation split,
with the facts masked. The paradox-hit manual, `docs/rewriting-results.md`, has the test scores.

## Training

```
python examples/train_rewriter.py
```

It learns from the public pairs first, and then mostly from the model-written ones. `training.json` is the
record of the last stage. No validation or test text of a named set is trained on, nor the music and timer
requests of Hinglish-TOP, which are kept for measuring.

## Data

The weights derive from all of these. Some state no licence, so check the terms before commercial use.

- {top}
- {lince}
- English and Hinglish requests to an assistant (prxdyu/hinglish_2_english). Terms: a third party's copy, with
  no licence stated.
- Customer-service chat, Gain et al. 2022 (babangain/en_hi_chat_qna_translation), put into Roman script by
  `hit-hinglish-translit`. Terms: no licence is stated.
- Sentences by the contributors of Tatoeba (a copy in yntapse/Translation-tool), likewise. Terms: CC BY.
- Model-written sentence pairs and sentence frames, which ship with paradox-hit. No person has checked them.
- The word embeddings of `{source}`, Devlin et al. 2019. Terms: Apache-2.0.

## Limits

- It is trained on sentences of up to 26 words. It drops words of long ones, and takes idioms word by word.
- The speaker is nearly always masculine, and the listener `aap`. A noun's gender is often guessed.
- Its Hinglish is mostly that of a language model, and tidier than what people type.
- It sees one sentence at a time. Have a person read what goes out to customers.
"""


def write_card(model: PreTrainedModel, validation: Mapping[str, float]) -> str:
    scores = {name: validation[name] for name in ("bleu", "rouge_l", "meteor")}
    front = metadata(DEFAULT_TRANSLATOR, "translation", "held-out pairs", scores, tags=["code-mixing"])
    return _CARD.format(
        metadata=f"language:\n- en\n- hi\n{front}",
        name=DEFAULT_TRANSLATOR,
        parameters=model.num_parameters(),
        words=model.config.vocab_size,
        scores=score_table(scores),
        top=credit("translation-hinglish-top"),
        lince=credit("translation-lince"),
        source=SOURCE,
    )
