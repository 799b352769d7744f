"""Train `hit-hinglish-base`: it predicts masked words, and what a multilingual encoder makes of a text."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn.preprocessing import normalize
from torch.nn.functional import cosine_similarity
from transformers import set_seed
from transformers.modeling_outputs import MaskedLMOutput

from modeling_hit import HitConfig, HitForMaskedLM, HitTokenizer
from modeling_hit.text_features import SPECIAL_TOKENS
from paradox_hit.corpora import load_author_corpus
from paradox_hit.languages.variants import Words, in_other_script, respell
from paradox_hit.languages.word_lists import word_frequencies
from paradox_hit.tasks.hit.head import Example
from paradox_hit.tasks.hit.language_modeling import FillMask
from paradox_hit.tasks.pretraining.corpus import (
    Text,
    load_held_out,
    load_texts,
    masked_words,
    other_script_copies,
    source_credits,
)
from paradox_hit.tasks.pretraining.vectors import TEACHER, count_vectors, narrowed, teacher_vectors
from paradox_hit.training import Task, TrainingArguments, TrainingResult, train
from paradox_hit.training.cards import metadata, score_table
from paradox_hit.training.checkpoints import refuse_to_overwrite
from paradox_hit.training.compact import compact_checkpoint

SIZES = {"d_model": 128, "encoder_layers": 4, "word_embedding_dim": 64}
_VALIDATION_SET = "persona-twitter"
_VOCABULARY = 20_000
_COMMON_ENGLISH = 4_000  # so many words join the vocabulary, however seldom the corpus has them
_MASK_PROBABILITY = 0.25  # a small model learns faster from more than BERT's 15%
_MEANING_WEIGHT = 4.0
_COUNTED_EVERY = 10
_FOR_FINE_TUNING = {"dropout": 0.1, "word_dropout": 0.15}  # whoever starts from the model inherits these
_RESPELT, _LOWERCASED = 0.3, 0.3  # shares of the texts

TRAINING_DEFAULTS = {
    "output_dir": "outputs/hit-hinglish-base",
    "max_steps": 6400,
    "per_device_train_batch_size": 160,
    "learning_rate": 4e-3,
    "weight_decay": 0.02,
    "eval_steps": 800,
    "save_steps": 400,
}


def train_base(training: TrainingArguments) -> TrainingResult:
    refuse_to_overwrite(training)
    held_out = load_held_out()
    texts = load_texts(held_out)
    texts += other_script_copies(texts, held_out, random.Random(training.seed))
    tokenizer = make_tokenizer(texts)
    dtype = torch.bfloat16 if training.mixed_precision == "bf16" else torch.float32
    embeddings = first_embeddings(tokenizer, [text.words for text in texts], dtype)
    validation = load_author_corpus(_VALIDATION_SET)["validation"]["text"][:]
    meanings = meaning_vectors(texts, dtype)
    set_seed(training.seed)
    result = train(pretraining_task(texts, validation, tokenizer, embeddings, meanings), training)
    compact_checkpoint(training.output_dir)
    return result


def make_tokenizer(texts: Sequence[Text]) -> HitTokenizer:
    english = [word for word in word_frequencies("en") if word.isalpha()][:_COMMON_ENGLISH]
    tokenizer = HitTokenizer.from_texts([english], min_count=1, do_lower_case=True)
    tokenizer.learn(([word for word in text.words if word[0] != "#"] for text in texts), _VOCABULARY)
    return tokenizer


def meaning_vectors(texts: Sequence[Text], dtype: torch.dtype) -> np.ndarray:
    """One row for each text: 0 where its meaning is unknown."""
    meanings = list(dict.fromkeys(text.meaning for text in texts if text.meaning))
    vectors = dict(zip(meanings, narrowed(teacher_vectors(meanings, dtype), SIZES["d_model"]), strict=True))
    unknown = np.zeros(SIZES["d_model"], dtype=np.float32)
    return np.stack([vectors.get(text.meaning, unknown) for text in texts])


def first_embeddings(tokenizer: HitTokenizer, texts: Sequence[Words], dtype: torch.dtype) -> np.ndarray:
    """Words start out near those of like context and meaning, and near their forms in the other script."""
    vocabulary = tokenizer.get_vocab()
    words = sorted(vocabulary, key=vocabulary.__getitem__)
    twins = [twin for (twin,) in in_other_script([[word] for word in words], random.Random(0))]
    unknown = tokenizer.unk_token_id
    counted = count_vectors(
        [[vocabulary.get(word.lower(), unknown) for word in text] for text in texts], len(words)
    )
    counted += 0.5 * counted[[vocabulary.get(twin, place) for place, twin in enumerate(twins)]]
    english, hindi = word_frequencies("en"), word_frequencies("hi")
    readable = [
        twin if word.isascii() and hindi.get(twin, 0) > english.get(word, 0) else word
        for word, twin in zip(words, twins, strict=True)
    ]
    meant = narrowed(teacher_vectors(readable, dtype), SIZES["word_embedding_dim"])
    return narrowed(np.hstack([normalize(counted), meant]), SIZES["word_embedding_dim"])


def pretraining_task(
    texts: Sequence[Text],
    validation: Sequence[str],
    tokenizer: HitTokenizer,
    embeddings: np.ndarray,
    meanings: np.ndarray,
) -> Task:
    examples = [Example(text.words, row) for row, text in enumerate(texts)]
    config = HitConfig(
        **SIZES,
        vocab_size=len(tokenizer),
        character_vocab_size=tokenizer.character_vocab_size,
        dropout=0.0,  # a few passes over this corpus overfit nothing
        word_dropout=0.05,
    )
    model = HitForMaskedLM(config)
    special = len(SPECIAL_TOKENS)
    model.get_input_embeddings().weight.data[special:] = torch.from_numpy(embeddings[special:])
    ids = (tokenizer.encode_words([one.words])["input_ids"][0] for one in examples[::_COUNTED_EVERY])
    counts = np.bincount(np.concatenate(list(ids)), minlength=len(tokenizer)) + 1
    model.lm_head.bias.data[:] = torch.from_numpy(np.log(counts / counts.mean()))  # slow to learn otherwise
    model.register_forward_hook(_add_meaning_loss, with_kwargs=True)
    head = FillMask(config, tokenizer)
    head.mask_probability = _MASK_PROBABILITY
    lengths = [len(example.words) for example in examples]
    return Task(
        model,
        tokenizer,
        examples,
        lengths=lengths,
        collate=partial(_collate, head, meanings),
        validate=partial(head.score, examples=[Example(masked_words(text)) for text in validation]),
        metric="perplexity",
        greater_is_better=False,
        label_counts=lengths,
        card=partial(write_card, model, list(dict.fromkeys(text.source for text in texts)), sum(lengths)),
        adjust=lambda model: model.config.update(_FOR_FINE_TUNING),
    )


def _collate(head: FillMask, meanings: np.ndarray, examples: list[Example]) -> dict[str, Any]:
    def varied(words: Words) -> Words:
        words = respell(words) if random.random() < _RESPELT else words
        return [word.lower() for word in words] if random.random() < _LOWERCASED else words

    batch = head.collate([Example(varied(example.words)) for example in examples])
    own = torch.from_numpy(meanings[[example.target for example in examples]])
    return {**batch, "meanings": own, "output_hidden_states": True}


def _add_meaning_loss(
    model: HitForMaskedLM, _: tuple, inputs: dict[str, Any], output: MaskedLMOutput
) -> None:
    """Turn the mean of a text's word vectors towards its meaning. An unknown meaning adds nothing."""
    if (meanings := inputs.get("meanings")) is not None:
        distances = meanings.any(1).float() - cosine_similarity(output.hidden_states[-1].sum(1), meanings)
        output["loss"] = output.loss + _MEANING_WEIGHT * distances.mean()


_CARD = """---
{metadata}
---

# hit-hinglish-base

A hierarchical transformer for Hindi, English and their mix, in Roman or Devanagari script, with
{parameters:,} parameters. It is the starting point for classifiers and taggers.

```python
from transformers import pipeline

pipeline("fill-mask", "<this folder>", trust_remote_code=True)("kal ka match [MASK] tha")
```

## Fine-tuning

With the stock `Trainer`, set the learning rate to 1e-3. At the default of 5e-5 this small model learns
little.

```python
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

tokenizer = AutoTokenizer.from_pretrained("<this folder>", trust_remote_code=True)
model = AutoModelForSequenceClassification.from_pretrained(
    "<this folder>", num_labels=3, trust_remote_code=True
)
rows = dataset.map(lambda row: tokenizer(row["text"]))  # a `datasets` set with `text` and a numeric `label`
arguments = TrainingArguments("outputs", learning_rate=1e-3, per_device_train_batch_size=32)
Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer).train()
```

## Training

```
python examples/train_hit_base.py --max_steps {steps}
```

It predicts masked words in a corpus of {words:,} words, which include copies in the other script. Texts are
shown respelt and recased. Where a text is in English or Devanagari, or has such a translation, the mean of
its word vectors is also drawn towards a teacher's vector for it. The word embeddings start from counts of
neighbouring words, and from the same teacher.

Handles, links and long numbers are masked. No validation or test text of any named set is trained on.

{scores}

These are for every seventh word of `persona-twitter`, where the vocabulary has it.

## Data

{data}
- The teacher, `{teacher}` (Reimers and Gurevych 2020). Terms: Apache-2.0.
- The English and Hindi word lists of wordfreq, by Robyn Speer. Terms: CC BY-SA 4.0.

## Limits

- Some of its data is for non-commercial use, and much states no licence. That holds for every model that
  starts from it.
- It read tweets and abusive comments. Its vocabulary holds offensive words, and `fill-mask` may offer them.
"""


def write_card(model: HitForMaskedLM, sources: Sequence[str], words: int, result: TrainingResult) -> str:
    fields = {"pipeline_tag": "fill-mask", "tags": ["code-mixing", "hit"]}
    return _CARD.format(
        metadata=metadata("hit-hinglish-base", "fill-mask", _VALIDATION_SET, result.validation, **fields),
        parameters=model.num_parameters(),
        steps=result.steps,
        words=words,
        scores=score_table(result.validation),
        data=source_credits(sources),
        teacher=TEACHER,
    )
