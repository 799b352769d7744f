"""The lower level of HIT: one vector for each word, from its characters (§4.2.1)."""

import torch
from torch import Tensor, nn

from modeling_hit.configuration_hit import HitConfig
from modeling_hit.layers import FameEncoder
from modeling_hit.layout import Layout
from modeling_hit.neighbours import NeighbourMixer

# Attention needs rows of one length. Short and long words go through apart once padding would cost more than
# a further pass.
_WORDS_PER_GROUP = 256
_MOST_GROUPS = 6


def distinct_rows(ids: Tensor, id_count: int) -> tuple[Tensor, Tensor]:
    """As `torch.unique(ids, dim=0, return_inverse=True)`, which is many times slower on a CPU."""
    bits = id_count.bit_length()
    inverse = torch.zeros_like(ids[:, 0])
    for columns in ids.split((62 - len(ids).bit_length()) // bits, dim=1):
        shifts = bits * torch.arange(columns.shape[1] - 1, -1, -1, device=ids.device)
        keys, inverse = ((inverse << bits * len(shifts)) + (columns << shifts).sum(1)).unique(
            return_inverse=True
        )
    return ids.new_empty(len(keys), ids.shape[1]).index_copy_(0, inverse, ids), inverse


class CharacterEncoder(nn.Module):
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
        lengths, order = (spellings != 0).sum(1).sort(stable=True)
        groups = min(max(len(order) // _WORDS_PER_GROUP, 1), _MOST_GROUPS)
        pooled = [
            self._pool(spellings[members, : max(int(sizes[-1]), 1)])
            for members, sizes in zip(order.tensor_split(groups), lengths.tensor_split(groups), strict=True)
        ]
        return self.out_proj(torch.cat(pooled)).index_select(0, order.argsort()[inverse])

    def _pool(self, spellings: Tensor) -> Tensor:
        weights, hidden = self.weigh(spellings)
        return (weights * hidden).sum(1)

    def weigh(self, spellings: Tensor) -> tuple[Tensor, Tensor]:
        """Each character's weight in its word, [words, characters, 1], and its vector."""
        mask = spellings != 0
        mask[:, 0] = True  # a special token has no characters, and reads as the padding character
        layout = Layout(len(mask), mask.shape[1], mask)
        ids = layout.pack(spellings)
        hidden = (self.embed_characters(ids // 2) + self.embed_case(ids % 2)) * self.embedding_scale
        hidden = self.stack(self.neighbours(hidden, layout) if self.neighbours else hidden, layout)
        weights = layout.pad(self.pooling(hidden)).masked_fill(~mask[..., None], -torch.inf).softmax(1)
        return weights, layout.pad(hidden)
