"""PARADOX: a FAME encoder-decoder that writes code-mixed text the way a given author would."""

import math
from dataclasses import dataclass
from os import PathLike
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear
from transformers.cache_utils import EncoderDecoderCache
from transformers.modeling_outputs import Seq2SeqLMOutput
from transformers.utils import ModelOutput, can_return_tuple

from modeling_hit.errors import ModelInputError
from modeling_hit.layers import (
    CACHE_FIELD,
    FameDecoder,
    FameEncoder,
    Pointer,
    decoder_cache,
    list_if,
    tuple_or_none,
)
from modeling_hit.layout import Layout
from modeling_hit.pretrained import FamePreTrainedModel
from modeling_paradox.alignment import Alignment
from modeling_paradox.conditioning import (
    ContextualPersona,
    MixingEmbedding,
    PersonaProjection,
    RegisterEmbedding,
    by_register,
    checked_ids,
)
from modeling_paradox.configuration_paradox import UNKNOWN_PERSONA, ParadoxConfig
from modeling_paradox.generation_paradox import ParadoxGenerationMixin
from modeling_paradox.inputs import IGNORED_LABEL, one_per_row, shift_labels_right
from modeling_paradox.pipeline_paradox import PIPELINE_TASK, ParadoxPipeline


@dataclass
class ParadoxEncoderOutput(ModelOutput):
    """Everything that the decoder is conditioned on."""

    last_hidden_state: Tensor  # [B, M, D]
    history_ids: Tensor | None = None  # [B, M]
    decoder_offset: Tensor | None = None  # [B, D], added to each of the decoder's inputs
    kl: Tensor | None = None  # [B]
    hidden_states: tuple[Tensor, ...] | None = None
    logit_bias: Tensor | None = None  # [B, V], added to the logits at each place
    attentions: tuple[Tensor, ...] | None = None

    def select(self, rows: Tensor) -> "ParadoxEncoderOutput":
        """What the decoder needs for these rows."""
        return ParadoxEncoderOutput(
            **{name: self[name][rows] for name in self if name not in ("hidden_states", "attentions")}
        )


class ParadoxEncoder(nn.Module):
    """Reads the author's history, and turns the persona, the register and the mixing into vectors."""

    main_input_name = "input_ids"

    def __init__(self, config: ParadoxConfig) -> None:
        super().__init__()
        self.config = config
        width, contextual = config.d_model, config.contextual_persona
        self.embed_scale = math.sqrt(width)
        self.embed_tokens = nn.Embedding(config.vocab_size, width)
        in_decoder = config.persona_in_decoder or config.project_persona
        has_personas = config.use_speaker_id or in_decoder or contextual != "none"
        self.embed_personas = nn.Embedding(config.num_personas, width) if has_personas else None
        self.embed_mixing = MixingEmbedding(config) if config.steered_language else None
        self.stack = FameEncoder(
            config, width, config.encoder_layers, config.encoder_attention_heads, config.encoder_ffn_dim
        )
        self.contextual = (
            None if contextual == "none" else ContextualPersona(width, contextual == "randomized")
        )
        self.persona_projection = PersonaProjection(width) if config.project_persona else None
        self.embed_registers = RegisterEmbedding(len(config.registers), width) if config.registers else None

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        persona_ids: Tensor | None = None,
        persona_embeds: Tensor | None = None,
        mixing: Tensor | None = None,
        output_hidden_states: bool | None = None,
        register_ids: Tensor | None = None,
        fluency: Tensor | float | None = None,
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> ParadoxEncoderOutput:
        batch, length = input_ids.shape
        layout = Layout(batch, length, attention_mask)
        persona = self._persona(persona_ids, persona_embeds, batch)  # [B, D]
        if persona is not None and self.embed_personas and self.config.persona_gain and not self.training:
            gain = by_register(self.config.persona_gain, 1.0, register_ids, self.config, batch)
            unknown = self.embed_personas.weight[UNKNOWN_PERSONA]
            persona = unknown.lerp(persona, gain.to(persona)[:, None])
        embeddings = self.embed_tokens(input_ids)
        if persona is not None and self.config.use_speaker_id:
            embeddings = embeddings + persona[:, None]
        states = list_if(output_hidden_states, self.config.output_hidden_states)
        attentions = list_if(output_attentions, self.config.output_attentions)
        hidden = layout.pad(
            self.stack(layout.pack(embeddings) * self.embed_scale, layout, states, attentions)
        )

        kl = logit_bias = None
        offsets = self._requests(mixing, register_ids, fluency, batch)
        if persona is not None:
            if self.contextual is not None:
                context, kl = self.contextual(persona * self.embed_scale)
                hidden = hidden + context[:, None]
            if self.persona_projection is not None:
                for_input, for_output = self.persona_projection(persona)
                offsets.append(for_input)
                logit_bias = linear(for_output, self.embed_tokens.weight)
            elif self.config.persona_in_decoder:
                offsets.append(persona)
        offset = sum(offsets[1:], offsets[0]) if offsets else None
        return ParadoxEncoderOutput(
            hidden, input_ids, offset, kl, tuple_or_none(states), logit_bias, tuple_or_none(attentions)
        )

    def _persona(self, ids: Tensor | None, embeds: Tensor | None, batch: int) -> Tensor | None:
        table = self.embed_personas
        if embeds is None:
            ids = checked_ids(ids, self.config.num_personas, batch, "persona")
            return None if table is None else table(ids.to(table.weight.device))
        if ids is not None:
            raise ModelInputError("Give persona_ids or persona_embeds, not both.")
        if table is None or embeds.shape[1:] != (self.config.d_model,):
            raise ModelInputError(f"persona_embeds of shape {tuple(embeds.shape)} do not fit this model.")
        return one_per_row(embeds.to(table.weight), batch, "persona_embeds")

    def _requests(
        self, mixing: Tensor | None, register_ids: Tensor | None, fluency: Tensor | float | None, batch: int
    ) -> list[Tensor]:
        """A vector [B, D] for the mixing and one for the register, where the model has them."""
        vectors = []
        if mixing is not None:
            if self.embed_mixing is None:
                raise ModelInputError(
                    "This model was trained without steering, so it cannot be asked for a mixing."
                )
            device = self.embed_tokens.weight.device
            vectors.append(self.embed_mixing(one_per_row(mixing.to(device), batch, "mixing")))
        if self.embed_registers is not None:
            vectors.append(self.embed_registers(register_ids, fluency, batch))
        elif register_ids is not None or fluency is not None:
            raise ModelInputError(
                "This model was trained without registers, so it cannot be asked for one or for a fluency."
            )
        return vectors


@dataclass
class ParadoxOutput(Seq2SeqLMOutput):
    """`loss` is Eq. 9 divided by the number of target tokens. `kl` is Eq. 8 for each text, or None."""

    kl: Tensor | None = None


class ParadoxForConditionalGeneration(FamePreTrainedModel, ParadoxGenerationMixin):
    config: ParadoxConfig
    config_class = ParadoxConfig
    auto_classes = {
        "AutoConfig": "configuration_paradox.ParadoxConfig",
        "AutoModel": "modeling_paradox.ParadoxForConditionalGeneration",
        "AutoModelForSeq2SeqLM": "modeling_paradox.ParadoxForConditionalGeneration",
    }

    def __init__(self, config: ParadoxConfig) -> None:
        super().__init__(config)
        self.encoder = ParadoxEncoder(config)
        self.decoder = FameDecoder(config)
        self.alignment = Alignment(config) if config.use_alignment else None
        self.history_copy = Pointer(config.d_model) if config.copy_from_history else None
        if config.best_of is not None:  # how common each token is, by which the pipeline ranks its draws
            self.register_buffer("log_frequencies", torch.zeros(config.vocab_size))
        self.post_init()

    def get_encoder(self, modality: str | None = None) -> ParadoxEncoder:
        return self.encoder

    def get_input_embeddings(self) -> nn.Embedding:
        """The one token embedding, which is the encoder's, the decoder's and the output matrix."""
        return self.encoder.embed_tokens

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.encoder.embed_tokens = value

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        return shift_labels_right(labels, self.config)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        decoder_attention_mask: Tensor | None = None,
        persona_ids: Tensor | None = None,
        persona_embeds: Tensor | None = None,
        mixing: Tensor | None = None,
        labels: Tensor | None = None,
        encoder_outputs: ParadoxEncoderOutput | None = None,
        cache: EncoderDecoderCache | None = None,
        past_key_values: EncoderDecoderCache | None = None,
        use_cache: bool | None = None,
        output_hidden_states: bool | None = None,
        logits_to_keep: int = 0,
        num_items_in_batch: Tensor | int | None = None,
        register_ids: Tensor | None = None,
        fluency: Tensor | float | None = None,
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> ParadoxOutput:
        """`input_ids` are the author's earlier texts and `labels` the text to write; `logits[:, i]` predicts
        `labels[:, i]`. Labels that are -100 or the padding token are not scored.

        `persona_embeds` take the place of `persona_ids` for new or blended personas. `mixing` steers the
        text: see `mixing_request`. `register_ids` index `config.registers`, and `fluency` runs from 0 to 1.
        Both are 0 by default, which suits the scoring of real tweets.
        """
        if encoder_outputs is None:
            if input_ids is None:
                raise ModelInputError(
                    "Give input_ids: the author's earlier text, or the tokenized empty text."
                )
            encoder_outputs = self.encoder(
                input_ids,
                attention_mask,
                persona_ids,
                persona_embeds,
                mixing,
                output_hidden_states,
                register_ids,
                fluency,
                output_attentions,
            )
        elif not hasattr(encoder_outputs, "history_ids"):
            raise ModelInputError(
                "encoder_outputs must be what `get_encoder()` returned: it also holds the persona."
            )
        if decoder_input_ids is None:
            if labels is None:
                raise ModelInputError("Give labels or decoder_input_ids. To write a text, call `generate`.")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        if use_cache is None:
            use_cache = self.config.use_cache and labels is None and not self.training
        cache = decoder_cache(use_cache, cache, past_key_values)

        states = list_if(output_hidden_states, self.config.output_hidden_states)
        attentions = list_if(output_attentions, self.config.output_attentions)
        cross_attentions = list_if(output_attentions, self.config.output_attentions)
        continuing = cache is not None and cache.get_seq_length() > 0
        embeddings = self.embed_targets(decoder_input_ids, encoder_outputs)
        memory = encoder_outputs.last_hidden_state
        hidden = self.decoder(
            embeddings,
            decoder_attention_mask,
            memory,
            attention_mask,
            cache,
            states,
            attentions,
            cross_attentions,
        )
        hidden, ids = hidden[:, -logits_to_keep:], decoder_input_ids[:, -logits_to_keep:]
        logits = linear(hidden, self.output_matrix(continuing))
        logits = self.adjust_logits(logits, hidden, ids, encoder_outputs, attention_mask)
        return ParadoxOutput(
            loss=None
            if labels is None
            else self._loss(logits, labels, encoder_outputs.kl, num_items_in_batch),
            logits=logits,
            decoder_hidden_states=tuple_or_none(states),
            decoder_attentions=tuple_or_none(attentions),
            cross_attentions=tuple_or_none(cross_attentions),
            encoder_attentions=encoder_outputs.attentions,
            encoder_last_hidden_state=encoder_outputs.last_hidden_state,
            encoder_hidden_states=encoder_outputs.hidden_states,
            kl=encoder_outputs.kl,
            **{CACHE_FIELD: cache},
        )

    def embed_targets(self, ids: Tensor, encoded: ParadoxEncoderOutput) -> Tensor:
        embeddings = self.encoder.embed_tokens(ids)
        if encoded.decoder_offset is not None:
            embeddings = embeddings + encoded.decoder_offset[:, None]
        return embeddings * self.encoder.embed_scale

    def output_matrix(self, continuing: bool = False) -> Tensor:
        """[V, D]. `continuing` says that decoding goes on from a cache, so the weights are unchanged."""
        weight = self.encoder.embed_tokens.weight
        return weight if self.alignment is None else self.alignment(weight, continuing)

    def adjust_logits(
        self, logits: Tensor, hidden: Tensor, ids: Tensor, encoded: ParadoxEncoderOutput, mask: Tensor | None
    ) -> Tensor:
        """Add the persona's bias and the odds of copying from the history, whose attention mask is `mask`.

        The decoder gave `hidden` [B, N, D] and `logits` [B, N, V] for `ids`.
        """
        if encoded.logit_bias is not None:
            logits = logits + encoded.logit_bias[:, None]
        if self.history_copy is None:
            return logits
        return self.history_copy(logits, hidden, ids, encoded.last_hidden_state, encoded.history_ids, mask)

    with_copies = adjust_logits  # its name in release 0.1

    def _loss(self, logits: Tensor, labels: Tensor, kl: Tensor | None, count: Tensor | int | None) -> Tensor:
        if self.config.pad_token_id is not None:
            labels = labels.masked_fill(labels == self.config.pad_token_id, IGNORED_LABEL)
        precise = logits.to(torch.promote_types(logits.dtype, torch.float32))
        total = cross_entropy(precise.flatten(0, 1), labels.flatten(), reduction="sum")
        if kl is not None:
            total = total + self.config.kl_weight * kl.sum()
        return total / ((labels != IGNORED_LABEL).sum().clamp(min=1) if count is None else count)

    def save_pretrained(self, save_directory: str | PathLike[str], *args: Any, **kwargs: Any) -> None:
        implementation = f"pipeline_paradox.{ParadoxPipeline.__name__}"
        self.config.custom_pipelines = {
            PIPELINE_TASK: {"impl": implementation, "pt": ["AutoModelForSeq2SeqLM"]}
        }
        super().save_pretrained(save_directory, *args, **kwargs)
