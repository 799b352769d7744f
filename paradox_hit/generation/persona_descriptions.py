"""Describe a generator's personas in words, from the model alone, and search those descriptions.

The mix and the script are the habits that the model stores. The length and the subject are read from what it
would write after one opening, beside its other personas. Every word of a description comes from this file,
so none can name a person.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import regex
import torch
from accelerate.utils import send_to_device
from torch import Tensor

from modeling_paradox import ParadoxConfig, ParadoxPipeline, Persona
from modeling_paradox.conditioning import by_register, habitual_mixing
from modeling_paradox.personas import model_fingerprint
from paradox_hit.languages.names import language_name

NOBODY = "unknown"
SUBJECTS = {
    "films": "film movie hero heroine actor acting trailer serial scene role episode फिल्म",
    "cricket": "cricket match team bowling batting bowler wicket pitch captain player innings मैच टीम",
    "politics": "government sarkar election vote neta minister chunav janta सरकार नेता चुनाव",
}
SEARCH_HINT = "Give a number, or words such as cricket, films, Devanagari, English or longer."
_OPENING = "this is the"  # of those tried, it best foretold what the personas went on to write
_MOSTLY = 0.65
_UNUSUAL_LENGTH, _UNUSUAL_SUBJECT = 0.6, 1.0  # in standard deviations among the personas
_FEWEST_TO_COMPARE = 20
_BATCH_SIZE = 128
_WORD = regex.compile(r"[\p{L}\p{M}]+|\d+")


class Description(NamedTuple):
    """What the model does not know of a persona is None. `lean` is the strength of its `subject`."""

    name: str
    text: str
    language_share: float | None = None
    script: str | None = None
    length: str | None = None
    subject: str | None = None
    lean: float = 0.0


class PersonaCatalog:
    """`described` has the `suggested` personas first, and then the others in the order of their numbers."""

    def __init__(self, generator: ParadoxPipeline) -> None:
        described = _describe_all(generator)
        saved = [one for one in described if one.name in generator.personas]
        own = [one for one in described if one.name not in generator.personas]
        nobody = [Description(NOBODY, "nobody in particular")] * (
            NOBODY not in {one.name for one in described}
        )
        self.suggested = [*nobody, *saved, *_varied(own)]
        self.described = {one.name: one for one in (*self.suggested, *own)}

    def search(self, query: str) -> list[Description]:
        """The persona of that name, or else those whose descriptions have all its words or their starts."""
        query = query.strip()
        if named := self.described.get(query) or self.described.get(query.lower().removeprefix("persona ")):
            return [named]
        wanted = _WORD.findall(query.casefold())
        if query and not wanted:
            return []
        return [one for one in self.described.values() if all(_has(one, word) for word in wanted)]


def _has(description: Description, wanted: str) -> bool:
    if wanted.isdecimal():  # a mistyped number must not find another persona, or a percentage
        return wanted in _WORD.findall(description.name)
    words = _WORD.findall(f"{description.name} {description.text}".casefold())
    return any(word.startswith(wanted) for word in words)


def _varied(described: Sequence[Description]) -> list[Description]:
    """A clear case of each mix, of the native script and of each subject, where there is one."""
    roman = [one for one in described if one.script == "roman"]
    native = [one for one in described if one.script == "native"]
    chosen = [
        *(_nearest(roman, share) for share in (0.5, 0.2)),
        *(
            max((one for one in roman if one.subject == subject), key=lambda one: one.lean, default=None)
            for subject in SUBJECTS
        ),
        _nearest(native, 0.85),
    ]
    return [one for one in dict.fromkeys(chosen) if one] or list(described[: len(chosen)])


def _nearest(described: Sequence[Description], share: float) -> Description | None:
    return min(described, key=lambda one: abs((one.language_share or 0) - share), default=None)


def _describe_all(generator: ParadoxPipeline) -> list[Description]:
    model, config = generator.model, generator.model.config
    if model.encoder.embed_personas is None:
        return []
    names = sorted({*config.persona2id, *generator.personas}, key=lambda name: (name.zfill(20), name))
    personas, fingerprint = {name: generator.persona(name) for name in names}, model_fingerprint(model)
    usable = {name: persona for name, persona in personas.items() if persona.model == fingerprint}
    # The opening and the subjects' words are Hinglish.
    can_compare = config.steered_language == "hi" and len(usable) >= _FEWEST_TO_COMPARE
    leanings = _leanings(generator, list(usable.values())).tolist() if can_compare else [None] * len(usable)
    return [
        *(_describe(name, usable[name], own, config) for name, own in zip(usable, leanings, strict=True)),
        *(Description(name, "saved for another model") for name in names if name not in usable),
    ]


def _describe(
    name: str, persona: Persona, leanings: list[float] | None, config: ParadoxConfig
) -> Description:
    share, _, native = (
        None if math.isnan(habit) else round(habit, 2) for habit in persona.habits[0].tolist()
    )
    script = None if native is None else "native" if native > 0.5 else "roman"
    length, subject, lean = None, None, 0.0
    if leanings:
        ending, *subjects = leanings
        length = "medium" if abs(ending) < _UNUSUAL_LENGTH else "shorter" if ending > 0 else "longer"
        lean, strongest = max(zip(subjects, SUBJECTS, strict=True))
        subject = strongest if lean >= _UNUSUAL_SUBJECT else None
    phrases = [
        share is not None and _mix(share, config),
        script and script_name(script, config),
        length and f"{length} texts",
        subject and f"leans to {subject}",
    ]
    text = ", ".join(phrase for phrase in phrases if phrase) or "no habits recorded"
    return Description(name, text, share, script, length, subject, round(lean, 2))


def script_name(script: str, config: ParadoxConfig) -> str:
    if script == "roman":
        return "Roman script"
    return "Devanagari" if config.steered_language == "hi" else "native script"


def _mix(share: float, config: ParadoxConfig) -> str:
    language = language_name(str(config.steered_language))
    others = [language_name(code) for code in config.languages or () if code != config.steered_language]
    if 1 - _MOSTLY < share < _MOSTLY:
        return f"an even mix ({share:.0%} {language})"
    if share > 0.5:
        return f"mostly {language} ({share:.0%})"
    return (
        f"mostly {' and '.join(others)} ({1 - share:.0%})" if others else f"little {language} ({share:.0%})"
    )


@torch.no_grad()
def _leanings(generator: ParadoxPipeline, personas: Sequence[Persona]) -> Tensor:
    """How readily each persona ends a text, and takes up each subject, as z-scores: [N, 1 + subjects]."""
    model, tokenizer, config = generator.model, generator.tokenizer, generator.model.config
    tokens = [
        [ids[0] for ids in tokenizer(words.split(), add_special_tokens=False).input_ids if len(ids) == 1]
        for words in SUBJECTS.values()
    ]
    opening = [config.decoder_start_token_id, *tokenizer(_OPENING, add_special_tokens=False).input_ids]
    scores = torch.zeros(len(personas), 1 + len(SUBJECTS))
    for start in range(0, len(personas), _BATCH_SIZE):
        batch = personas[start : start + _BATCH_SIZE]
        inputs = {
            "input_ids": torch.full((len(batch), 1), config.eos_token_id),
            "decoder_input_ids": torch.tensor([opening] * len(batch)),
            "persona_embeds": torch.stack([persona.embedding for persona in batch]),
            "mixing": habitual_mixing(torch.cat([persona.habits for persona in batch]), config),
        }
        if config.registers:
            inputs["fluency"] = by_register(config.register_fluencies(), 0.0, None, config, len(batch))
        logits = model(**send_to_device(inputs, model.device), use_cache=False).logits
        odds = logits.float().log_softmax(-1).cpu()  # [B, positions, V]
        subjects = (odds[..., own].logsumexp(-1).mean(1) for own in tokens)
        scores[start : start + len(batch)] = torch.stack([odds[:, -1, config.eos_token_id], *subjects], 1)
    # A subject without a word in the vocabulary comes out as NaN.
    return ((scores - scores.mean(0)) / scores.std(0)).nan_to_num()
