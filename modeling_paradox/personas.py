"""A persona that lives outside the model: learned from someone's texts, or blended from others."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor
from transformers import PreTrainedModel

from modeling_hit.errors import ModelInputError
from modeling_paradox.conditioning import mixing_request

FORMAT_VERSION = 1
_LARGEST_WEIGHT = 1_000_000  # in a blend
_WORD = re.compile(r"[\w']+")


def persona_table(model: PreTrainedModel) -> Tensor:
    """The embeddings of the model's own personas, [num_personas, D]."""
    if model.encoder.embed_personas is None:
        raise ModelInputError("This model was trained without personas.")
    return model.encoder.embed_personas.weight.detach()


def model_fingerprint(model: PreTrainedModel) -> str:
    """Tells models apart, whatever their device and dtype: a cast keeps each weight's sign."""
    signs = persona_table(model)[0].signbit().cpu().numpy()
    return hashlib.sha256(signs.tobytes()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Persona:
    embedding: Tensor  # [D]
    model: str  # the fingerprint of the one model that the embedding means something to
    history: tuple[str, ...] = ()  # the latest texts, oldest first
    habits: Tensor = field(default_factory=mixing_request)  # their usual mixing, as a `mixing_request`
    spellings: Mapping[str, str] = field(default_factory=dict)  # how they type common words: {"nahi": "nhi"}

    @classmethod
    def of(cls, model: PreTrainedModel, name: str | None) -> "Persona":
        """One of the model's own."""
        row, steering = model.config.persona_id(name), model.encoder.embed_mixing
        habits = mixing_request() if steering is None else steering.habits[[row]].float().cpu()
        pairs = (model.config.persona_spellings or {}).get(str(name), "").split()
        spellings = dict(pair.split("=") for pair in pairs)
        return cls(persona_table(model)[row].cpu().clone(), model_fingerprint(model), (), habits, spellings)

    @classmethod
    def blend(cls, personas: Sequence["Persona"], weights: Sequence[float]) -> "Persona":
        """The weighted mean, with the spellings that hold most of the weight. It has no history."""
        in_range = all(0 <= weight <= _LARGEST_WEIGHT for weight in weights)
        if len(personas) != len(weights) or not in_range or not any(weights):
            raise ModelInputError(
                f"A blend needs a weight of 0 or more for each persona, up to {_LARGEST_WEIGHT:,}, "
                f"and one above 0: {weights}."
            )
        if len({persona.model for persona in personas}) > 1:
            raise ModelInputError("Personas that were made for different models cannot be blended.")
        shares = torch.tensor([weight / sum(weights) for weight in weights])
        embedding = shares @ torch.stack([persona.embedding.float() for persona in personas])
        known = torch.cat([persona.habits for persona in personas])
        habits = (shares[None] @ known.nan_to_num()) / (shares @ known.isfinite().float())
        votes: Counter[tuple[str, str]] = Counter()
        for persona, weight in zip(personas, weights, strict=True):
            votes.update(dict.fromkeys(persona.spellings.items(), weight))
        spellings = dict(pair for pair, weight in votes.items() if weight > sum(weights) / 2)
        return cls(embedding, personas[0].model, (), habits.clamp(0, 1), spellings)

    def respell(self, text: str) -> str:
        """The text with its lowercase words in this persona's `spellings`."""
        return _WORD.sub(lambda word: self.spellings.get(word[0], word[0]), text)

    def embeds_for(self, model: PreTrainedModel) -> Tensor:
        """The model's `persona_embeds` argument, [1, D]."""
        if self.model != model_fingerprint(model):
            raise ModelInputError(
                "This persona was made for another model. Use that one, or learn it again with this one."
            )
        return self.embedding[None].to(persona_table(model))

    def save(self, path: str | PathLike[str]) -> None:
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
        metadata = {
            "format_version": str(FORMAT_VERSION),
            "model": self.model,
            "history": json.dumps(self.history),
            "spellings": json.dumps(self.spellings),
        }
        save_file({"embedding": self.embedding.contiguous(), "habits": self.habits}, scratch, metadata)
        scratch.replace(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Persona":
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                if int(metadata["format_version"]) > FORMAT_VERSION:
                    raise ModelInputError(f"{path} was written by a newer paradox-hit. Upgrade to use it.")
                history = tuple(json.loads(metadata["history"]))
                embedding, habits = file.get_tensor("embedding"), file.get_tensor("habits")
                spellings = json.loads(metadata.get("spellings", "{}"))
                return cls(embedding, metadata["model"], history, habits, spellings)
        except (SafetensorError, KeyError) as error:
            raise ModelInputError(f"{path} is not a persona file, or is damaged ({error}).") from error
