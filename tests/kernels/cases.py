"""Seeded inputs for outer-product attention, and their comparison with the oracle in float64."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from modeling_hit.outer_attention import outer_attention
from modeling_hit.outer_oracle import naive_outer_attention

# For half precision, one unit in the last place.
TOLERANCES = {torch.float32: 1e-5, torch.float16: 2**-10, torch.bfloat16: 2**-7}
LAYOUTS: dict[str, Callable[[Tensor], Tensor]] = {
    "contiguous": lambda rows: rows,
    "by token": lambda rows: rows.transpose(1, 2).contiguous().transpose(1, 2),
    "by channel": lambda rows: rows.mT.contiguous().mT,
    "sliced": lambda rows: torch.nn.functional.pad(rows, (1, 2, 1, 0), value=torch.nan)[:, :, 1:, 1:-2],
    "broadcast": lambda rows: rows[:1, :1].expand_as(rows),
}


@dataclass(frozen=True)
class Case:
    batch: int = 2
    heads: int = 1
    queries: int = 5
    keys: int = 7
    channels: int = 3
    form: str = "elementwise"
    activation: str = "softmax"
    causal: bool = False
    scale: float = 0.5
    magnitude: float = 1.0
    real_keys: float | None = 0.8
    real_queries: float | None = 0.8
    layout: str = "by token"
    dtype: torch.dtype = torch.float32
    seed: int = 0

    @property
    def options(self) -> dict[str, Any]:
        return {"causal": self.causal, "form": self.form, "activation": self.activation, "scale": self.scale}

    def tensors(self, device: str = "cpu") -> list[Any]:
        """The output's gradient, query, key, value, key mask and query mask."""
        generator = torch.Generator().manual_seed(self.seed)

        def rows(length: int, width: int, magnitude: float = 1.0) -> Tensor:
            numbers = magnitude * torch.randn(self.batch, self.heads, length, width, generator=generator)
            return LAYOUTS[self.layout](numbers.to(device, self.dtype))

        def mask(length: int, share: float | None) -> Tensor | None:
            draws = torch.rand(length, self.batch, generator=generator).to(device)
            return None if share is None else (draws < share).T

        return [
            rows(self.queries, self.channels ** (2 if self.form == "outer" else 1)),
            rows(self.queries, self.channels, self.magnitude),
            rows(self.keys, self.channels, self.magnitude),
            rows(self.keys, self.channels),
            mask(self.keys, self.real_keys),
            mask(self.queries, self.real_queries),
        ]

    def results(self, tensors: list[Any], attend: Callable[..., Tensor] = outer_attention) -> list[Tensor]:
        """The output, and the gradients of query, key and value."""
        inputs = [tensor.detach().requires_grad_() for tensor in tensors[1:4]]
        out = attend(*inputs, *tensors[4:], **self.options)
        return [out.detach(), *torch.autograd.grad(out, inputs, tensors[0])]

    def assert_matches_oracle(self, tensors: list[Any]) -> None:
        exact = self.results([tensor.double() for tensor in tensors[:4]] + tensors[4:], naive_outer_attention)
        # A sum that cancels is as exact as its terms are, so the size of one term is a floor.
        slope = abs(self.scale) * self.magnitude
        term_sizes = {"out": 1, "grad_query": slope, "grad_key": slope, "grad_value": 1}
        for name, ours, expected in zip(term_sizes, self.results(tensors), exact, strict=True):
            assert (ours.shape, ours.dtype) == (expected.shape, self.dtype)
            limit = TOLERANCES[self.dtype] * (expected.abs().max() + term_sizes[name])
            assert (ours - expected).abs().max() <= limit, name
