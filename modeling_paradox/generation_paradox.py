"""`generate` with personas and seed words (Algorithm 1), and a lean loop for greedy search and sampling."""

from collections.abc import Mapping
from copy import copy
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear
from transformers import (
    GenerationConfig,
    GenerationMixin,
    LogitsProcessorList,
    MinLengthLogitsProcessor,
    MinNewTokensLengthLogitsProcessor,
    StoppingCriteria,
    StoppingCriteriaList,
)
from transformers.generation import BaseStreamer, GenerationMode
from transformers.integrations import is_deepspeed_zero3_enabled, is_fsdp_managed_module

from modeling_hit.errors import ModelInputError
from modeling_hit.layers import decoder_cache
from modeling_hit.stepping import fastest_stepper
from modeling_paradox.conditioning import by_register, checked_ids, habitual_mixing
from modeling_paradox.inputs import left_pad_seeds, one_per_row

_PER_ROW = (
    "persona_ids",
    "persona_embeds",
    "mixing",
    "register_ids",
    "fluency",
    "decoder_input_ids",
    "decoder_attention_mask",
)
_NEED_THE_STOCK_LOOP = ("cache", "past_key_values", "assistant_model", "custom_generate")


class ParadoxGenerationMixin(GenerationMixin):
    def generate(
        self, inputs: Tensor | None = None, *args: Any, register: str | None = None, **kwargs: Any
    ) -> Any:
        """`GenerationMixin.generate`, with these additions.

        Without `input_ids` the history is empty. `decoder_input_ids` are seed words, padded on either side,
        with or without the start token. `register` is one of `config.registers`, in place of `register_ids`.
        One persona, register, mixing or seed serves every row.

        `fluency` is the register's in `config.fluency` unless it is given. A model with a `habit_contrast`
        steers each of the `persona_ids` to its usual mixing, unless `mixing` is given.
        """
        config = self.config
        given = {name: kwargs.pop(name, None) for name in _PER_ROW}
        if register is not None:
            if given["register_ids"] is not None:
                raise ModelInputError("Give register or register_ids, not both.")
            given["register_ids"] = config.register_id(register)
        rows = {
            name: torch.atleast_1d(torch.as_tensor(value, device=self.device))
            for name, value in given.items()
            if value is not None
        }
        history = kwargs.get("input_ids") if inputs is None else inputs
        if kwargs.get("encoder_outputs") is not None:
            history = kwargs["encoder_outputs"][0]
        elif history is None:
            shape = (max(map(len, rows.values()), default=1), 1)
            inputs = history = torch.full(shape, config.eos_token_id, device=self.device)
        rows = {name: one_per_row(value, len(history), name) for name, value in rows.items()}
        if config.registers and "fluency" not in rows:
            fluencies = config.register_fluencies()
            rows["fluency"] = by_register(fluencies, 0.0, rows.get("register_ids"), config, len(history))
        if config.habit_contrast and config.steered_language and "mixing" not in rows:
            personas = checked_ids(rows.get("persona_ids"), config.num_personas, len(history), "persona")
            rows["mixing"] = habitual_mixing(self.encoder.embed_mixing.habits[personas], config)
        settings = self.generation_settings({"generation_config": args[0], **kwargs} if args else kwargs)
        if "decoder_input_ids" in rows:
            rows["decoder_input_ids"], rows["decoder_attention_mask"] = left_pad_seeds(
                rows["decoder_input_ids"].long(), rows.get("decoder_attention_mask"), config
            )
            padding = int((rows["decoder_attention_mask"] == 0).sum(1).max())
            if padding and settings.max_length and not settings.max_new_tokens:
                # Padding must not count, or a text's length would depend on the other seeds in its batch.
                limit = UnpaddedMaxLength(settings.max_length, config.decoder_start_token_id)
                kwargs["stopping_criteria"] = StoppingCriteriaList(
                    [limit, *(kwargs.get("stopping_criteria") or ())]
                )
                kwargs["max_length"] = settings.max_length + padding
        if not args and self._suits_lean_loop(settings, kwargs):
            # transformers hands no streamer to a `custom_generate`.
            kwargs["custom_generate"] = partial(_lean_loop, streamer=kwargs.get("streamer"))
        return super().generate(inputs, *args, **rows, **kwargs)

    def generation_settings(self, kwargs: Mapping[str, Any]) -> GenerationConfig:
        """What a call will run with: its keywords, over the config that it gives, over the model's own."""
        settings, given = copy(self.generation_config), kwargs.get("generation_config")
        for name, value in {**(given.to_diff_dict() if given else {}), **kwargs}.items():
            setattr(settings, name, value)
        return settings

    def _suits_lean_loop(self, settings: GenerationConfig, kwargs: Mapping[str, Any]) -> bool:
        """Whether a call is plain greedy search or sampling, with the default cache."""
        is_sharded = kwargs.get("synced_gpus") or is_deepspeed_zero3_enabled() or is_fsdp_managed_module(self)
        return (
            settings.get_generation_mode() in (GenerationMode.GREEDY_SEARCH, GenerationMode.SAMPLE)
            and settings.use_cache is not False
            and settings.pad_token_id is not None
            and not (settings.return_dict_in_generate or settings.cache_implementation or is_sharded)
            and all(kwargs.get(name) is None for name in _NEED_THE_STOCK_LOOP)
            and "tokenizer" not in kwargs  # `stop_strings` needs it, and a `custom_generate` loses it
        )


class UnpaddedMaxLength(StoppingCriteria):
    """Ends each row when it has `length` tokens, counted from its start token."""

    def __init__(self, length: int, start_token_id: int) -> None:
        self.length, self.start_token_id = length, start_token_id

    def __call__(self, input_ids: Tensor, scores: Tensor | None, **kwargs: Any) -> Tensor:
        starts = (input_ids == self.start_token_id).int().argmax(1)
        return input_ids.shape[1] - starts >= self.length


def _lean_loop(
    model: ParadoxGenerationMixin,
    input_ids: Tensor,
    logits_processor: LogitsProcessorList,
    stopping_criteria: StoppingCriteriaList,
    generation_config: GenerationConfig,
    streamer: BaseStreamer | None = None,
    **model_kwargs: Any,
) -> Tensor:
    """Gives the stock loop's tokens, but decodes in C where it can, and drops each row that has ended."""
    encoded, history_mask = model_kwargs["encoder_outputs"], model_kwargs.get("attention_mask")
    context = (model_kwargs.get("decoder_attention_mask"), encoded.last_hidden_state, history_mask)
    batch, cache = len(input_ids), decoder_cache(True)
    with torch.inference_mode():
        hidden = model.decoder(model.embed_targets(input_ids, encoded), *context, cache)[:, -1:]
        output = model.output_matrix()
        logits = model.adjust_logits(linear(hidden, output), hidden, input_ids[:, -1:], encoded, history_mask)
        stepper = fastest_stepper(model.decoder, output, batch)(model.decoder, output, cache, *context)
    live = torch.arange(batch, device=input_ids.device)
    processors = _with_lean_lengths(logits_processor, len(output))
    while True:
        # Processors and the random draw see every row, as they would in the stock loop.
        scores = logits[:, 0].to(torch.float32, copy=True)
        if len(live) < batch:
            scores = scores.new_zeros(batch, scores.shape[1]).index_copy_(0, live, scores)
        for processor in processors:  # their stock list would inspect each one's signature for each token
            scores = processor(input_ids, scores)
        chosen = scores.softmax(-1).multinomial(1)[:, 0] if generation_config.do_sample else _argmax(scores)
        if len(live) < batch:
            chosen = torch.full_like(chosen, generation_config.pad_token_id).index_copy_(
                0, live, chosen[live]
            )
        input_ids = torch.cat([input_ids, chosen[:, None]], dim=1)
        if streamer is not None:
            streamer.put(chosen.cpu())

        kept = (~stopping_criteria(input_ids, None)[live]).nonzero()[:, 0]
        if not len(kept):
            break
        with torch.inference_mode():
            if len(kept) < len(live):
                live = live[kept]
                stepper.keep(kept)
                encoded = encoded.select(kept)
                history_mask = None if history_mask is None else history_mask[kept]
            new_ids = chosen[live, None]
            hidden, logits = stepper(model.embed_targets(new_ids, encoded)[:, 0])
            logits = model.adjust_logits(logits[:, None], hidden[:, None], new_ids, encoded, history_mask)
    if streamer is not None:
        streamer.end()
    return input_ids


def _with_lean_lengths(processors: LogitsProcessorList, vocab_size: int) -> list:
    """The stock processors for a least length make four passes over the scores. These make one."""

    def lean(processor: Any) -> Any:
        if type(processor) is MinLengthLogitsProcessor:
            least = processor.min_length
        elif type(processor) is MinNewTokensLengthLogitsProcessor:
            least = processor.prompt_length_to_skip + processor.min_new_tokens
        else:
            return processor
        ends = processor.eos_token_id.flatten().long()
        ends = ends[(ends >= 0) & (ends < vocab_size)]
        return lambda ids, scores: (
            scores.index_fill(1, ends.to(scores.device), -torch.inf) if ids.shape[1] < least else scores
        )

    return list(map(lean, processors))


def _argmax(scores: Tensor) -> Tensor:
    """On a CPU numpy's is twenty times as quick as torch's."""
    is_plain = scores.is_cpu and scores.dtype is torch.float32 and not scores.requires_grad
    return torch.from_numpy(scores.numpy().argmax(-1)) if is_plain else scores.argmax(-1)
