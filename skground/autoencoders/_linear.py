"""Linear maps that are solved in closed form, on rows whose ``shares`` sum to 1."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from skground.autoencoders._lazy_rows import as_tensor

Affine = dict[str, np.ndarray]

_N_ITERATIONS = 3


def weighted_sample(weights: np.ndarray, most: int) -> tuple[np.ndarray, Tensor]:
    """At most so many rows, and shares that stand for their weights."""
    rows = np.flatnonzero(weights)
    shares = weights[rows]
    if len(rows) > most:
        steps = (np.arange(most) + 0.5) * shares.sum() / most
        rows, shares = np.unique(rows[shares.cumsum().searchsorted(steps)], return_counts=True)
    return rows, torch.from_numpy(shares / (shares.sum() or 1)).float()


def apply(affine: Mapping[str, np.ndarray], x: Tensor) -> Tensor:
    """``x·weight + bias``."""
    return torch.addmm(as_tensor(affine["bias"]), x, as_tensor(affine["weight"]))


def ridge(x: Tensor, y: Tensor, shares: Tensor, alpha: float) -> Affine:
    """The map that minimises ``Σ share·‖x·weight + bias - y‖² + α‖weight‖²``."""
    centred = x - (mean := shares @ x)
    cross = (centred * shares[:, None]).T @ y
    weight = torch.cholesky_solve(cross.double(), _root(centred, shares, alpha)).float()
    return _affine(weight, shares @ y - mean @ weight)


def whitener(x: Tensor, shares: Tensor, alpha: float) -> Affine:
    """The map that centres the rows, and evens out their variances above ``α``."""
    root = _root(x - (mean := shares @ x), shares, alpha)
    identity = torch.eye(len(root), dtype=root.dtype)
    weight = torch.linalg.solve_triangular(root, identity, upper=False).T.float()
    return _affine(weight, -mean @ weight)


def principal_axes(x: Tensor, shares: Tensor, count: int) -> Tensor:
    """At most so many orthonormal columns, which keep most of the rows' dot products.

    Only their span matters, and subspace iteration finds that sooner than an eigensolver would.
    """
    rows = x * shares.sqrt()[:, None]
    factors = [rows.T @ rows] if len(rows) > rows.shape[1] / 2 else [rows.T, rows]
    start = np.random.default_rng(0).standard_normal((x.shape[1], count), np.float32)
    axes = torch.from_numpy(start)
    for _ in range(_N_ITERATIONS):
        # The small second term decides the directions that no row has, in place of rounding errors.
        axes = torch.linalg.qr(
            reduce(lambda a, b: b @ a, factors[::-1], axes).add_(axes, alpha=1e-6)
        ).Q
    return axes.contiguous()


def _second_moments(x: Tensor, shares: Tensor) -> Tensor:
    return (x * shares[:, None]).T @ x


def _root(centred: Tensor, shares: Tensor, alpha: float) -> Tensor:
    covariance = _second_moments(centred, shares).double()
    # The second term outweighs float32's rounding, which could leave no root.
    covariance.diagonal().add_(alpha + 1e-6 * covariance.trace() + 1e-12)
    return torch.linalg.cholesky(covariance)


def _affine(weight: Tensor, bias: Tensor) -> Affine:
    return {"weight": weight.contiguous().numpy(), "bias": bias.numpy()}
