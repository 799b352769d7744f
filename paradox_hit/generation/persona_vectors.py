"""Personas worked out from their authors' texts, where there are too few to train an embedding on.

A persona is one Newton step towards the bias on the decoder's output that best explains its texts: their
Fisher vector (Jaakkola and Haussler, 1998). That is a sum over texts, so training can leave out the very text
that is being predicted, and the network learns how far to trust a persona on texts that it has not seen.
"""

from collections.abc import Sequence

import torch
from accelerate.utils import send_to_device
from torch import Tensor
from tqdm.auto import tqdm

from modeling_paradox import UNKNOWN_PERSONA, ParadoxForConditionalGeneration
from modeling_paradox.inputs import IGNORED_LABEL
from paradox_hit.generation.examples import Example, collate, without_history
from paradox_hit.generation.likelihood import batches_by_length

_PRIOR_TOKENS = 500  # of nobody in particular, which join each author's own; chosen on validation
_SCALE = 3.0  # makes a persona about as long as a token's embedding


class PersonaVectors:
    """`examples` are the personas' own texts, which `model` has not trained on.

    Attributes:
        to_output: The matrix that turns a persona into its bias, [D, D].
    """

    def __init__(
        self, model: ParadoxForConditionalGeneration, examples: Sequence[Example], num_personas: int
    ) -> None:
        gradients, fisher = _output_gradients(model, examples)
        values, vectors = torch.linalg.eigh(fisher)
        whitening = vectors * (values + values.mean()).rsqrt()  # damped, since a full step overshoots
        lengths = torch.tensor([float(len(example.target)) for example in examples])[:, None]
        gradients = (gradients - gradients.sum(0) / lengths.sum() * lengths) @ whitening * _SCALE
        owners = torch.tensor([example.persona for example in examples])

        self.to_output = whitening / _SCALE
        self._sums = torch.zeros(num_personas, len(fisher)).index_add_(0, owners, gradients)
        self._tokens = torch.zeros(num_personas, 1).index_add_(0, owners, lengths) + _PRIOR_TOKENS
        self._own = {
            (example.persona, *example.target): gradient
            for example, gradient in zip(examples, gradients, strict=True)
        }
        # Not quite zero, since the signs of the unknown persona tell one model from another.
        self._sums[UNKNOWN_PERSONA] = 1e-3 * _PRIOR_TOKENS * torch.randn(len(fisher))

    def table(self) -> Tensor:
        """Every persona, from all of its texts: [num_personas, D]."""
        return self._sums / self._tokens

    def leaving_out(self, example: Example) -> Tensor:
        """The example's persona, from its other texts: [D]."""
        total, tokens = self._sums[example.persona], self._tokens[example.persona]
        own = self._own.get((example.persona, *example.target))
        return total / tokens if own is None else (total - own) / (tokens - len(example.target))


@torch.no_grad()
def _output_gradients(
    model: ParadoxForConditionalGeneration, examples: Sequence[Example]
) -> tuple[Tensor, Tensor]:
    """The gradient of each text's log-likelihood by the output, [N, D], and a token's Fisher matrix."""
    embeddings, width = model.get_input_embeddings().weight, model.config.d_model
    gradients, fisher = torch.zeros(len(examples), width), torch.zeros(width, width)
    for rows in tqdm(list(batches_by_length(examples)), desc="personas", disable=None):
        plain = [
            without_history(examples[row], model.config)._replace(
                persona=UNKNOWN_PERSONA, mixing=None, fluency=0.0
            )
            for row in rows
        ]
        batch = send_to_device(collate(plain, model.config), model.device)
        labels = batch["labels"]
        expected = model(**batch).logits.softmax(-1) @ embeddings  # [B, N, D]
        surprise = ((embeddings[labels.relu()] - expected) * (labels != IGNORED_LABEL)[..., None]).cpu()
        gradients[rows] = surprise.sum(1)
        fisher += surprise.flatten(0, 1).T @ surprise.flatten(0, 1)
    return gradients, fisher / sum(len(example.target) for example in examples)
