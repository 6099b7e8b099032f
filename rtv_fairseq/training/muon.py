"""Muon (Jordan et al. 2024) for the layers' matrices, and AdamW for the rest.

`torch.optim.Muon` always multiplies in bf16, which is very slow on a processor without it,
and takes one matrix at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from rtv_fairseq.network.precision import fastest_dtype

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5
_MOMENTUM = 0.95
_ADAM_RMS = 0.2  # updates get the size of AdamW's, so that one rate serves both


def mark_embeddings(model: nn.Module) -> None:
    """Tell the optimiser, which sees no names, which matrices are lookup tables."""
    for name, module in model.named_modules():
        if isinstance(module, nn.Embedding) or name.endswith("output_projection"):
            module.weight.is_embedding = True  # type: ignore[union-attr]


def orthogonalize(matrices: Tensor) -> Tensor:
    """Push the singular values of each matrix in (N, rows, columns) towards 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    x = (x.mT if tall else x).to(fastest_dtype(x.device), memory_format=torch.contiguous_format)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x


class Muon(torch.optim.AdamW):
    """AdamW that takes over the step for the matrices."""

    def __init__(self, params: Sequence[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(params, lr, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)
        self._matrices: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for p in params:
            if p.dim() == 2 and min(p.shape) > 1 and not getattr(p, "is_embedding", False):
                self._matrices[p.shape].append(p)

    def _look_ahead(self, matrix: Tensor) -> Tensor:
        """Nesterov momentum. The gradient is used up, so that AdamW passes over the matrix."""
        grad, matrix.grad = matrix.grad, None
        assert grad is not None
        state = self.state[matrix]
        if not state:
            state.update(momentum=torch.zeros_like(matrix), step=torch.zeros(()))
        return grad.lerp_(state["momentum"].lerp_(grad, 1 - _MOMENTUM), _MOMENTUM)

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        rate, decay = self.param_groups[0]["lr"], self.param_groups[0]["weight_decay"]
        for shape, same_shape in self._matrices.items():
            if matrices := [p for p in same_shape if p.grad is not None]:
                updates = orthogonalize(torch.stack([self._look_ahead(p) for p in matrices]))
                size = rate * _ADAM_RMS * max(shape) ** 0.5
                for matrix, update in zip(matrices, updates, strict=True):
                    matrix.mul_(1 - rate * decay).sub_(update, alpha=size)
        return super().step(closure)
