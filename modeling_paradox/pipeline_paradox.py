"""The `persona-generation` pipeline: plain strings in, texts out."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import LogitsProcessor, LogitsProcessorList, Pipeline
from transformers.generation import GenerationMode

from modeling_hit.errors import ModelInputError
from modeling_paradox.abuse import find_abuse
from modeling_paradox.conditioning import STEERING, by_register, habitual_mixing, mixing_request
from modeling_paradox.inputs import encode_history, encode_seed_words, encoder_inputs, match_training_form
from modeling_paradox.logits_processors import BanTokens, ScoreDraws, TokenKinds
from modeling_paradox.personas import Persona

PIPELINE_TASK = "persona-generation"
_REQUEST = ("seed_words", "persona", "history", "habits", "complete_word", "register", "fluency", *STEERING)
_REDRAWS = 20
_MOST_DRAWS, _ROWS_AT_ONCE = 64, 256


class ParadoxPipeline(Pipeline):
    """A request is a string of seed words, or a dict of these fields. As keywords they serve every request.

    Args:
        seed_words: What the text begins with, as typed. The last one stays whole, unless `complete_word`.
        persona: A name, a `Persona`, or a dict of names and weights to blend. None is the unknown one.
        history: The author's last text, or their latest texts with the oldest first.
        language_share, cmi, script: See `mixing_request`.
        habits: Use the persona's spellings and, where none of those three is given, its usual mixing. True
            by default.
        register, fluency: The kind of text and how carefully it is written, for a model with registers.

    A sampled text is the most fluent of `best_of` draws, by default `config.best_of`. An abusive one is drawn
    again, unless the keyword `allow_abusive` is True. Other keywords go to `generate`. A request gives a list
    of `{"generated_text": ...}`.
    """

    _load_tokenizer = True

    def __init__(self, *args: Any, cleaner: Callable[[str], str] | None = None, **kwargs: Any) -> None:
        """Without a `cleaner`, texts only get the case, spacing and Unicode form of the training texts."""
        super().__init__(*args, **kwargs)
        self.clean = cleaner or partial(match_training_form, config=self.model.config)
        self.token_kinds = TokenKinds(self.tokenizer, self.model.config.vocab_size)
        self.personas: dict[str, Persona] = {}

    def load_personas(self, folder: str | PathLike[str]) -> None:
        """Make each `NAME.safetensors` of the folder a persona called NAME. A damaged one only warns."""
        for file in Path(folder).iterdir():
            if file.suffix == ".safetensors" and not file.name.startswith("."):
                try:
                    self.personas[file.stem] = Persona.load(file)
                except ModelInputError as error:
                    warnings.warn(str(error), stacklevel=2)

    def persona(self, persona: Persona | Mapping[str, float] | str | int | None) -> Persona:
        if hasattr(persona, "embeds_for"):  # a checkpoint's code has its own class `Persona`
            return cast(Persona, persona)
        if isinstance(persona, Mapping):
            return Persona.blend([self.persona(name) for name in persona], list(persona.values()))
        name = None if persona is None else str(persona)
        return self.personas[name] if name in self.personas else Persona.of(self.model, name)

    def __call__(self, inputs: Any = "", **kwargs: Any) -> Any:
        if isinstance(inputs, list | tuple):
            return super().__call__(list(inputs), **kwargs) if inputs else []
        return super().__call__(inputs, **kwargs)

    def save_pretrained(self, save_directory: str | PathLike[str], **kwargs: Any) -> None:
        """The model writes this class's code with its own, which the stock method would overwrite."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.tokenizer.save_pretrained(save_directory, **kwargs)

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        request = {name: kwargs.pop(name) for name in _REQUEST if name in kwargs}
        return request, {**kwargs.pop("generate_kwargs", {}), **kwargs}, {}

    def preprocess(self, request: str | Mapping[str, Any], **shared: Any) -> dict[str, Any]:
        """The arguments of `generate` for one request. `banned` holds the tokens that it must not write."""
        if isinstance(request, str):
            request = {"seed_words": request} if request else {}
        if not isinstance(request, Mapping) or not set(request) <= set(_REQUEST):
            raise ModelInputError(
                f"A request is a string or a dict of {', '.join(_REQUEST)}, not {request!r}."
            )
        request, config = {**shared, **request}, self.model.config
        seed_words, history = request.get("seed_words") or "", request.get("history")
        seed_ids = encode_seed_words(seed_words, self.tokenizer, config, self.clean)
        mixing = mixing_request(*map(request.get, STEERING))
        inputs = {
            "seed_words": seed_words.strip(),
            "decoder_input_ids": torch.tensor([seed_ids]),
            "banned": self.token_kinds.banned(mixing, len(seed_ids) > 1, request.get("complete_word", False)),
        }
        if self.model.encoder.embed_personas is None:
            config.persona_id(request.get("persona"))  # a mistyped name is an error for every model
        else:
            persona = self.persona(request.get("persona"))
            inputs["persona_embeds"] = persona.embeds_for(self.model)
            history = persona.history if history is None else history
            if mixing.isnan().all() and request.get("habits", True):
                mixing = habitual_mixing(persona.habits, config)
            if config.persona_spellings is not None:
                inputs["respell"] = persona.respell if request.get("habits", True) else str
        inputs |= encoder_inputs([encode_history(history or (), self.tokenizer, config, self.clean)], config)
        if config.steered_language or not mixing.isnan().all():
            inputs["mixing"] = mixing
        register, fluency = request.get("register"), request.get("fluency")
        if config.registers or register is not None:
            inputs["register_ids"] = ids = torch.tensor([config.register_id(register)])
            inputs["fluency"] = by_register(config.register_fluencies(), 0.0, ids, config, 1)
        if fluency is not None:
            inputs["fluency"] = torch.tensor([float(fluency)])
        return inputs

    def _forward(
        self, inputs: Mapping[str, Any], allow_abusive: bool = False, **generate_kwargs: Any
    ) -> dict[str, list[list[str]]]:
        inputs = dict(inputs)
        seeds, respellers = inputs.pop("seed_words"), inputs.pop("respell", str)
        seeds = [seeds] if isinstance(seeds, str) else seeds  # only a batch makes a list of them
        respellers = [respellers] * len(seeds) if callable(respellers) else respellers
        texts = self._continuations(inputs, **generate_kwargs)
        if not allow_abusive:
            self._redraw_abusive(texts, seeds, inputs, generate_kwargs)
        requests = zip(seeds, respellers, texts, strict=True)
        return {
            "texts": [[_joined(seed, text, respell) for text in group] for seed, respell, group in requests]
        }

    def postprocess(self, outputs: Mapping[str, list[list[str]]]) -> list[dict[str, str]]:
        # The texts of an unbatched call are still nested in their batch of one.
        texts = outputs["texts"] if isinstance(outputs["texts"][0], str) else outputs["texts"][0]
        return [{"generated_text": str(text)} for text in texts]

    def _continuations(
        self, inputs: Mapping[str, Tensor], best_of: int | None = None, **generate_kwargs: Any
    ) -> list[list[str]]:
        """For each request, what follows its seed words in each of its texts."""
        if generate_kwargs.get("stop_strings"):
            generate_kwargs.setdefault("tokenizer", self.tokenizer)
        if best_of is not None and not 1 <= best_of <= (
            most := _MOST_DRAWS if self.model.config.best_of else 1
        ):
            raise ModelInputError(f"best_of is {best_of}, but must lie between 1 and {most} for this model.")
        best_of = best_of or self.model.config.best_of or 1
        settings = self.model.generation_settings(generate_kwargs)
        is_sampled = settings.get_generation_mode() == GenerationMode.SAMPLE
        if best_of > 1 and is_sampled and not generate_kwargs.get("streamer"):
            ids = self._best_draws(inputs, best_of, settings.num_return_sequences or 1, generate_kwargs)
        else:
            ids = self._generate(inputs, generate_kwargs)
        decode = partial(self.tokenizer.batch_decode, skip_special_tokens=True)
        seeds = decode(inputs["decoder_input_ids"])
        return [
            [text[len(seed) :] for text in decode(group)]
            for seed, group in zip(seeds, ids.unflatten(0, (len(seeds), -1)), strict=True)
        ]

    def _generate(
        self, inputs: Mapping[str, Tensor], generate_kwargs: Mapping[str, Any], *last: LogitsProcessor
    ) -> Tensor:
        arguments = {**inputs, **generate_kwargs}
        banned = arguments.pop("banned")
        given = arguments.pop("logits_processor", None) or ()
        processors = LogitsProcessorList([*([BanTokens(banned)] if banned.any() else []), *given, *last])
        output = self.model.generate(**arguments, logits_processor=processors)
        return output if isinstance(output, Tensor) else output.sequences

    def _best_draws(
        self, inputs: Mapping[str, Tensor], best_of: int, returns: int, generate_kwargs: Mapping[str, Any]
    ) -> Tensor:
        """Draw each text `best_of` times and keep the most fluent: [requests × returns, length]."""
        rows = torch.arange(len(inputs["input_ids"])).repeat_interleave(returns)
        pad_token_id, best = self.model.config.pad_token_id, []
        for part in rows.split(_ROWS_AT_ONCE // best_of):
            scorer = ScoreDraws(self.model.log_frequencies, pad_token_id)
            requests = {name: values[part] for name, values in inputs.items()}
            ids = self._generate(requests, {**generate_kwargs, "num_return_sequences": best_of}, scorer)
            chosen = scorer.scores(ids).view(-1, best_of).argmax(1)
            best += ids.unflatten(0, (-1, best_of))[torch.arange(len(part)), chosen]
        return pad_sequence(best, batch_first=True, padding_value=pad_token_id)

    def _redraw_abusive(
        self,
        texts: list[list[str]],
        seeds: Sequence[str],
        inputs: Mapping[str, Tensor],
        generate_kwargs: Mapping[str, Any],
    ) -> None:
        """Replace abusive continuations in `texts`. It samples, since a search would find the same again."""
        sampling = {"do_sample": True, "num_beams": 1, "num_return_sequences": 1, "streamer": None}
        find = partial(find_abuse, use_model="hi" in (self.model.config.languages or ["hi"]))
        # Abuse in the user's own seed words is not held against a text.
        starts = ["" if abusive else seed for seed, abusive in zip(seeds, find(seeds), strict=True)]
        places = [(row, place) for row, group in enumerate(texts) for place in range(len(group))]
        for redraws in range(_REDRAWS + 1):
            places = list(compress(places, find([starts[row] + texts[row][place] for row, place in places])))
            if not places:
                return
            if redraws < _REDRAWS:
                rows = [row for row, _ in places]
                again = {name: values[rows] for name, values in inputs.items()}
                redrawn = self._continuations(again, **{**generate_kwargs, **sampling})
                for (row, place), [text] in zip(places, redrawn, strict=True):
                    texts[row][place] = text
        raise ModelInputError(
            f"{_REDRAWS + 1} draws in a row were abusive. Change the seed words or the history, "
            "or allow such texts with allow_abusive."
        )


def _joined(seed: str, continuation: str, respell: Callable[[str], str]) -> str:
    """The seed words stay as they were typed, and so does whatever completes the last of them."""
    ending = continuation.partition(" ")[0] if seed else ""
    return seed + ending + respell(continuation[len(ending) :])
