"""The `persona-generation` pipeline: plain strings in, texts out."""

import unicodedata
import warnings
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessorList, Pipeline

from modeling_paradox.constraints import BanTokens, TokenKinds
from modeling_paradox.histories import join_history
from modeling_paradox.personas import Persona
from modeling_paradox.steering import STEERING, mixing_request

PIPELINE_TASK = "persona-generation"
_REQUEST = ("seed_words", "persona", "history", "habits", "complete_word", *STEERING)


class ParadoxPipeline(Pipeline):
    """A request is a string of seed words, or a dict of these fields. As keywords they serve every request.

    Args:
        seed_words: What the text begins with. The last one stays whole, unless `complete_word` is True.
        persona: A name, a `Persona`, or a dict of names and weights to blend. None is the unknown one.
        history: The author's last text, or their latest texts with the oldest first.
        language_share, cmi, script: See `mixing_request`.
        habits: Where none of those three is given, ask for the persona's usual mixing. True by default.

    Other keywords go to `generate`. A request gives a list of `{"generated_text": ...}`.
    """

    _load_tokenizer = True

    def __init__(self, *args: Any, cleaner: Callable[[str], str] | None = None, **kwargs: Any) -> None:
        """Without a `cleaner`, texts only get the case, spacing and Unicode form of the training texts."""
        super().__init__(*args, **kwargs)
        self.clean = cleaner or self._normalize
        self.token_kinds = TokenKinds(self.tokenizer, self.model.config.vocab_size)
        self.personas: dict[str, Persona] = {}

    def load_personas(self, folder: str | PathLike[str]) -> None:
        """Make each `NAME.safetensors` of the folder a persona called NAME. A damaged one only warns."""
        for file in Path(folder).iterdir():
            if file.suffix == ".safetensors" and not file.name.startswith("."):
                try:
                    self.personas[file.stem] = Persona.load(file)
                except ValueError as error:
                    warnings.warn(str(error), stacklevel=2)

    def persona(self, persona: Any) -> Persona:
        if hasattr(persona, "embeds_for"):  # a checkpoint's code has its own class `Persona`
            return persona
        if isinstance(persona, Mapping):
            return Persona.blend([self.persona(name) for name in persona], list(persona.values()))
        name = None if persona is None else str(persona)
        return self.personas[name] if name in self.personas else Persona.of(self.model, name)

    def __call__(self, inputs: Any = "", **kwargs: Any) -> Any:
        if isinstance(inputs, list | tuple):
            return super().__call__(list(inputs), **kwargs) if inputs else []
        return super().__call__(inputs, **kwargs)

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        request = {name: kwargs.pop(name) for name in _REQUEST if name in kwargs}
        return request, {**kwargs.pop("generate_kwargs", {}), **kwargs}, {}

    def preprocess(self, request: str | Mapping[str, Any], **shared: Any) -> dict[str, Tensor]:
        if isinstance(request, str):
            request = {"seed_words": request} if request else {}
        if not isinstance(request, Mapping) or not set(request) <= set(_REQUEST):
            raise ValueError(f"A request is a string or a dict of {', '.join(_REQUEST)}, not {request!r}.")
        request, config = {**shared, **request}, self.model.config
        inputs = {"decoder_input_ids": torch.tensor([self._seed_ids(request.get("seed_words") or "")])}
        history, mixing = request.get("history"), mixing_request(*map(request.get, STEERING))
        is_seeded = inputs["decoder_input_ids"].shape[1] > 1
        inputs["banned"] = self.token_kinds.banned(mixing, is_seeded, request.get("complete_word", False))
        if self.model.encoder.embed_personas is None:
            config.persona_id(request.get("persona"))  # a mistyped name is an error for every model
        else:
            persona = self.persona(request.get("persona"))
            inputs["persona_embeds"] = persona.embeds_for(self.model)
            history = persona.history if history is None else history
            if mixing.isnan().all() and request.get("habits", True):
                mixing = persona.habits
        inputs["input_ids"] = torch.tensor([self._history_ids(history or ())])
        inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
        if config.steered_language or not mixing.isnan().all():
            inputs["mixing"] = mixing
        return inputs

    def _forward(self, inputs: Mapping[str, Tensor], **generate_kwargs: Any) -> dict[str, Tensor]:
        inputs = dict(inputs)
        if (banned := inputs.pop("banned")).any():
            given = generate_kwargs.get("logits_processor") or ()
            generate_kwargs["logits_processor"] = LogitsProcessorList([BanTokens(banned), *given])
        output = self.model.generate(**inputs, **generate_kwargs)
        ids = output if isinstance(output, Tensor) else output.sequences
        return {"ids": ids.unflatten(0, (len(inputs["input_ids"]), -1))}  # [requests, returns, length]

    def postprocess(self, outputs: Mapping[str, Tensor]) -> list[dict[str, str]]:
        texts = self.tokenizer.batch_decode(outputs["ids"][0], skip_special_tokens=True)
        return [{"generated_text": text} for text in texts]

    def _normalize(self, text: str) -> str:
        text = text.lower() if "lowercase" in (self.model.config.cleaning or ()) else text
        return " ".join(unicodedata.normalize("NFC", text).split())

    def _seed_ids(self, words: str) -> list[int]:
        if words.strip() and not self.clean(words):
            raise ValueError(
                f"Cleaning leaves nothing of the seed words {words!r}. The model never saw such text."
            )
        ids, window = self.tokenizer(self.clean(words)).input_ids, self.model.config.max_position_embeddings
        if len(ids) > window:
            raise ValueError(f"The seed words take {len(ids)} tokens, and a whole text at most {window}.")
        return ids

    def _history_ids(self, history: str | Sequence[str]) -> list[int]:
        given = [history] if isinstance(history, str) else list(reversed(history))
        texts = list(filter(None, map(self.clean, given)))
        if not texts and any(map(str.strip, given)):
            raise ValueError(f"Cleaning leaves nothing of the history {history!r}. Give a text with words.")
        ids, was_cut = join_history([self.tokenizer(text).input_ids for text in texts], self.model.config)
        if was_cut:
            warnings.warn(f"The history was cut to {len(ids)} tokens, newest text first.", stacklevel=2)
        return ids
