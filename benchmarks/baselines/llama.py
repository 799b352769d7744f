"""A stock Llama whose first input is its author's embedding, on PARADOX's tokens and training loop."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad
from transformers import LlamaConfig, LlamaForCausalLM

from paradox_hit.generation.examples import Example, collate, without_persona
from paradox_hit.generation.likelihood import batches_by_length
from paradox_hit.training import Task


class AuthorLlama(nn.Module):
    def __init__(self, like: Any) -> None:
        """It gets the width and the vocabulary of the PARADOX config `like`, and one layer more."""
        super().__init__()
        self.llama = LlamaForCausalLM(
            LlamaConfig(
                vocab_size=like.vocab_size,
                hidden_size=like.d_model,
                intermediate_size=like.decoder_ffn_dim,
                num_hidden_layers=like.encoder_layers + like.decoder_layers + 1,
                num_attention_heads=like.decoder_attention_heads,
                attention_dropout=like.dropout,
                tie_word_embeddings=True,
                pad_token_id=like.pad_token_id,
            )
        )
        self.config, self.like = self.llama.config, like
        self.authors = nn.Embedding(like.num_personas, like.d_model)
        nn.init.normal_(self.authors.weight, std=like.init_std)

    def _embed(self, persona_ids: Tensor, ids: Tensor) -> Tensor:
        return torch.cat([self.authors(persona_ids)[:, None], self.llama.model.embed_tokens(ids.relu())], 1)

    def forward(self, persona_ids: Tensor, labels: Tensor, **history: Tensor) -> Any:
        embeddings = self._embed(persona_ids, labels)
        return self.llama(inputs_embeds=embeddings, labels=pad(labels, (1, 0), value=-100), use_cache=False)

    def save_pretrained(self, folder: str) -> None:
        self.llama.save_pretrained(folder)

    @torch.no_grad()
    def bits(self, examples: Sequence[Example]) -> np.ndarray:
        bits = np.zeros(len(examples))
        for rows in batches_by_length(examples):
            batch = collate([examples[row] for row in rows], self.like)
            nats = cross_entropy(self(**batch).logits[:, :-1].mT, batch["labels"], reduction="none")
            bits[rows] = nats.sum(1).numpy() / math.log(2)
        return bits

    @torch.no_grad()
    def write(self, personas: Sequence[int], seeds: Sequence[list[int]]) -> list[list[int]]:
        written: dict[int, list[int]] = {}
        for length in set(map(len, seeds)):
            rows = [row for row, seed in enumerate(seeds) if len(seed) == length]
            embeddings = self._embed(*(torch.tensor([of[row] for row in rows]) for of in (personas, seeds)))
            new = self.llama.generate(
                inputs_embeds=embeddings,
                attention_mask=torch.ones(embeddings.shape[:2], dtype=torch.long),
                do_sample=True,
                top_k=0,
                max_new_tokens=self.like.max_position_embeddings - length,
            )
            written |= {row: seeds[row] + ids for row, ids in zip(rows, new.tolist(), strict=True)}
        return [written[row] for row in range(len(seeds))]


def llama_task(task: Task, validation: Sequence[Example], persona_dropout: float) -> Task:
    """PARADOX's task, with a Llama in its place."""
    like = task.model.config
    return replace(
        task,
        model=AuthorLlama(like),
        lengths=task.label_counts,
        collate=partial(_collate, like, persona_dropout),
        validate=lambda model: {"bits": model.bits(validation).mean()},
        metric="bits",
        card=None,
    )


def _collate(like: Any, persona_dropout: float, examples: Sequence[Example]) -> dict[str, Tensor]:
    return collate([without_persona(one) if random() < persona_dropout else one for one in examples], like)
