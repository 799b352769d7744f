"""The encoder: an author's history and persona in, everything that the decoder is conditioned on out."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus
from transformers.utils import ModelOutput

from modeling_hit.layers import FameEncoder
from modeling_hit.layout import Layout
from modeling_paradox.configuration_paradox import UNKNOWN_PERSONA, ParadoxConfig
from modeling_paradox.steering import MixingEmbedding


@dataclass
class ParadoxEncoderOutput(ModelOutput):
    last_hidden_state: Tensor  # [B, M, D]
    history_ids: Tensor | None = None  # [B, M]
    decoder_offset: Tensor | None = None  # [B, D], added to each of the decoder's inputs
    kl: Tensor | None = None  # [B]
    hidden_states: tuple[Tensor, ...] | None = None

    def select(self, rows: Tensor) -> "ParadoxEncoderOutput":
        """What the decoder needs for these rows."""
        return ParadoxEncoderOutput(**{name: self[name][rows] for name in self if name != "hidden_states"})


class ContextualPersona(nn.Module):
    """Eq. 2-4 and 8. Evaluation takes the mean."""

    def __init__(self, width: int, randomized: bool) -> None:
        super().__init__()
        self.mean = nn.Linear(width, width, bias=False)
        self.deviation = nn.Linear(width, width, bias=False) if randomized else None

    def forward(self, persona: Tensor) -> tuple[Tensor, Tensor | None]:
        mean = self.mean(persona)
        if self.deviation is None:
            return mean, None
        deviation = softplus(self.deviation(persona).float()) / math.log(2) + 1e-6  # the prior's 1 at zero
        kl = -0.5 * (1 + 2 * deviation.log() - mean.float() ** 2 - deviation**2).sum(-1)
        return mean + (deviation * torch.randn_like(deviation)).to(mean.dtype) if self.training else mean, kl


class ParadoxEncoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: ParadoxConfig) -> None:
        super().__init__()
        self.config = config
        width, contextual = config.d_model, config.contextual_persona
        self.embed_scale = math.sqrt(width)
        self.embed_tokens = nn.Embedding(config.vocab_size, width)
        has_personas = config.use_speaker_id or config.persona_in_decoder or contextual != "none"
        self.embed_personas = nn.Embedding(config.num_personas, width) if has_personas else None
        self.embed_mixing = MixingEmbedding(config) if config.steered_language else None
        self.stack = FameEncoder(
            config, width, config.encoder_layers, config.encoder_attention_heads, config.encoder_ffn_dim
        )
        self.contextual = (
            None if contextual == "none" else ContextualPersona(width, contextual == "randomized")
        )

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        persona_ids: Tensor | None = None,
        persona_embeds: Tensor | None = None,
        mixing: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> ParadoxEncoderOutput:
        batch, length = input_ids.shape
        layout = Layout(batch, length, attention_mask)
        persona = self._persona(input_ids, persona_ids, persona_embeds)  # [B, D]
        embeddings = self.embed_tokens(input_ids)
        if persona is not None and self.config.use_speaker_id:
            embeddings = embeddings + persona[:, None]
        states: list[Tensor] | None = [] if output_hidden_states else None
        hidden = layout.pad(self.stack(layout.pack(embeddings) * self.embed_scale, layout, states))

        kl = None
        if self.contextual is not None and persona is not None:
            context, kl = self.contextual(persona * self.embed_scale)
            hidden = hidden + context[:, None]
        offset = persona if self.config.persona_in_decoder else None
        if mixing is not None:
            if self.embed_mixing is None:
                raise ValueError(
                    "This model was trained without steering, so it cannot be asked for a mixing."
                )
            asked = self.embed_mixing(one_per_row(mixing.to(hidden.device), batch, "mixing"))
            offset = asked if offset is None else offset + asked
        return ParadoxEncoderOutput(hidden, input_ids, offset, kl, None if states is None else tuple(states))

    def _persona(self, input_ids: Tensor, ids: Tensor | None, embeds: Tensor | None) -> Tensor | None:
        batch, device = len(input_ids), input_ids.device
        if ids is not None and embeds is not None:
            raise ValueError("Give persona_ids or persona_embeds, not both.")
        if embeds is not None:
            if self.embed_personas is None or embeds.shape[1:] != (self.config.d_model,):
                raise ValueError(f"persona_embeds of shape {tuple(embeds.shape)} do not fit this model.")
            return one_per_row(embeds.to(self.embed_personas.weight), batch, "persona_embeds")
        ids = torch.as_tensor(UNKNOWN_PERSONA if ids is None else ids, device=device).reshape(-1)
        if ids.is_floating_point():
            raise ValueError(f"persona_ids must be integers, not {ids.dtype}.")
        if (outside := (ids < 0) | (ids >= self.config.num_personas)).any():
            raise ValueError(
                f"Persona id {int(ids[outside][0])} is out of range: this model's ids run from 0, the "
                f"unknown persona, to {self.config.num_personas - 1}."
            )
        ids = one_per_row(ids, batch, "persona_ids")
        return None if self.embed_personas is None else self.embed_personas(ids.long())


def one_per_row(values: Tensor, batch: int, name: str) -> Tensor:
    if len(values) not in (1, batch):
        raise ValueError(
            f"{name} has {len(values)} rows for a batch of {batch}. Give one for each, or one for all."
        )
    return values.expand(batch, *values.shape[1:])
