"""HIT's encoder: each word's characters and its embedding, into word-level FAME (§4.2.2)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

from modeling_hit.character_encoder import CharacterEncoder
from modeling_hit.configuration_hit import HitConfig
from modeling_hit.layers import FameEncoder
from modeling_hit.layout import Layout
from modeling_hit.neighbours import NeighbourMixer
from modeling_hit.windows import Windows


@dataclass
class SourceEncoding(BaseModelOutput):
    """`generate` hands the decoder nothing else of the source, and a decoder that copies needs its ids."""

    source_ids: Tensor | None = None


def real_words(config: HitConfig, input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
    return input_ids.ne(config.pad_token_id or 0) if attention_mask is None else attention_mask.bool()


class HitEncoder(nn.Module):
    """Reads texts of any length. Its output is 0 at padding."""

    main_input_name = "input_ids"

    def __init__(self, config: HitConfig) -> None:
        super().__init__()
        self.config = config
        width = config.word_embedding_dim or config.d_model
        self.embed_words = nn.Embedding(config.vocab_size, width)
        self.word_proj = nn.Linear(width, config.d_model, bias=False) if width != config.d_model else None
        self.characters = CharacterEncoder(config) if config.use_characters else None
        self.embedding_norm = nn.LayerNorm(config.d_model)
        reach = config.word_neighbours
        self.neighbours = NeighbourMixer(config.d_model, reach) if reach else None
        self.stack = FameEncoder(
            config,
            config.d_model,
            config.encoder_layers,
            config.encoder_attention_heads,
            config.encoder_ffn_dim,
        )

    def word_vectors(self, ids: Tensor) -> Tensor:
        vectors = self.embed_words(ids) * self.embed_words.embedding_dim**0.5 / 4
        return self.word_proj(vectors) if self.word_proj else vectors

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        character_ids: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> BaseModelOutput:
        if input_ids is None or input_ids.ndim != 2:
            raise ValueError(
                "HIT needs input_ids of shape [batch, words]. Pass it what its tokenizer returns."
            )
        mask = real_words(self.config, input_ids, attention_mask)
        layout = Layout(len(input_ids), input_ids.shape[1], mask)
        wanted = self.config.output_hidden_states if output_hidden_states is None else output_hidden_states
        if not mask.any():
            nothing = layout.pad(self.word_vectors(layout.pack(input_ids)))
            return self._output(
                input_ids, nothing, [nothing] * (self.config.encoder_layers + 1) * bool(wanted)
            )
        hidden = self._embed(input_ids, character_ids, layout)
        if self.neighbours:
            hidden = self.neighbours(hidden, layout)
        states: list[Tensor] | None = [] if wanted else None
        if layout.length <= self.config.max_position_embeddings:
            hidden = self.stack(hidden, layout, states)
        else:
            windows = Windows(mask.sum(1).tolist(), self.config.max_position_embeddings, hidden.device)
            hidden = self.stack(hidden[windows.tokens], windows.layout, states)[windows.chosen]
            states = states and [layout.pad(windows.layout.pack(state)[windows.chosen]) for state in states]
        return self._output(input_ids, layout.pad(hidden), states)

    def _output(self, input_ids: Tensor, hidden: Tensor, states: list[Tensor] | None) -> BaseModelOutput:
        fields = hidden, tuple(states) if states else None
        if self.config.use_copying:
            return SourceEncoding(*fields, source_ids=input_ids)
        return BaseModelOutput(*fields)

    def _embed(self, input_ids: Tensor, character_ids: Tensor | None, layout: Layout) -> Tensor:
        config = self.config
        ids = layout.pack(input_ids)
        if self.characters is None:
            return self.embedding_norm(self.word_vectors(ids))
        if character_ids is None or character_ids.shape[:-1] != input_ids.shape:
            raise ValueError(
                f"HIT needs character_ids of shape [{layout.batch}, {layout.length}, characters] beside "
                "input_ids. Pass it all that its tokenizer returns."
            )
        masked = ids == config.mask_token_id
        if self.training and config.word_dropout:
            dropped = torch.rand(len(ids), device=ids.device) < config.word_dropout
            ids = ids.masked_fill(dropped & ~masked, config.unk_token_id)
        # The stock masking collator leaves a masked word's characters, which would give the word away.
        spellings = layout.pack(character_ids).long().masked_fill(masked[:, None], 0)
        if (largest := int(spellings.max())) >= config.character_vocab_size:
            raise ValueError(
                f"Character id {largest} is beyond this model's {config.character_vocab_size}. "
                "Use the tokenizer that was saved with the model."
            )
        return self.embedding_norm(self.word_vectors(ids) + self.characters(spellings))
