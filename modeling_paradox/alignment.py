"""The alignment module (Eq. 5, 6), folded into the output matrix: logits·(I + A) = h·(W + AᵀW)ᵀ."""

import math

import torch
from torch import Tensor, nn
from torch.autograd.function import FunctionCtx, once_differentiable
from torch.nn.functional import linear

from modeling_paradox.configuration_paradox import ParadoxConfig

_BLOCK_ROWS = 256
# Smaller weights would be subnormal numbers, on which a CPU multiplies a hundred times slower.
_SMALLEST_WEIGHT = 1e-30


def _rows_of_alignment(queries: Tensor, keys: Tensor) -> Tensor:
    return torch.threshold_((queries @ keys.T).softmax(-1), _SMALLEST_WEIGHT, 0.0)  # [block, V]


class _Realign(torch.autograd.Function):
    """AᵀW with A = softmax(QKᵀ), a block of A's rows at a time. The backward pass computes them again."""

    @staticmethod
    def forward(
        ctx: FunctionCtx, weight: Tensor, queries: Tensor, keys: Tensor, gradient_share: float
    ) -> Tensor:
        ctx.save_for_backward(weight, queries, keys)
        ctx.gradient_share = gradient_share  # type: ignore[attr-defined]
        realigned = torch.zeros_like(weight)
        for rows, row_queries in zip(weight.split(_BLOCK_ROWS), queries.split(_BLOCK_ROWS), strict=True):
            realigned.addmm_(_rows_of_alignment(row_queries, keys).T, rows)
        return realigned

    @staticmethod
    @once_differentiable
    def backward(ctx: FunctionCtx, grad: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        weight, queries, keys = ctx.saved_tensors  # type: ignore[attr-defined]
        size = len(weight)
        count = math.ceil(size * ctx.gradient_share)  # type: ignore[attr-defined]
        drawn = torch.arange(size) if count == size else torch.randperm(size)[:count]
        grad = grad * (size / count)  # keeps the estimate unbiased
        grad_weight, grad_queries, grad_keys = map(torch.zeros_like, (weight, queries, keys))
        with torch.autocast(weight.device.type, enabled=False):
            for block in drawn.to(weight.device).split(_BLOCK_ROWS):
                rows, row_queries = weight[block], queries[block]
                alignment = _rows_of_alignment(row_queries, keys)
                grad_weight[block] = grad_rows = alignment @ grad
                expected = (grad_rows * rows).sum(-1, keepdim=True)
                grad_scores = (rows @ grad.T).sub_(expected).mul_(alignment)  # [block, V]
                grad_queries[block] = grad_scores @ keys
                grad_keys.addmm_(grad_scores.T, row_queries)
        return grad_weight, grad_queries, grad_keys, None


class Alignment(nn.Module):
    def __init__(self, config: ParadoxConfig) -> None:
        super().__init__()
        rank = config.alignment_rank or round(math.sqrt(config.d_model))
        self.gradient_share = config.alignment_gradient_share
        self.q_proj = nn.Linear(config.d_model, rank, bias=False)
        self.k_proj = nn.Linear(config.d_model, rank, bias=False)
        self._folded: tuple[list[Tensor], Tensor] | None = None

    def forward(self, embeddings: Tensor, continuing: bool = False) -> Tensor:
        """The output matrix, [V, D]. Without gradients it is reused while its sources keep their values.

        Values are compared because version counters miss fused optimizers and writes to `.data`. A text
        that is `continuing` from a cache skips the comparison: its cache rests on the same weights.
        """
        sources = [embeddings, self.q_proj.weight, self.k_proj.weight]
        if torch.is_grad_enabled() and any(source.requires_grad for source in sources):
            self._folded = None
            return self._fold(*sources)
        folded = self._folded
        if folded is None or not (continuing or all(map(_identical, sources, folded[0]))):
            with torch.inference_mode(False), torch.no_grad():  # autograd refuses a tensor made in that mode
                self._folded = folded = [source.clone() for source in sources], self._fold(*sources)
        return folded[1]

    def _fold(self, embeddings: Tensor, to_queries: Tensor, to_keys: Tensor) -> Tensor:
        dtype = torch.promote_types(embeddings.dtype, torch.float32)
        with torch.autocast(embeddings.device.type, enabled=False):
            weight = embeddings.to(dtype)
            # The decoder reads these embeddings times √d. So Eq. 5's QKᵀ / √d is this product times √d.
            queries = linear(weight, to_queries.to(dtype)) * math.sqrt(weight.shape[1])
            keys = linear(weight, to_keys.to(dtype))
            return (weight + _Realign.apply(weight, queries, keys, self.gradient_share)).to(embeddings.dtype)


def _identical(first: Tensor, second: Tensor) -> bool:
    return first.dtype == second.dtype and first.device == second.device and torch.equal(first, second)
