"""HIT's two-level encoder: FAME over each word's characters (§4.2.1), then over the words (§4.2.2)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers.modeling_outputs import BaseModelOutput

from modeling_hit.configuration_hit import HitConfig
from modeling_hit.errors import ModelInputError
from modeling_hit.layers import FameEncoder, list_if, tuple_or_none
from modeling_hit.layout import Layout, Windows, is_exporting, spread


class NeighbourMixer(nn.Module):
    """A depthwise convolution over `reach` tokens on each side, padded with a learned `edge` vector.

    With it, a small model need not learn to attend to adjacent tokens.
    """

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.factors = nn.Parameter(torch.zeros(2 * reach + 1, width))
        self.edge = nn.Parameter(torch.zeros(width))

    def forward(self, hidden: Tensor, layout: Layout) -> Tensor:
        """[tokens, width] in and out."""
        rows = torch.arange(1, layout.batch + 1, device=hidden.device)[:, None].expand(-1, layout.length)
        # Lay the rows end to end, with `reach` edge vectors around each.
        slots = torch.arange(hidden.shape[0], device=hidden.device) + self.reach * layout.pack(rows)
        span = hidden.shape[0] + self.reach * (layout.batch + 1)
        line = spread(hidden, slots, span, self.edge.to(hidden.dtype))
        inner = span - 2 * self.reach
        mixed = line.narrow(0, 0, inner) * self.factors[0]
        for offset in range(1, 2 * self.reach + 1):
            mixed.addcmul_(line.narrow(0, offset, inner), self.factors[offset])
        return mixed.index_select(0, slots - self.reach).add_(hidden)


# Attention needs rows of one length. Short and long words go through apart once padding would cost more than
# a further pass.
_WORDS_PER_GROUP = 256
_MOST_GROUPS = 6
_EXPORTED_GROUPS = (5, 9)  # a graph has fixed groups: words of up to this many characters, and the rest
_EXPORTED_ROW_BITS = 24  # a graph's batch has fewer words than 2 to this power


def distinct_rows(ids: Tensor, id_count: int) -> tuple[Tensor, Tensor]:
    """As `torch.unique(ids, dim=0, return_inverse=True)`, which is many times slower on a CPU."""
    if ids.is_mps:  # its `unique` narrows the 64-bit keys below to 32 bits
        rows, inverse = distinct_rows(ids.cpu(), id_count)
        return rows.to(ids.device), inverse.to(ids.device)
    bits = id_count.bit_length()  # as many columns as fit are packed into one int64 key at a time
    inverse = torch.zeros_like(ids[:, 0])
    row_bits = _EXPORTED_ROW_BITS if is_exporting() else len(ids).bit_length()
    step = (62 - row_bits) // bits
    for columns in (ids[:, start : start + step] for start in range(0, ids.shape[1], step)):
        first, *others = (2 ** (bits * place) for place in range(int(columns.shape[1]), -1, -1))
        packed = inverse * first + (columns * ids.new_tensor(others)).sum(1)
        keys, inverse = packed.unique(return_inverse=True)
    places = torch.arange(ids.shape[0], device=ids.device)
    return ids.index_select(0, torch.zeros_like(keys).scatter(0, inverse, places)), inverse


def _groups_by_length(lengths: Tensor, width: int) -> list[tuple[Tensor, int]]:
    """The indices of each group's words, and how many characters to read of them."""
    if is_exporting():
        bounds = [-1, *(bound for bound in _EXPORTED_GROUPS if bound < width), width]
        return [(((lengths > low) & (lengths <= top)).nonzero()[:, 0], top) for low, top in pairwise(bounds)]
    lengths, order = lengths.sort(stable=True)
    count = min(max(len(order) // _WORDS_PER_GROUP, 1), _MOST_GROUPS)
    return [
        (members, max(int(sizes[-1]), 1))
        for members, sizes in zip(order.tensor_split(count), lengths.tensor_split(count), strict=True)
    ]


class CharacterEncoder(nn.Module):
    """The lower level: FAME over a word's characters, then attention pooling into one vector."""

    def __init__(self, config: HitConfig) -> None:
        super().__init__()
        width = config.character_dim
        self.embed_characters = nn.Embedding(config.character_vocab_size // 2, width)
        self.embed_case = nn.Embedding(2, width)
        self.embedding_scale = 0.5 / config.init_std
        reach = config.character_neighbours
        self.neighbours = NeighbourMixer(width, reach) if reach else None
        self.stack = FameEncoder(
            config, width, config.character_layers, config.character_attention_heads, config.character_ffn_dim
        )
        self.pooling = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))
        self.out_proj = nn.Linear(width, config.d_model)

    def forward(self, character_ids: Tensor) -> Tensor:
        """[words, characters] to [words, d_model]. Each distinct word is encoded once."""
        spellings, inverse = distinct_rows(character_ids, 2 * self.embed_characters.num_embeddings)
        groups = _groups_by_length((spellings != 0).sum(1), int(spellings.shape[1]))
        pooled = [self._pool(spellings[:, :longest].index_select(0, members)) for members, longest in groups]
        order = torch.cat([members for members, _ in groups])
        places = torch.zeros_like(spellings[:, 0]).scatter(0, order, torch.ones_like(order).cumsum(0) - 1)
        return self.out_proj(torch.cat(pooled)).index_select(0, places[inverse])

    def _pool(self, spellings: Tensor) -> Tensor:
        if is_exporting():  # a fixed group may be empty, and ONNX reshapes empty tensors wrongly
            weights, hidden = self.pooling_weights(pad(spellings, (0, 0, 0, 1)))
            return (weights * hidden).sum(1).narrow(0, 0, spellings.shape[0])
        weights, hidden = self.pooling_weights(spellings)
        return (weights * hidden).sum(1)

    def pooling_weights(self, spellings: Tensor) -> tuple[Tensor, Tensor]:
        """Each character's weight in its word, [words, characters, 1], and its vector."""
        # A special token has no characters, and reads as the padding character.
        mask = (spellings != 0) | (torch.arange(spellings.shape[1], device=spellings.device) == 0)
        layout = Layout(mask.shape[0], mask.shape[1], mask, is_right_padded=True)
        ids = layout.pack(spellings)
        hidden = (self.embed_characters(ids // 2) + self.embed_case(ids % 2)) * self.embedding_scale
        hidden = self.stack(self.neighbours(hidden, layout) if self.neighbours else hidden, layout)
        weights = layout.pad(self.pooling(hidden)).masked_fill(~mask[..., None], -torch.inf).softmax(1)
        return weights, layout.pad(hidden)


@dataclass
class HitEncoderOutput(BaseModelOutput):
    """`generate` hands the decoder nothing else of the source, and a decoder that copies needs its ids."""

    source_ids: Tensor | None = None


def real_words(config: HitConfig, input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
    """The attention mask as booleans. Without one, padding is known by its id."""
    return input_ids.ne(config.pad_token_id or 0) if attention_mask is None else attention_mask.bool()


def number_unknown_words(config: HitConfig, input_ids: Tensor, mask: Tensor) -> Tensor:
    """Give each row's unknown words the copy tokens in turn, as far as those reach."""
    tokens = input_ids.new_tensor([*(config.copy_token_ids or []), config.unk_token_id])
    unknown = (input_ids == config.unk_token_id) & mask
    return tokens[(unknown.long().cumsum(1) - 1).clamp(0, len(tokens) - 1)].where(unknown, input_ids)


class HitEncoder(nn.Module):
    """The upper level: FAME over words. It reads texts of any length, and its output is 0 at padding."""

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
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> BaseModelOutput:
        if input_ids is None or input_ids.ndim != 2:
            raise ModelInputError(
                "HIT needs input_ids of shape [batch, words]. Pass it what its tokenizer returns."
            )
        mask = real_words(self.config, input_ids, attention_mask)
        source_ids = input_ids
        if self.config.embed_copy_tokens:
            input_ids = number_unknown_words(self.config, input_ids, mask)
        layout = Layout(input_ids.shape[0], input_ids.shape[1], mask)
        states = list_if(output_hidden_states, self.config.output_hidden_states)
        attentions = list_if(output_attentions, self.config.output_attentions)
        if not is_exporting() and not layout.token_count:
            hidden = self.word_vectors(layout.pack(input_ids))
            states = None if states is None else [layout.pad(hidden)] * (self.config.encoder_layers + 1)
            shape = layout.batch, self.config.encoder_attention_heads, layout.length, layout.length
            attentions = (
                None if attentions is None else [hidden.new_zeros(shape)] * self.config.encoder_layers
            )
        elif not is_exporting() and layout.length <= self.config.max_position_embeddings:
            hidden = self.stack(self.embed(input_ids, character_ids, layout), layout, states, attentions)
        else:
            hidden = self.embed(input_ids, character_ids, layout)
            windows = Windows(mask.sum(1), self.config.max_position_embeddings, hidden.device)
            hidden = self.stack(hidden[windows.tokens], windows.layout, states, attentions)[windows.chosen]
            states = states and [layout.pad(windows.layout.pack(state)[windows.chosen]) for state in states]
            attentions = attentions and [windows.join_attentions(weights, layout) for weights in attentions]
        fields = layout.pad(hidden), tuple_or_none(states), tuple_or_none(attentions)
        return HitEncoderOutput(*fields, source_ids) if self.config.use_copying else BaseModelOutput(*fields)

    def embed(self, input_ids: Tensor, character_ids: Tensor | None, layout: Layout) -> Tensor:
        """The input of the word-level layers, packed."""
        hidden = self._words_and_characters(input_ids, character_ids, layout)
        return self.neighbours(hidden, layout) if self.neighbours else hidden

    def _words_and_characters(
        self, input_ids: Tensor, character_ids: Tensor | None, layout: Layout
    ) -> Tensor:
        config = self.config
        ids = layout.pack(input_ids)
        if self.characters is None:
            return self.embedding_norm(self.word_vectors(ids))
        if character_ids is None or character_ids.shape[:-1] != input_ids.shape:
            raise ModelInputError(
                f"HIT needs character_ids of shape [{layout.batch}, {layout.length}, characters] beside "
                "input_ids. Pass it all that its tokenizer returns."
            )
        masked = ids == config.mask_token_id
        if self.training and config.word_dropout:
            dropped = torch.rand(len(ids), device=ids.device) < config.word_dropout
            ids = ids.masked_fill(dropped & ~masked, config.unk_token_id)
        # The stock masking collator leaves a masked word's characters, which would give the word away.
        spellings = layout.pack(character_ids).long().masked_fill(masked[:, None], 0)
        if not is_exporting() and (largest := int(spellings.max())) >= config.character_vocab_size:
            raise ModelInputError(
                f"Character id {largest} is beyond this model's {config.character_vocab_size}. "
                "Use the tokenizer that was saved with the model."
            )
        return self.embedding_norm(self.word_vectors(ids) + self.characters(spellings))
