"""PARADOX: a FAME encoder-decoder that writes code-mixed text the way a given author would."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, pad
from transformers.cache_utils import EncoderDecoderCache
from transformers.modeling_outputs import Seq2SeqLMOutput
from transformers.utils import can_return_tuple

from modeling_hit.layers import CACHE_FIELD, FameDecoder, decoder_cache
from modeling_hit.pretrained import FamePreTrainedModel
from modeling_paradox.alignment import Alignment
from modeling_paradox.configuration_paradox import ParadoxConfig
from modeling_paradox.copying import HistoryCopy
from modeling_paradox.generation_paradox import ParadoxGenerationMixin
from modeling_paradox.persona_encoder import ParadoxEncoder, ParadoxEncoderOutput
from modeling_paradox.pipeline_paradox import PIPELINE_TASK, ParadoxPipeline

IGNORED_LABEL = -100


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
        self.history_copy = HistoryCopy(config.d_model) if config.copy_from_history else None
        self.post_init()

    def get_encoder(self, modality: str | None = None) -> ParadoxEncoder:
        return self.encoder

    def get_input_embeddings(self) -> nn.Embedding:
        """The one token embedding, which is the encoder's, the decoder's and the output matrix."""
        return self.encoder.embed_tokens

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.encoder.embed_tokens = value

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = pad(labels, (1, -1), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted == IGNORED_LABEL, self.config.pad_token_id or 0)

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
        **kwargs: Any,
    ) -> ParadoxOutput:
        """`input_ids` are the author's earlier texts and `labels` the text to write; `logits[:, i]` predicts
        `labels[:, i]`. Labels that are -100 or the padding token are not scored.

        `persona_embeds` take the place of `persona_ids` for new or blended personas. `mixing` steers the
        text: see `mixing_request`.
        """
        output_hidden_states = output_hidden_states or self.config.output_hidden_states
        if encoder_outputs is None:
            if input_ids is None:
                raise ValueError("Give input_ids: the author's earlier text, or the tokenized empty text.")
            encoder_outputs = self.encoder(
                input_ids, attention_mask, persona_ids, persona_embeds, mixing, output_hidden_states
            )
        elif not hasattr(encoder_outputs, "history_ids"):
            raise ValueError(
                "encoder_outputs must be what `get_encoder()` returned: it also holds the persona."
            )
        if decoder_input_ids is None:
            if labels is None:
                raise ValueError("Give labels or decoder_input_ids. To write a text, call `generate`.")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        if use_cache is None:
            use_cache = self.config.use_cache and labels is None and not self.training
        cache = decoder_cache(use_cache, cache, past_key_values)

        states: list[Tensor] | None = [] if output_hidden_states else None
        continuing = cache is not None and cache.get_seq_length() > 0
        embeddings = self.embed_targets(decoder_input_ids, encoder_outputs)
        memory = encoder_outputs.last_hidden_state
        hidden = self.decoder(embeddings, decoder_attention_mask, memory, attention_mask, cache, states)
        hidden, ids = hidden[:, -logits_to_keep:], decoder_input_ids[:, -logits_to_keep:]
        logits = linear(hidden, self.output_matrix(continuing))
        logits = self.with_copies(logits, hidden, ids, encoder_outputs, attention_mask)
        return ParadoxOutput(
            loss=None
            if labels is None
            else self._loss(logits, labels, encoder_outputs.kl, num_items_in_batch),
            logits=logits,
            decoder_hidden_states=None if states is None else tuple(states),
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
        weight = self.encoder.embed_tokens.weight
        return weight if self.alignment is None else self.alignment(weight, continuing)

    def with_copies(
        self, logits: Tensor, hidden: Tensor, ids: Tensor, encoded: ParadoxEncoderOutput, mask: Tensor | None
    ) -> Tensor:
        """The decoder gave `hidden` [B, N, D] and `logits` [B, N, V] for `ids`. `mask` is the history's."""
        if self.history_copy is None:
            return logits
        return self.history_copy(logits, hidden, ids, encoded.last_hidden_state, encoded.history_ids, mask)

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
