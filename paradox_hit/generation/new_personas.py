"""Learn a persona from a few texts, with the model frozen."""

from collections.abc import Sequence

import torch
from datasets import Dataset
from torch import Tensor
from tqdm.auto import trange
from transformers import PreTrainedTokenizerFast

from evaluate_metrics import LanguageTagger
from modeling_paradox import (
    UNKNOWN_PERSONA,
    ParadoxForConditionalGeneration,
    ParadoxPipeline,
    Persona,
    mixing_request,
)
from modeling_paradox.personas import model_fingerprint, persona_table
from paradox_hit.errors import InputError
from paradox_hit.generation.examples import Example, cut_targets, encode, measure_mixing
from paradox_hit.generation.likelihood import batches_by_length, text_nats
from paradox_hit.generation.loading import check_tagger
from paradox_hit.languages.spelling import usual_spellings

MOST_TEXTS = 1000
SPREAD = 1.0  # of the prior, as a multiple of that of the model's own personas
_STEPS, _FIRST_RATE = 16, 0.3


def learn_persona(
    writer: ParadoxPipeline, texts: str | Sequence[str], tagger: LanguageTagger | None = None
) -> Persona:
    """Learn an author for the generator `writer` from their `texts`, oldest first.

    `tagger` measures their usual mixing. A model that is steered by Hindi needs none.
    """
    model, texts = writer.model, [texts] if isinstance(texts, str) else list(texts)
    if len(texts) > MOST_TEXTS:
        raise InputError(
            f"A persona is learned from at most {MOST_TEXTS} texts, not {len(texts)}. Give the latest."
        )
    cleaned = [text for text in map(writer.clean, texts) if any(map(str.isalpha, text))]
    if not cleaned:
        raise InputError(
            f"None of the {len(texts)} texts has a letter left after cleaning. Give some with words."
        )
    if tagger is not None:
        check_tagger(tagger, model.config)
    [embedding] = fit_embeddings(model, writer.tokenizer, [cleaned])
    language, habits = model.config.steered_language, mixing_request()
    if language == "hi" or (language and tagger):
        measured = measure_mixing(cleaned, tagger or LanguageTagger(), language)
        habits = torch.tensor(measured).nanmean(0, keepdim=True)
    history = tuple(cleaned[-max(model.config.history_size, 1) :])
    is_respelt = model.config.persona_spellings is not None
    spellings = measure_spellings(cleaned, tagger or LanguageTagger()) if is_respelt else {}
    return Persona(embedding.cpu(), model_fingerprint(model), history, habits, spellings)


def measure_spellings(texts: Sequence[str], tagger: LanguageTagger) -> dict[str, str]:
    return usual_spellings(word for text in tagger.annotate(texts) for word in text.words())


def fit_embeddings(
    model: ParadoxForConditionalGeneration,
    tokenizer: PreTrainedTokenizerFast,
    authors: Sequence[Sequence[str]],
    spread: float = SPREAD,
) -> Tensor:
    """Each author's most probable embedding given their texts: [authors, D].

    The prior is a Gaussian around the unknown persona, with the covariance of the model's own personas. So a
    few texts move a persona only in ways in which authors are known to differ.
    """
    table = persona_table(model).float()
    centre = table[UNKNOWN_PERSONA]
    _, sizes, directions = torch.linalg.svd(table - centre, full_matrices=False)
    axes = directions * sizes[:, None] * spread / len(table) ** 0.5
    examples, owners = _examples(model, tokenizer, authors)
    places = torch.zeros(len(authors), len(axes), device=table.device, requires_grad=True)
    optimizer = torch.optim.Adam([places], betas=(0.5, 0.9))
    with torch.enable_grad():
        for step in trange(_STEPS, desc="learning", disable=None, leave=False, delay=2):
            places.grad = places.detach().clone()  # the prior's part
            for rows in batches_by_length(examples):
                embeds = centre + places[owners[rows]] @ axes
                text_nats(model, [examples[row] for row in rows], embeds).sum().backward(inputs=[places])
            optimizer.param_groups[0]["lr"] = _FIRST_RATE * (1 - step / _STEPS)
            optimizer.step()
    return centre + places.detach() @ axes


def _examples(
    model: ParadoxForConditionalGeneration,
    tokenizer: PreTrainedTokenizerFast,
    authors: Sequence[Sequence[str]],
) -> tuple[list[Example], Tensor]:
    size, rows, owners = model.config.history_size, [], []
    for owner, texts in enumerate(authors):
        for place, text in enumerate(texts):
            rows.append(
                {"author": None, "text": text, "history": list(texts[max(place - size, 0) : place])[::-1]}
            )
            owners.append(owner)
    examples = encode(Dataset.from_list(rows), tokenizer, model.config)
    return cut_targets(examples, model.config.max_position_embeddings), torch.tensor(owners)
