"""The recipe of `paradox-hinglish-rewrite`: public pairs, then model-written sentences and messages."""

import json
import shutil
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from transformers import PreTrainedModel, set_seed

from modeling_hit import HitConfig, HitForConditionalGeneration, HitTokenizer
from modeling_hit.tokenization_hit import COPY_TOKENS
from paradox_hit.corpora.named.running_text import held_out_texts
from paradox_hit.generation.large_corpus import MODEL_WRITTEN, TextFilter
from paradox_hit.generation.rewriting.card import write_card
from paradox_hit.generation.rewriting.english_vectors import english_vectors, with_vectors
from paradox_hit.generation.rewriting.pairs import (
    MESSAGES,
    SHORT_SENTENCES,
    Pair,
    join_pairs,
    load_model_written_pairs,
    load_public_pairs,
    load_validation_requests,
    make_framed_pairs,
)
from paradox_hit.generation.rewriting.translator import Translator
from paradox_hit.generation.rewriting.word_swaps import WordSwaps
from paradox_hit.tasks.hit.head import Example
from paradox_hit.tasks.hit.language_modeling import Seq2Seq
from paradox_hit.training import Task, TrainingArguments, train

NETWORK: dict[str, Any] = {
    "d_model": 192,
    "word_embedding_dim": 128,
    "encoder_layers": 3,
    "decoder_layers": 3,
    "encoder_ffn_dim": 512,
    "decoder_ffn_dim": 512,
    "character_dim": 32,
    "character_layers": 1,
    "character_ffn_dim": 64,
    "character_attention_heads": 2,
    "use_outer_attention": False,  # its projections would cost half as much time again
    "dropout": 0.0,
    "word_dropout": 0.0,
    "use_copying": True,
    "embed_copy_tokens": True,
}
PRETRAINING = TrainingArguments(
    max_steps=600,
    per_device_train_batch_size=96,
    gradient_accumulation_steps=2,
    learning_rate=4e-3,
    lr_scheduler_type="constant",
    warmup_ratio=0.04,
    average_decay=0.95,
    eval_steps=150,
    save_steps=100,
    patience=100,
)
WIDENING = replace(
    PRETRAINING,
    per_device_train_batch_size=160,
    gradient_accumulation_steps=1,
    learning_rate=3e-3,
    warmup_ratio=0.02,
    eval_steps=600,
)
TUNING = replace(
    WIDENING, max_steps=1350, eval_steps=1350, lr_scheduler_type="linear", average_decay=0.0, seed=1
)
_TUNING_DROPOUT = 0.1
_FIRST_FRAMED, _SECOND_FRAMED, _JOINED = 16_000, 20_000, 24_000
# How often an epoch of the later stages holds a source's pairs. Each repeat is varied in another way.
_REPEATS = {MODEL_WRITTEN: 6, "translation-hinglish-top": 3, "translation-lince": 2}
_FEWEST_PAIRS = 4  # that a word needs to enter the vocabulary


def build_translator(output_dir: Path, max_steps: int | None = None) -> Path:
    """Train the stages under `output_dir`, and return the finished model's folder. Run it again to resume."""
    text_filter, requests, random = TextFilter(held_out_texts()), load_validation_requests(), Random(0)
    public = load_public_pairs(text_filter)
    first_framed = make_framed_pairs(_FIRST_FRAMED, text_filter, random)
    sentences, held_out_sentences = load_model_written_pairs(text_filter, [SHORT_SENTENCES])
    wider = [*public, *make_framed_pairs(_SECOND_FRAMED, text_filter, random), *sentences]
    messages, held_out_messages = load_model_written_pairs(text_filter, [MESSAGES])
    first, second, third = (
        replace(training, output_dir=str(output_dir / name), max_steps=max_steps or training.max_steps)
        for name, training in [("pretrained", PRETRAINING), ("widened", WIDENING), ("tuned", TUNING)]
    )
    if not _is_finished(first):
        pretrain([*public, *first_framed], requests, first)
    if not _is_finished(second):
        tune(first.output_dir, wider, [*held_out_sentences, *requests], second)
    if not _is_finished(third):
        tune(
            second.output_dir,
            [*wider, *messages],
            [*held_out_sentences, *held_out_messages, *requests],
            third,
        )
    finish(third.output_dir, release := output_dir / "release")
    return release


def _is_finished(stage: TrainingArguments) -> bool:
    return Path(stage.output_dir, "config.json").exists()


def pretrain(pairs: Sequence[Pair], validation: Sequence[Pair], training: TrainingArguments) -> None:
    tokenizer = HitTokenizer.from_texts([[string.printable.strip()]], do_lower_case=True)  # the alphabet
    tokenizer.learn([COPY_TOKENS, _vocabulary(pairs)], min_count=1)
    config = HitConfig(
        vocab_size=len(tokenizer),
        character_vocab_size=tokenizer.character_vocab_size,
        copy_token_ids=tokenizer.convert_tokens_to_ids(COPY_TOKENS),
        **NETWORK,
    )
    set_seed(training.seed)
    train(_task(HitForConditionalGeneration(config), tokenizer, pairs, validation), training)


def tune(
    pretrained: str, pairs: Sequence[Pair], validation: Sequence[Pair], training: TrainingArguments
) -> None:
    """Go on from the folder `pretrained`, with the new words of `pairs`."""
    tokenizer = HitTokenizer.from_pretrained(pretrained)
    tokenizer.learn([_vocabulary(pairs)], min_count=1)
    set_seed(training.seed)
    model = HitForConditionalGeneration.from_pretrained(pretrained, dropout=_TUNING_DROPOUT)
    model.resize_token_embeddings(len(tokenizer))
    model.resize_character_embeddings(tokenizer.character_vocab_size)
    repeated = [pair for pair in pairs for _ in range(_REPEATS.get(pair.source, 1))]
    joined = join_pairs(
        [pair for pair in pairs if pair.source == MODEL_WRITTEN], _JOINED, Random(training.seed)
    )
    task = _task(model, tokenizer, [*repeated, *joined], validation)
    english = _words(word for pair in pairs for word in pair.english)
    vocabulary = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    train(with_vectors(task, english_vectors(vocabulary, english)), training)


def finish(tuned: str, folder: Path) -> None:
    """Add the card, and store the weights in 16 bits. They load in 32."""
    translator = Translator.from_pretrained(tuned)
    model = translator.model
    model.generation_config.update(num_beams=4)
    weights = {name: weight.half() for name, weight in model.named_parameters()}  # the tied ones once
    model.save_pretrained(folder, state_dict=weights)
    translator.tokenizer.save_pretrained(folder)
    record = shutil.copyfile(Path(tuned, "training.json"), folder / "training.json")
    scores = json.loads(record.read_text(encoding="utf-8"))["validation"]
    (folder / "README.md").write_text(write_card(model, scores), encoding="utf-8")


class _SwappingSeq2Seq(Seq2Seq):
    hidden_if_seen_once = 0.0  # the swaps bring unknown words enough, and only where they are to be copied

    def __init__(self, config: HitConfig, tokenizer: HitTokenizer, swaps: WordSwaps) -> None:
        super().__init__(config, tokenizer)
        self.swaps = swaps

    def collate(self, examples: list[Example]) -> dict[str, Any]:
        return super().collate([Example(*self.swaps.vary(one.words, one.target)) for one in examples])


def _task(
    model: PreTrainedModel, tokenizer: HitTokenizer, pairs: Sequence[Pair], validation: Sequence[Pair]
) -> Task:
    known = tokenizer.get_vocab().keys()
    # An unknown word that is not copied would teach the model to invent a word, or to lose one.
    pairs = [pair for pair in pairs if _words(pair.english) ^ _words(pair.hinglish) <= known]
    examples = [Example(pair.english, pair.hinglish) for pair in pairs]
    head = _SwappingSeq2Seq(model.config, tokenizer, WordSwaps(pairs))
    head.configure_model(model, examples)
    return Task(
        model,
        tokenizer,
        examples,
        lengths=[len(pair.english) + len(pair.hinglish) for pair in pairs],
        label_counts=list(map(head.label_count, examples)),
        collate=head.collate,
        validate=partial(head.score, examples=[Example(pair.english, pair.hinglish) for pair in validation]),
        metric="bleu",
        greater_is_better=True,
    )


def _words(words: Iterable[str]) -> set[str]:
    return set(map(str.lower, words))


def _vocabulary(pairs: Sequence[Pair]) -> list[str]:
    """Common words, and any that a model-written pair translates. Numbers and placeholders stay unknown."""
    counts: Counter[str] = Counter()
    for pair in pairs:
        english, hinglish = _words(pair.english), _words(pair.hinglish)
        counts.update(english | hinglish)
        if pair.source == MODEL_WRITTEN:
            counts.update(dict.fromkeys(english ^ hinglish, _FEWEST_PAIRS))
    return sorted(
        word
        for word, count in counts.items()
        if count >= _FEWEST_PAIRS and word.isascii() and not any(map(str.isdigit, word))
    )
