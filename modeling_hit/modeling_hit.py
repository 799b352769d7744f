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
from modeling_hit.errors import ModelInputError
from modeling_hit.hit_encoder import HitEncoder, NeighbourMixer, real_words
from modeling_hit.hit_heads import Crf, LabelMatcher, NgramTagger
from modeling_hit.layers import CACHE_FIELD, FameDecoder, Pointer, decoder_cache
from modeling_hit.pretrained import FamePreTrainedModel

_WORD_EMBEDDINGS = "hit.encoder.embed_words.weight"
_ONLY_BY_POINTING = -30.0  # the logit of a copy token, before the pointer adds to it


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
        if isinstance(module, NgramTagger):
            nn.init.zeros_(module.keys)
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
    """One linear layer over the mean word vector and the TF-IDF features. The latter's share is sparse.

    `network_only` leaves the features out. With `config.match_labels`, the input is a text and a label.
    """

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        self.hit = HitModel(config)
        self.dropout = nn.Dropout(config.dropout)
        if config.match_labels:
            self.label_matcher = LabelMatcher(config.d_model)
        else:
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
        network_only: bool = False,
        **kwargs: Any,
    ) -> SequenceClassifierOutput | tuple:
        config, states = self.config, None
        if config.match_labels:
            mask = real_words(config, input_ids, attention_mask)
            logits = self.label_matcher(self.hit, input_ids, mask, character_ids, config.eos_token_id)
        else:
            encoded = self.hit(input_ids, attention_mask, character_ids, output_hidden_states)
            logits, states = self.text_classifier(self.dropout(encoded.pooler_output)), encoded.hidden_states
        if config.tfidf_size and not network_only:
            linear = self._tfidf_scores(tfidf_ids, tfidf_values)
            logits = _blend(logits, linear, config) if config.linear_share else logits + linear
        loss = None if labels is None else self.loss_function(labels, logits, config)
        return _as_asked(SequenceClassifierOutput(loss, logits, states), kwargs)

    def _tfidf_scores(self, ids: Tensor | None, values: Tensor | None) -> Tensor:
        if ids is None or values is None:
            raise ModelInputError(
                "This model needs tfidf_ids and tfidf_values. Pass all that its tokenizer returns."
            )
        values = self.dropout(values.to(self.tfidf_classifier.weight.dtype)) * self.config.tfidf_scale
        return self.tfidf_classifier(ids, per_sample_weights=values)


class HitForTokenClassification(HitPreTrainedModel):
    """With a CRF, the argmax of `logits` is the Viterbi path. Without, `labels` may be probabilities.

    `network_only` leaves the linear model on n-grams out.
    """

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        self.hit = HitModel(config)
        self.dropout = nn.Dropout(config.dropout)
        self.word_classifier = nn.Linear(config.d_model, config.num_labels)
        self.ngram_tagger = NgramTagger(config.ngram_size, config.num_labels) if config.ngram_size else None
        self.crf = Crf(config.num_labels) if config.use_crf else None
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        character_ids: Tensor | None = None,
        labels: Tensor | None = None,
        output_hidden_states: bool | None = None,
        network_only: bool = False,
        **kwargs: Any,
    ) -> TokenClassifierOutput | tuple:
        encoded = self.hit.encoder(input_ids, attention_mask, character_ids, output_hidden_states)
        logits = self.word_classifier(self.dropout(encoded.last_hidden_state))
        mask = real_words(self.config, input_ids, attention_mask)
        if self.ngram_tagger is not None and not network_only and mask.any():
            if character_ids is None:
                raise ModelInputError("This model needs character_ids. Pass all that its tokenizer returns.")
            logits = _blend(logits, self.ngram_tagger(character_ids, mask), self.config)
        loss = None
        if self.crf is not None:
            if labels is not None:
                if labels.is_floating_point():
                    raise ModelInputError("A CRF learns from label ids, not from probabilities.")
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
        self.pointer = Pointer(config.d_model) if config.use_copying else None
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
                raise ModelInputError("Give labels or decoder_input_ids, or call generate.")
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
        if self.pointer is not None:
            if (source_ids := getattr(encoder_outputs, "source_ids", input_ids)) is None:
                raise ModelInputError(
                    "This model copies from its source. Pass encoder_outputs as its encoder gave them."
                )
            source_ids = F.pad(source_ids, (0, memory.shape[1] - source_ids.shape[1]))
            logits, source_ids = self._with_copy_tokens(logits, source_ids, memory_mask.bool())
            logits = self.pointer(logits, hidden, decoder_input_ids, memory, source_ids, memory_mask)
        output = Seq2SeqLMOutput(
            loss=None if labels is None else _mean_cross_entropy(logits.flatten(0, 1), labels.flatten()),
            logits=logits,
            decoder_hidden_states=tuple(states) if states else None,
            encoder_last_hidden_state=encoder_outputs[0],
            encoder_hidden_states=getattr(encoder_outputs, "hidden_states", None),
            **{CACHE_FIELD: cache},
        )
        return _as_asked(output, kwargs)

    def _with_copy_tokens(self, logits: Tensor, source_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Number the source's unknown words, and let the decoder write a number only by pointing at it."""
        if not self.config.copy_token_ids:
            return logits, source_ids
        tokens = source_ids.new_tensor([*self.config.copy_token_ids, self.config.unk_token_id])
        unknown = (source_ids == self.config.unk_token_id) & mask
        numbered = tokens[(unknown.cumsum(1) - 1).clamp(0, len(tokens) - 1)].where(unknown, source_ids)
        return logits.index_fill(-1, tokens[:-1], _ONLY_BY_POINTING), numbered


def _blend(network: Tensor, linear: Tensor, config: HitConfig) -> Tensor:
    return (1 - config.linear_share) * network + config.linear_share * linear


def _mean_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """0, and not NaN, where nothing is labelled."""
    labelled = labels.sum() if labels.is_floating_point() else (labels != -100).sum()
    return F.cross_entropy(logits.float(), labels, reduction="sum") / labelled.clamp(min=1)


def _as_asked(output: Any, kwargs: dict[str, Any]) -> Any:
    return output.to_tuple() if kwargs.get("return_dict") is False else output
