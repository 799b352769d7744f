"""HIT, the hierarchical transformer for code-mixed text, and its heads."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import GenerationMixin
from transformers.modeling_outputs import (
    BaseModelOutput,
    BaseModelOutputWithPooling,
    MaskedLMOutput,
    Seq2SeqLMOutput,
    SequenceClassifierOutput,
    TokenClassifierOutput,
)

from modeling_hit.configuration_hit import HitConfig
from modeling_hit.crf import Crf
from modeling_hit.hit_encoder import HitEncoder, real_words
from modeling_hit.layers import CACHE_FIELD, FameDecoder, decoder_cache
from modeling_hit.neighbours import NeighbourMixer
from modeling_hit.pretrained import FamePreTrainedModel

_WORD_EMBEDDINGS = "hit.encoder.embed_words.weight"


class HitPreTrainedModel(FamePreTrainedModel):
    config: HitConfig
    base_model_prefix = "hit"
    auto_classes = {
        "AutoConfig": "configuration_hit.HitConfig",
        "AutoModel": "modeling_hit.HitModel",
        "AutoModelForMaskedLM": "modeling_hit.HitForMaskedLM",
        "AutoModelForSeq2SeqLM": "modeling_hit.HitForConditionalGeneration",
        "AutoModelForSequenceClassification": "modeling_hit.HitForSequenceClassification",
        "AutoModelForTokenClassification": "modeling_hit.HitForTokenClassification",
    }
    # Each head's loss is a mean over its own batch, and Trainer must divide it when it accumulates.
    accepts_loss_kwargs = False

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, Crf | nn.EmbeddingBag):
            for weight in module.parameters():
                nn.init.zeros_(weight)
        if isinstance(module, NeighbourMixer):
            nn.init.normal_(module.factors, std=0.3)
            nn.init.normal_(module.edge)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.base_model.encoder.embed_words

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        self.base_model.encoder.embed_words = embeddings

    def resize_character_embeddings(self, character_vocab_size: int) -> None:
        """Make room for the characters that the tokenizer has learnt since."""
        self.config.character_vocab_size = character_vocab_size
        if (characters := self.base_model.encoder.characters) is not None:
            characters.embed_characters = self._get_resized_embeddings(
                characters.embed_characters, character_vocab_size // 2, mean_resizing=False
            )


class HitModel(HitPreTrainedModel):
    """One vector for each word, and their mean as `pooler_output`."""

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        self.encoder = HitEncoder(config)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        character_ids: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> BaseModelOutputWithPooling | tuple:
        encoded = self.encoder(input_ids, attention_mask, character_ids, output_hidden_states)
        words = encoded.last_hidden_state
        counts = real_words(self.config, input_ids, attention_mask).sum(1, keepdim=True)
        output = BaseModelOutputWithPooling(words, words.sum(1) / counts.clamp(min=1), encoded.hidden_states)
        return _as_asked(output, kwargs)


class HitForSequenceClassification(HitPreTrainedModel):
    """One linear layer over the mean word vector and the TF-IDF features. The latter's share is sparse."""

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        self.hit = HitModel(config)
        self.dropout = nn.Dropout(config.dropout)
        self.text_classifier = nn.Linear(config.d_model, config.num_labels)
        if config.tfidf_size:
            self.tfidf_classifier = nn.EmbeddingBag(config.tfidf_size, config.num_labels, mode="sum")
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        character_ids: Tensor | None = None,
        tfidf_ids: Tensor | None = None,
        tfidf_values: Tensor | None = None,
        labels: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> SequenceClassifierOutput | tuple:
        encoded = self.hit(input_ids, attention_mask, character_ids, output_hidden_states)
        logits = self.text_classifier(self.dropout(encoded.pooler_output))
        if self.config.tfidf_size:
            if tfidf_ids is None or tfidf_values is None:
                raise ValueError(
                    "This model needs tfidf_ids and tfidf_values. Pass all that its tokenizer returns."
                )
            values = (
                self.dropout(tfidf_values.to(self.tfidf_classifier.weight.dtype)) * self.config.tfidf_scale
            )
            logits = logits + self.tfidf_classifier(tfidf_ids, per_sample_weights=values)
        loss = None if labels is None else self.loss_function(labels, logits, self.config)
        return _as_asked(SequenceClassifierOutput(loss, logits, encoded.hidden_states), kwargs)


class HitForTokenClassification(HitPreTrainedModel):
    """With a CRF, the argmax of `logits` is the Viterbi path. Without, `labels` may be probabilities."""

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        self.hit = HitModel(config)
        self.dropout = nn.Dropout(config.dropout)
        self.word_classifier = nn.Linear(config.d_model, config.num_labels)
        self.crf = Crf(config.num_labels) if config.use_crf else None
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        character_ids: Tensor | None = None,
        labels: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> TokenClassifierOutput | tuple:
        encoded = self.hit.encoder(input_ids, attention_mask, character_ids, output_hidden_states)
        logits = self.word_classifier(self.dropout(encoded.last_hidden_state))
        mask = real_words(self.config, input_ids, attention_mask)
        loss = None
        if self.crf is not None:
            if labels is not None:
                if labels.is_floating_point():
                    raise ValueError("A CRF learns from label ids, not from probabilities.")
                loss = self.crf.loss(logits, labels, mask)
            with torch.no_grad():
                logits = self.crf.best_path_scores(logits, mask)
        elif labels is not None:
            loss = _mean_cross_entropy(logits[mask], labels[mask])
        return _as_asked(TokenClassifierOutput(loss, logits, encoded.hidden_states), kwargs)


class _HitWithVocabularyHead(HitPreTrainedModel):
    _tied_weights_keys = {"lm_head.weight": _WORD_EMBEDDINGS}

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        width = config.word_embedding_dim or config.d_model
        self.hit = HitModel(config)
        self.lm_transform = nn.Sequential(nn.Linear(config.d_model, width), nn.LayerNorm(width))
        self.lm_head = nn.Linear(width, config.vocab_size)

    def _word_logits(self, hidden: Tensor) -> Tensor:
        return self.lm_head(self.lm_transform(hidden))


class HitForMaskedLM(_HitWithVocabularyHead):
    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        character_ids: Tensor | None = None,
        labels: Tensor | None = None,
        masked_logits_only: bool = False,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> MaskedLMOutput | tuple:
        """`masked_logits_only` gives [masked words, vocabulary] logits, and saves most of the work."""
        encoded = self.hit.encoder(input_ids, attention_mask, character_ids, output_hidden_states)
        hidden = encoded.last_hidden_state
        if masked_logits_only and labels is not None:
            hidden, labels = hidden[labels != -100], labels[labels != -100]
        logits = self._word_logits(hidden)
        loss = None if labels is None else _mean_cross_entropy(logits.flatten(0, -2), labels.flatten())
        return _as_asked(MaskedLMOutput(loss, logits, encoded.hidden_states), kwargs)


class HitForConditionalGeneration(_HitWithVocabularyHead, GenerationMixin):
    """HIT's encoder and a FAME decoder that writes whole words. `logits[:, i]` predicts `labels[:, i]`."""

    def __init__(self, config: HitConfig) -> None:
        config.is_encoder_decoder = True
        super().__init__(config)
        self.decoder = FameDecoder(config)
        self.decoder_embedding_norm = nn.LayerNorm(config.d_model)
        self.post_init()

    def get_encoder(self, modality: str | None = None) -> HitEncoder:
        return self.hit.encoder

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = F.pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted == -100, self.config.pad_token_id or 0)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        character_ids: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        decoder_attention_mask: Tensor | None = None,
        encoder_outputs: BaseModelOutput | tuple | None = None,
        labels: Tensor | None = None,
        past_key_values: Any = None,
        cache: Any = None,
        use_cache: bool | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput | tuple:
        if decoder_input_ids is None:
            if labels is None:
                raise ValueError("Give labels or decoder_input_ids, or call generate.")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
            if (
                decoder_attention_mask is None
                and not (labels[:, :-1] == -100).gt(labels[:, 1:] == -100).any()
            ):
                decoder_attention_mask = labels != -100  # they are padded at the right, so that work is saved
        if encoder_outputs is None:
            encoder_outputs = self.hit.encoder(input_ids, attention_mask, character_ids, output_hidden_states)
        memory = encoder_outputs[0]
        memory_mask = memory.ne(0).any(-1) if attention_mask is None else attention_mask
        if memory.shape[1] == 0:  # attention needs a key, if only a masked one
            memory, memory_mask = F.pad(memory, (0, 0, 0, 1)), F.pad(memory_mask, (0, 1))
        if use_cache is None:
            use_cache = self.config.use_cache and labels is None
        cache = decoder_cache(use_cache, cache, past_key_values)
        states: list[Tensor] | None = [] if output_hidden_states else None
        embeddings = self.decoder_embedding_norm(self.hit.encoder.word_vectors(decoder_input_ids))
        hidden = self.decoder(embeddings, decoder_attention_mask, memory, memory_mask, cache, states)
        logits = self._word_logits(hidden)
        output = Seq2SeqLMOutput(
            loss=None if labels is None else _mean_cross_entropy(logits.flatten(0, 1), labels.flatten()),
            logits=logits,
            decoder_hidden_states=tuple(states) if states else None,
            encoder_last_hidden_state=encoder_outputs[0],
            encoder_hidden_states=getattr(encoder_outputs, "hidden_states", None),
            **{CACHE_FIELD: cache},
        )
        return _as_asked(output, kwargs)


def _mean_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """0, and not NaN, where nothing is labelled."""
    labelled = labels.sum() if labels.is_floating_point() else (labels != -100).sum()
    return F.cross_entropy(logits.float(), labels, reduction="sum") / labelled.clamp(min=1)


def _as_asked(output: Any, kwargs: dict[str, Any]) -> Any:
    return output.to_tuple() if kwargs.get("return_dict") is False else output
