"""Run the decoder for one new token at a time: in C where the kernel supports the model, else in torch."""

from torch import Tensor
from torch.nn.functional import linear, pad
from transformers.cache_utils import EncoderDecoderCache

from modeling_hit.layers import FameDecoder

try:
    from modeling_hit.kernels.step import CompiledStepper
except ImportError:  # No compiler, or remote code on a machine without the package.
    CompiledStepper = None  # type: ignore[assignment, misc]


class Stepper:
    """Continues from what `decoder` has put into `cache`. `output` is the weight of the LM head."""

    def __init__(
        self,
        decoder: FameDecoder,
        output: Tensor,
        cache: EncoderDecoderCache,
        mask: Tensor | None,
        memory: Tensor,
        memory_mask: Tensor | None,
    ) -> None:
        self.decoder, self.output, self.cache = decoder, output, cache
        self.mask, self.memory, self.memory_mask = mask, memory, memory_mask

    def __call__(self, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        """The states [batch, width] and the logits that follow one more embedding in each row."""
        self.mask = None if self.mask is None else pad(self.mask, (0, 1), value=1)
        hidden = self.decoder(embeddings[:, None], self.mask, self.memory, self.memory_mask, self.cache)[:, 0]
        return hidden, linear(hidden, self.output)

    def keep(self, rows: Tensor) -> None:
        """Drop all other rows from the batch."""
        self.cache.reorder_cache(rows)
        self.memory = self.memory[rows]
        self.mask, self.memory_mask = (
            None if mask is None else mask[rows] for mask in (self.mask, self.memory_mask)
        )


def fastest_stepper(decoder: FameDecoder, output: Tensor, batch: int) -> type:
    """`CompiledStepper` if it can run this decoder, else `Stepper`. The two have the same interface."""
    is_served = CompiledStepper is not None and CompiledStepper.serves(decoder, output, batch)
    return CompiledStepper if is_served else Stepper
