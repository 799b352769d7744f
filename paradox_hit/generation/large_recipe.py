"""The recipe of `paradox-hinglish-large`: first the language, from all the text, and then the personas."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random

import torch
from datasets import Dataset, DatasetDict
from torch import Tensor
from transformers import PreTrainedTokenizerFast, set_seed

from evaluate_metrics import LanguageTagger
from modeling_paradox import ParadoxConfig, ParadoxForConditionalGeneration
from paradox_hit.checkpoints import load_checkpoint, load_config
from paradox_hit.corpora import Cleaner
from paradox_hit.corpora.named.running_text import TEXT_SOURCES, held_out_texts
from paradox_hit.generation.arguments import ParadoxArguments
from paradox_hit.generation.examples import (
    SIMPLE_FLUENCY,
    Example,
    TrainingCollator,
    bucket_keys,
    cut_targets,
    encode,
    is_simple,
    measure_mixing,
    record_habits,
)
from paradox_hit.generation.large_corpus import (
    MODEL_WRITTEN,
    REGISTERS,
    Text,
    TextFilter,
    lend_to_authors,
    load_authors,
    load_model_written,
    load_public_texts,
)
from paradox_hit.generation.likelihood import likelihood
from paradox_hit.generation.loading import HASHES_FILE, save_hashes, text_hash
from paradox_hit.generation.new_personas import measure_spellings
from paradox_hit.generation.persona_vectors import PersonaVectors
from paradox_hit.generation.training import starting_point
from paradox_hit.languages.scripts import shipped_transliterator
from paradox_hit.training import Task, TrainingArguments, train

PRETRAINING = TrainingArguments(
    num_train_epochs=3,
    per_device_train_batch_size=56,
    gradient_accumulation_steps=5,
    learning_rate=3e-3,
    lr_scheduler_type="constant",
    warmup_ratio=0.02,
    weight_decay=0.2,
    average_decay=0.97,
    eval_steps=200,
    save_steps=100,
    mixed_precision="bf16",
)
PERSONALIZING = replace(
    PRETRAINING,
    num_train_epochs=1,  # of a corpus that repeats its best texts
    learning_rate=2e-3,
    lr_scheduler_type="linear",
    warmup_ratio=0.03,
    average_decay=0.0,
    eval_steps=150,
    patience=100,
)
# These play no part in training. They were chosen on validation, and by reading texts.
DECODING = {"temperature": 0.85, "min_p": 0.08, "repetition_penalty": 1.2, "no_repeat_ngram_size": 3}
REQUESTS = {"fluency": 1.0, "steering_gain": 1.6, "habit_contrast": 1.0, "best_of": 8}

_AUTHOR_REPEATS, _MODEL_WRITTEN_REPEATS = 4, 4
_REPLAYED = {"tweet": 0.65, "chat": 0.2, "request": 0.15, "review": 0.25}  # of the first stage's texts
_DEVANAGARI_SHARE = 0.05  # of the model-written texts, which are put into that script
_WITHOUT_AUTHOR = 0.25


def build_large_generator(output_dir: Path, max_steps: int | None = None) -> None:
    """Train both stages under `output_dir`, and leave the model in its `release`. Run it again to resume."""
    first, second = (str(output_dir / name) for name in ("pretrained", "personalized"))
    text_filter = TextFilter(held_out_texts())
    authors, personas = load_authors(text_filter)
    texts, model_written = load_public_texts(text_filter), load_model_written(text_filter)
    if not Path(first, "config.json").exists():
        pretrain(authors, texts, replace(PRETRAINING, output_dir=first, max_steps=max_steps))
    if not Path(second, "config.json").exists():
        training = replace(PERSONALIZING, output_dir=second, max_steps=max_steps)
        personalize(first, authors, personas, texts, model_written, training)
    finish(second, authors["train"], model_written, output_dir / "release")


def pretrain(authors: DatasetDict, texts: Sequence[Text], training: TrainingArguments) -> None:
    """Learn the language, the registers and steering. The personas' own tweets wait for the second stage."""
    config = ParadoxConfig.from_preset(
        "large",
        registers=REGISTERS,
        steered_language="hi",
        cleaning=list(asdict(Cleaner())),
        copy_from_history=False,
    )
    texts = [*texts, *(text._replace(author=None, history=()) for text in _tweets(authors["occasional"]))]
    set_seed(training.seed)
    model, tokenizer = starting_point(
        config, None, [*(text.text for text in texts), *authors["train"]["text"][:]], []
    )
    validation = authors["validation"].map(lambda _: {"history": []})
    collator = TrainingCollator(config, tokenizer, ParadoxArguments())
    train(_task(model, tokenizer, _encode_texts(texts, tokenizer, config), validation, collator), training)


def personalize(
    pretrained: str,
    authors: DatasetDict,
    personas: Sequence[str],
    texts: Sequence[Text],
    model_written: Sequence[Text],
    training: TrainingArguments,
) -> None:
    """Learn to use personas and histories, and to write fluently, while the rate falls to nothing."""
    config = load_config(pretrained, "paradox")
    config.update(
        {"copy_from_history": True, "project_persona": True, "dropout": 0.08, "languages": ["en", "hi"]}
    )
    set_seed(training.seed)
    model, tokenizer = starting_point(config, pretrained, [], personas)
    own_tweets = _tweets(authors["train"])
    own = cut_targets(_encode_texts(own_tweets, tokenizer, config), config.max_position_embeddings)
    record_habits(model, own)
    vectors = _set_personas(model, pretrained, own)

    random = Random(training.seed)
    others = [text for text in texts if random.random() < _REPLAYED[text.register]]
    others += _tweets(authors["occasional"]) * 2
    for _ in range(_MODEL_WRITTEN_REPEATS):
        in_either_script = _some_in_devanagari(model_written, random)
        lent = lend_to_authors(in_either_script, authors["train"], random)
        lent[::2] = [text._replace(history=()) for text in lent[::2]]  # reading a history takes time
        others += [
            pair[random.random() < _WITHOUT_AUTHOR] for pair in zip(lent, in_either_script, strict=True)
        ]
    examples = own * _AUTHOR_REPEATS + _encode_texts(others, tokenizer, config)
    task = _task(
        model, tokenizer, examples, authors["validation"], _PersonaCollator(config, tokenizer, vectors)
    )
    seen = (*texts, *own_tweets, *model_written, *others)
    task.save_more = partial(save_hashes, {text_hash(text.text) for text in seen})
    train(task, training)


def finish(personalized: str, tweets: Dataset, model_written: Sequence[Text], folder: Path) -> None:
    """Give the model its defaults for writing, and store its weights in 16 bits. They load in 32."""
    model, tokenizer = load_checkpoint(personalized, "paradox")
    model.config.update({**REQUESTS, "persona_spellings": _persona_spellings(tweets)})
    model.generation_config.update(**DECODING)
    ids = torch.tensor(list(chain.from_iterable(tokenizer([text.text for text in model_written]).input_ids)))
    counts = ids.bincount(minlength=model.config.vocab_size) + 0.5
    model.register_buffer("log_frequencies", (counts / counts.sum()).log())
    model.save_pretrained(
        folder, state_dict={name: weight.half() for name, weight in model.state_dict().items()}
    )
    tokenizer.save_pretrained(folder)
    for name in (HASHES_FILE, "training.json"):
        shutil.copyfile(Path(personalized, name), folder / name)


class _PersonaCollator(TrainingCollator):
    """Hands the model each persona as it would be without the text that is to be predicted."""

    def __init__(
        self, config: ParadoxConfig, tokenizer: PreTrainedTokenizerFast, vectors: PersonaVectors
    ) -> None:
        super().__init__(config, tokenizer, ParadoxArguments(history_dropout=0.2))
        self.vectors = vectors

    def __call__(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        batch = super().__call__(examples)
        personas = zip(examples, batch.pop("persona_ids").tolist(), strict=True)
        embeds = [
            self.vectors.leaving_out(example._replace(persona=persona)) for example, persona in personas
        ]
        return {**batch, "persona_embeds": torch.stack(embeds)}

    def mixing_dropout(self, example: Example) -> Sequence[float]:
        """Fluent texts are mostly written for a persona's habits: a share and a script, but no CMI."""
        return (0.25, 0.75, 0.35) if example.fluency == 1 else super().mixing_dropout(example)


def _set_personas(
    model: ParadoxForConditionalGeneration, pretrained: str, own: Sequence[Example]
) -> PersonaVectors:
    base, _ = load_checkpoint(pretrained, "paradox")
    vectors, encoder = PersonaVectors(base, own, model.config.num_personas), model.encoder
    assert encoder.embed_personas is not None and encoder.persona_projection is not None
    for module, weight in (
        (encoder.embed_personas, vectors.table()),
        (encoder.persona_projection.to_output, vectors.to_output),
    ):
        module.weight.requires_grad_(False).copy_(weight)
    return vectors


def _persona_spellings(tweets: Dataset) -> dict[str, str]:
    tagger, authors = LanguageTagger(), tweets.to_pandas().groupby("author").text
    found = {author: measure_spellings(list(texts), tagger) for author, texts in authors}
    return {author: " ".join(map("=".join, own.items())) for author, own in found.items() if own}


def _some_in_devanagari(texts: Sequence[Text], random: Random) -> list[Text]:
    rows = random.sample(range(len(texts)), round(_DEVANAGARI_SHARE * len(texts)))
    converted = shipped_transliterator().to_devanagari([texts[row].text for row in rows])
    changed = {
        row: texts[row]._replace(text=result.text) for row, result in zip(rows, converted, strict=True)
    }
    return [changed.get(row, text) for row, text in enumerate(texts)]


def _tweets(rows: Dataset) -> list[Text]:
    return [
        Text(row["text"], "tweet", "persona-twitter", author=row["author"], history=tuple(row["history"]))
        for row in rows.to_list()
    ]


def _task(
    model: ParadoxForConditionalGeneration,
    tokenizer: PreTrainedTokenizerFast,
    examples: Sequence[Example],
    validation: Dataset,
    collator: TrainingCollator,
) -> Task:
    examples = cut_targets(examples, model.config.max_position_embeddings)
    held_out = encode(validation, tokenizer, model.config)
    return Task(
        model,
        tokenizer,
        examples,
        lengths=bucket_keys(examples),
        label_counts=[len(example.target) for example in examples],
        collate=collator,
        validate=partial(likelihood, examples=held_out, texts=validation["text"][:]),
        metric="bits_per_character",
        greater_is_better=False,
    )


def _encode_texts(
    texts: Sequence[Text], tokenizer: PreTrainedTokenizerFast, config: ParadoxConfig
) -> list[Example]:
    """Examples with their register, their fluency and their measured mixing."""
    rows = Dataset.from_dict(
        {name: [getattr(text, name) for text in texts] for name in ("author", "text", "history")}
    )
    distinct = list(dict.fromkeys(text.text for text in texts))
    mixings = dict(zip(distinct, measure_mixing(distinct, LanguageTagger(), "hi"), strict=True))
    return [
        example._replace(
            mixing=mixings[text.text],
            register=REGISTERS.index(text.register),
            fluency=_fluency(text, example.target),
        )
        for text, example in zip(texts, encode(rows, tokenizer, config), strict=True)
    ]


def _fluency(text: Text, ids: Sequence[int]) -> float:
    if text.source == MODEL_WRITTEN:
        return 1.0
    if text.has_gap or not is_simple(text.text, ids):
        return 0.0
    return 1.0 if text.source in TEXT_SOURCES and TEXT_SOURCES[text.source].is_edited else SIMPLE_FLUENCY
