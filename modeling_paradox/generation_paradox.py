"""`generate` with personas and seed words (Algorithm 1), and a lean loop for greedy search and sampling."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear, pad
from transformers import GenerationMixin

from modeling_hit.layers import decoder_cache
from modeling_hit.stepping import fastest_stepper
from modeling_paradox.persona_encoder import one_per_row

_PER_ROW = ("persona_ids", "persona_embeds", "mixing", "decoder_input_ids", "decoder_attention_mask")


class ParadoxGenerationMixin(GenerationMixin):
    def generate(self, inputs: Tensor | None = None, *args: Any, **kwargs: Any) -> Any:
        """`GenerationMixin.generate`, with these additions.

        Without `input_ids` the history is empty. `decoder_input_ids` are seed words, padded on either side,
        with or without the start token. One persona, mixing or seed serves every row.
        """
        given = {name: kwargs.pop(name, None) for name in _PER_ROW}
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
            inputs = history = torch.full(shape, self.config.eos_token_id, device=self.device)
        rows = {name: one_per_row(value, len(history), name) for name, value in rows.items()}
        if "decoder_input_ids" in rows:
            rows["decoder_input_ids"], rows["decoder_attention_mask"] = self._aligned_seeds(
                rows["decoder_input_ids"].long(), rows.get("decoder_attention_mask")
            )
        return super().generate(inputs, *args, **rows, **kwargs)

    def _aligned_seeds(self, ids: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """Each row as padding, the start token, the seed. The tokenizer's end token is left out."""
        config = self.config
        real = ids != config.pad_token_id if mask is None else mask.bool()
        real = real & (ids != config.decoder_start_token_id) & (ids != config.eos_token_id)
        ids = pad(ids.masked_fill(~real, config.pad_token_id), (1, 0), value=config.decoder_start_token_id)
        real = pad(real, (1, 0), value=True)
        order = real.long().argsort(dim=1, stable=True)[:, -int(real.sum(1).max()) :]
        return ids.gather(1, order), real.gather(1, order).long()

    def _sample(
        self,
        input_ids: Tensor,
        logits_processor: Any,
        stopping_criteria: Any,
        generation_config: Any,
        synced_gpus: bool = False,
        streamer: Any = None,
        **model_kwargs: Any,
    ) -> Any:
        """Gives the stock loop's tokens, from a lean stepper whose batch loses each finished row."""
        cache = decoder_cache(False, model_kwargs.get("cache"), model_kwargs.get("past_key_values"))
        pad_id = generation_config._pad_token_tensor
        needs_stock_loop = generation_config.return_dict_in_generate or synced_gpus or pad_id is None
        if (
            needs_stock_loop
            or cache is None
            or cache.get_seq_length()
            or getattr(cache, "_is_user_defined", False)
        ):
            return super()._sample(
                input_ids,
                logits_processor,
                stopping_criteria,
                generation_config,
                synced_gpus,
                streamer,
                **model_kwargs,
            )

        encoded, history_mask = model_kwargs["encoder_outputs"], model_kwargs.get("attention_mask")
        mask, batch = model_kwargs.get("decoder_attention_mask"), len(input_ids)
        with torch.inference_mode():
            context = (mask, encoded.last_hidden_state, history_mask)
            hidden = self.decoder(self.embed_targets(input_ids, encoded), *context, cache)[:, -1:]
            output = self.output_matrix()
            logits = self.with_copies(
                linear(hidden, output), hidden, input_ids[:, -1:], encoded, history_mask
            )
            stepper = fastest_stepper(self.decoder, output, batch)(self.decoder, output, cache, *context)
        live = torch.arange(batch, device=input_ids.device)
        while True:
            # Processors and the random draw see every row, as they would in the stock loop.
            scores = logits[:, 0].to(torch.float32, copy=True)
            if len(live) < batch:
                scores = scores.new_zeros(batch, scores.shape[1]).index_copy_(0, live, scores)
            scores = logits_processor(input_ids, scores)
            chosen = (
                scores.softmax(-1).multinomial(1)[:, 0] if generation_config.do_sample else scores.argmax(-1)
            )
            if len(live) < batch:
                chosen = pad_id.to(chosen).repeat(batch).index_copy_(0, live, chosen[live])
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
                hidden, logits = stepper(self.embed_targets(new_ids, encoded)[:, 0])
                logits = self.with_copies(logits[:, None], hidden[:, None], new_ids, encoded, history_mask)
        if streamer is not None:
            streamer.end()
        return input_ids
