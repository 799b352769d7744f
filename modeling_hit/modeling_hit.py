"""HIT, the hierarchical transformer for code-mixed text, and its heads."""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import Cache, GenerationMixin
from transformers.modeling_outputs import (
    BaseModelOutput,
    BaseModelOutputWithPooling,
    MaskedLMOutput,
    Seq2SeqLMOutput,
    SequenceClassifierOutput,
    TokenClassifierOutput,
)
from transformers.utils import ModelOutput

from modeling_hit.configuration_hit import HitConfig
from modeling_hit.errors import ModelInputError
from modeling_hit.hit_encoder import HitEncoder, NeighbourMixer, number_unknown_words, real_words
from modeling_hit.hit_heads import Crf, LabelMatcher, NgramTagger, weighted_rows
from modeling_hit.layers import CACHE_FIELD, FameDecoder, Pointer, decoder_cache, list_if, tuple_or_none
from modeling_hit.layout import is_exporting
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
        if isinstance(module, LabelMatcher):  # so that it starts as the cosine of the encoder's own vectors
            nn.init.eye_(module.proj.weight)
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
            old = characters.embed_characters.weight
            new = old.new_empty(character_vocab_size // 2, old.shape[1]).normal_(std=self.config.init_std)
            new[: len(old)] = old.detach()[: len(new)]
            characters.embed_characters = nn.Embedding.from_pretrained(new, freeze=not old.requires_grad)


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
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> BaseModelOutputWithPooling | tuple:
        encoded = self.encoder(
            input_ids, attention_mask, character_ids, output_hidden_states, output_attentions
        )
        words = encoded.last_hidden_state
        counts = real_words(self.config, input_ids, attention_mask).sum(1, keepdim=True)
        output = BaseModelOutputWithPooling(
            words, words.sum(1) / counts.clamp(min=1), encoded.hidden_states, encoded.attentions
        )
        return _tuple_if_asked(output, kwargs)


class _HitWithClassifier(HitPreTrainedModel):
    """Calls the last layer `classifier`, the name by which peft knows to train and save it.

    State dicts call it `stored_name`, which differs between the tasks, so that a text classifier that starts
    from a tagger's checkpoint does not take the tagger's last layer. That name serves as an attribute too.
    """

    stored_name: ClassVar[str]

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        self.hit = HitModel(config)
        self.dropout = nn.Dropout(config.dropout)
        self.register_state_dict_post_hook(_to_stored_name)
        self.register_load_state_dict_pre_hook(_from_stored_name)

    def __getattr__(self, name: str) -> Any:
        return super().__getattr__("classifier" if name == self.stored_name else name)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__("classifier" if name == self.stored_name else name, value)


def _to_stored_name(model: _HitWithClassifier, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    _rename_layer(state, f"{prefix}classifier", prefix + model.stored_name)


def _from_stored_name(model: _HitWithClassifier, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    _rename_layer(state, prefix + model.stored_name, f"{prefix}classifier")


def _rename_layer(state: dict[str, Tensor], old: str, new: str) -> None:
    for part in ("weight", "bias"):
        if f"{old}.{part}" in state:
            state[f"{new}.{part}"] = state.pop(f"{old}.{part}")


class HitForSequenceClassification(_HitWithClassifier):
    """A linear layer over the mean word vector, and optionally a sparse one over TF-IDF features.

    `network_only` leaves the TF-IDF layer out. With `config.match_labels`, the input is a text and a label.
    """

    stored_name = "text_classifier"

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        if config.match_labels:
            self.label_matcher = LabelMatcher(config.d_model)
        else:
            self.classifier = nn.Linear(config.d_model, config.num_labels)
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
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> SequenceClassifierOutput | tuple:
        config, encoded = self.config, BaseModelOutputWithPooling()
        if config.match_labels:
            mask = real_words(config, input_ids, attention_mask)
            logits = self.label_matcher(self.hit, input_ids, mask, character_ids, config.eos_token_id)
        else:
            encoded = self.hit(
                input_ids, attention_mask, character_ids, output_hidden_states, output_attentions
            )
            logits = self.classifier(self.dropout(encoded.pooler_output))
        if config.tfidf_size and not network_only:
            linear = self._tfidf_scores(tfidf_ids, tfidf_values)
            logits = _blend(logits, linear, config) if config.linear_share else logits + linear
        loss = None if labels is None else self.loss_function(labels, logits, config)
        return _tuple_if_asked(
            SequenceClassifierOutput(loss, logits, encoded.hidden_states, encoded.attentions), kwargs
        )

    def _tfidf_scores(self, ids: Tensor | None, values: Tensor | None) -> Tensor:
        if ids is None or values is None:
            raise ModelInputError(
                "This model needs tfidf_ids and tfidf_values. Pass all that its tokenizer returns."
            )
        values = self.dropout(values.to(self.tfidf_classifier.weight.dtype)) * self.config.tfidf_scale
        return weighted_rows(self.tfidf_classifier, ids, values)


class HitForTokenClassification(_HitWithClassifier):
    """With a CRF, the argmax of `logits` is the Viterbi path. Without one, `labels` may be probabilities.

    `network_only` leaves the linear model on n-grams out. `normalized_ids`, which the tokenizer gives the
    stock pipeline, take the place of `input_ids`.
    """

    stored_name = "word_classifier"

    def __init__(self, config: HitConfig) -> None:
        super().__init__(config)
        self.classifier = nn.Linear(config.d_model, config.num_labels)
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
        output_attentions: bool | None = None,
        normalized_ids: Tensor | None = None,
        **kwargs: Any,
    ) -> TokenClassifierOutput | tuple:
        input_ids = input_ids if normalized_ids is None else normalized_ids
        encoded = self.hit.encoder(
            input_ids, attention_mask, character_ids, output_hidden_states, output_attentions
        )
        logits = self.classifier(self.dropout(encoded.last_hidden_state))
        mask = real_words(self.config, input_ids, attention_mask)
        if self.ngram_tagger is not None and not network_only and (is_exporting() or mask.any()):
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
        return _tuple_if_asked(
            TokenClassifierOutput(loss, logits, encoded.hidden_states, encoded.attentions), kwargs
        )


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
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> MaskedLMOutput | tuple:
        """`masked_logits_only` gives [masked words, vocabulary] logits, and saves most of the work."""
        encoded = self.hit.encoder(
            input_ids, attention_mask, character_ids, output_hidden_states, output_attentions
        )
        hidden = encoded.last_hidden_state
        if masked_logits_only and labels is not None:
            hidden, labels = hidden[labels != -100], labels[labels != -100]
        logits = self._word_logits(hidden)
        loss = None if labels is None else _mean_cross_entropy(logits.flatten(0, -2), labels.flatten())
        return _tuple_if_asked(
            MaskedLMOutput(loss, logits, encoded.hidden_states, encoded.attentions), kwargs
        )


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
        past_key_values: Cache | None = None,
        cache: Cache | None = None,
        use_cache: bool | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput | tuple:
        if decoder_input_ids is None:
            if labels is None:
                raise ModelInputError("Give labels or decoder_input_ids, or call generate.")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
            scored = labels != -100
            is_right_padded = not (scored[:, 1:] & ~scored[:, :-1]).any()
            if decoder_attention_mask is None and is_right_padded:
                decoder_attention_mask = scored  # the decoder can then skip the padding
        if encoder_outputs is None:
            encoder_outputs = self.hit.encoder(
                input_ids, attention_mask, character_ids, output_hidden_states, output_attentions
            )
        memory = encoder_outputs[0]
        memory_mask = memory.ne(0).any(-1) if attention_mask is None else attention_mask
        if memory.shape[1] == 0:  # attention needs a key, if only a masked one
            memory, memory_mask = F.pad(memory, (0, 0, 0, 1)), F.pad(memory_mask, (0, 1))
        if use_cache is None:
            use_cache = self.config.use_cache and labels is None
        cache = decoder_cache(use_cache, cache, past_key_values)
        states = list_if(output_hidden_states, self.config.output_hidden_states)
        attentions, cross_attentions = (
            list_if(output_attentions, self.config.output_attentions) for _ in range(2)
        )
        embeddings = self.decoder_embedding_norm(self.hit.encoder.word_vectors(decoder_input_ids))
        hidden = self.decoder(
            embeddings,
            decoder_attention_mask,
            memory,
            memory_mask,
            cache,
            states,
            attentions,
            cross_attentions,
        )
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
            decoder_hidden_states=tuple_or_none(states),
            decoder_attentions=tuple_or_none(attentions),
            cross_attentions=tuple_or_none(cross_attentions),
            encoder_last_hidden_state=encoder_outputs[0],
            encoder_hidden_states=getattr(encoder_outputs, "hidden_states", None),
            encoder_attentions=getattr(encoder_outputs, "attentions", None),
            **{CACHE_FIELD: cache},
        )
        return _tuple_if_asked(output, kwargs)

    def _with_copy_tokens(self, logits: Tensor, source_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Number the source's unknown words, and let the decoder write a number only by pointing at it."""
        if not self.config.copy_token_ids:
            return logits, source_ids
        logits = logits.index_fill(-1, source_ids.new_tensor(self.config.copy_token_ids), _ONLY_BY_POINTING)
        return logits, number_unknown_words(self.config, source_ids, mask)


def _blend(network: Tensor, linear: Tensor, config: HitConfig) -> Tensor:
    return (1 - config.linear_share) * network + config.linear_share * linear


def _mean_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """0, and not NaN, where nothing is labelled."""
    labelled = labels.sum() if labels.is_floating_point() else (labels != -100).sum()
    return F.cross_entropy(logits.float(), labels, reduction="sum") / labelled.clamp(min=1)


def _tuple_if_asked(output: ModelOutput, kwargs: dict[str, Any]) -> ModelOutput | tuple:
    return output.to_tuple() if kwargs.get("return_dict") is False else output
