"""The Muon optimiser (Jordan et al., 2024): momentum, with each matrix's update made nearly orthogonal.

`torch.optim.Muon` always computes in bfloat16, which is very slow on a CPU that does not have it natively.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from redraft.hardware import mixed_precision

MOMENTUM = 0.95
# Jordan's quintic Newton-Schulz iteration.
_COEFFICIENTS, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5


class Muon(torch.optim.Optimizer):
    """Steps are as large as AdamW's, so that both can share a learning rate (Liu et al., 2025)."""

    def __init__(self, matrices: Iterable[Tensor], lr: float = 1e-3, weight_decay: float = 0.0) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
            velocity = self.state[matrix].setdefault("velocity", torch.zeros_like(matrix))
            velocity.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(velocity, MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (torch.linalg.matrix_norm(matrix) + 1e-7)
    linear, cubic, quintic = _COEFFICIENTS
    with mixed_precision():
        for _ in range(_ITERATIONS):
            gram = wide @ wide.T
            wide = torch.addmm(
                wide, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear
            )
    orthogonal: Tensor = wide.T if tall else wide
    return orthogonal
