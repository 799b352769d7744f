"""How tokens are arranged for the layers: packed without their padding, and cut into windows."""

import torch
from torch import Tensor

from modeling_hit.errors import ModelInputError


def is_exporting() -> bool:
    """Whether `torch.export` or the ONNX exporter is recording a graph, which must serve every input.

    Code that runs then may not branch on a tensor's values, nor turn a size into a number, as `len` does.
    """
    is_known = hasattr(torch.compiler, "is_exporting")  # from torch 2.7 on
    return torch.jit.is_tracing() or (is_known and torch.compiler.is_exporting())


def spread(rows: Tensor, slots: Tensor, count: int, filler: Tensor) -> Tensor:
    """`count` rows: `rows` at `slots`, and the row `filler` everywhere else."""
    if torch.is_grad_enabled() and not is_exporting():
        return filler.expand(count, *filler.shape).index_copy(0, slots, rows)
    # torch and ONNX Runtime gather whole rows, but scatter number by number.
    sources = slots.new_zeros(count).scatter(0, slots, torch.ones_like(slots).cumsum(0))
    return torch.cat([filler[None], rows]).index_select(0, sources)


class Layout:
    """Moves tensors between padded form, [batch, length, ...], and packed form, [real tokens, ...].

    All layers but attention itself work on the packed form, so they spend no time on padding. `mask` is the
    attention mask, or None where there is no padding. `is_right_padded` promises so, and saves work.
    """

    def __init__(
        self, batch: int, length: int, mask: Tensor | None = None, is_right_padded: bool = False
    ) -> None:
        if mask is not None and mask.shape != (batch, length):
            raise ModelInputError(f"The attention mask has shape {tuple(mask.shape)}, not {(batch, length)}.")
        self.batch, self.length, self._is_right_padded = batch, length, is_right_padded
        self.mask = None if mask is None or (not is_exporting() and mask.all()) else mask.bool()
        self._slots = None if self.mask is None else self.mask.flatten().nonzero().squeeze(1)
        self.token_count = batch * length if self._slots is None else self._slots.shape[0]

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self._slots is None else flat.index_select(0, self._slots)

    def pad(self, packed: Tensor) -> Tensor:
        if self._slots is not None:
            packed = spread(packed, self._slots, self.batch * self.length, packed.new_zeros(packed.shape[1:]))
        return packed.view(self.batch, self.length, *packed.shape[1:])

    def positions(self, device: torch.device) -> Tensor:
        """Position ids: each token's index among the real tokens of its row: [batch or 1, length]."""
        if self.mask is None or self._is_right_padded:
            return torch.arange(self.length, device=device)[None]
        return (self.mask.long().cumsum(1) - 1).clamp(min=0)


def _up_to_the_largest(counts: Tensor) -> Tensor:
    """The count stays a tensor: a graph would record a number as a constant."""
    return torch.arange(counts.max(), device=counts.device)  # type: ignore[call-overload]


class Windows:
    """Sliding windows over rows that are longer than the model's context.

    They overlap by a quarter. Each token takes its result from the window where it has the most context.

    Attributes:
        layout: The windows, as the rows of a batch.
        tokens: For each packed token of the windows, its index among the packed tokens of the texts.
        chosen: For each packed token of the texts, its index among the packed tokens of the windows.
    """

    def __init__(self, lengths: list[int] | Tensor, size: int, device: torch.device) -> None:
        lengths = lengths if isinstance(lengths, Tensor) else torch.tensor(lengths, device=device)
        stride, widths = size - size // 4, lengths.clamp(max=size)
        last_starts = lengths - widths
        counts = ((last_starts + stride - 1) // stride + 1) * (lengths > 0)
        # From here on there is a row for each window, which is window `number` of `text`.
        text, number = (_up_to_the_largest(counts) < counts[:, None]).nonzero().unbind(1)
        width, last_start, number = widths[text, None], last_starts[text, None], number[:, None]
        before, start, after = (torch.minimum((number + step) * stride, last_start) for step in (-1, 0, 1))
        steps = _up_to_the_largest(widths)
        places = start + steps  # in the text
        # One window hands over to the next in the middle of their overlap.
        has_begun = (number == 0) | (places >= (before + width + start) // 2)
        goes_on = (start == last_start) | (places < (start + width + after) // 2)
        self.layout = Layout(text.shape[0], steps.shape[0], steps < width, is_right_padded=True)
        self.tokens = self.layout.pack((lengths.cumsum(0) - lengths)[text, None] + places)
        self.chosen = self.layout.pack(has_begun & goes_on).nonzero()[:, 0]

    def join_attentions(self, weights: Tensor, texts: Layout) -> Tensor:
        """From [windows, heads, size, size] to [batch, heads, length, length]; 0 outside a token's window."""
        rows = self.layout.pack(weights.transpose(1, 2))[self.chosen]  # [tokens, heads, size]
        columns = texts.pack(torch.arange(texts.length, device=weights.device).expand(texts.batch, -1))
        by_window = self.layout.pad(columns[self.tokens])  # [windows, size]
        by_token = self.layout.pack(by_window[:, None].expand(-1, self.layout.length, -1))[self.chosen]
        joined = rows.new_zeros(*rows.shape[:2], texts.length)
        return texts.pad(joined.scatter_add_(2, by_token[:, None].expand_as(rows), rows)).transpose(1, 2)
