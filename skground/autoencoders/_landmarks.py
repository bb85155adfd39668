"""Kernel features of the embedding, on which a linear discriminant can draw curved borders."""

from typing import Self

import torch
from sklearn.base import BaseEstimator
from torch import Tensor

from skground.autoencoders._lazy_rows import as_tensor

MAX_LANDMARKS = 2000
_RIDGE = 0.5


class Landmarks(BaseEstimator):
    """A Gaussian kernel between a row and some rows of the fit, less its mean on those.

    The distance evens out the variances halfway, so that a few large directions do not rule it. Its
    mean square is 1.
    """

    def fit(self, rows: Tensor) -> Self:
        centred = rows - (mean := rows.mean(dim=0))
        values, axes = torch.linalg.eigh((centred.T @ centred).double())
        metric = (axes * (values + _RIDGE * values.mean() + 1e-12) ** -0.25).float()
        spread = (centred @ metric).square().sum(dim=1).mean()
        metric /= (2 * spread).sqrt().clamp(min=1e-6)
        self.centre_, self.metric_ = mean.numpy(), metric.contiguous().numpy()
        self.landmarks_ = (centred @ metric).numpy()
        self.mean_ = self._kernel(rows).mean(dim=0).numpy()
        return self

    def transform(self, rows: Tensor) -> Tensor:
        return self._kernel(rows).sub_(as_tensor(self.mean_))

    def _kernel(self, rows: Tensor) -> Tensor:
        x = (rows - as_tensor(self.centre_)) @ as_tensor(self.metric_)
        landmarks = as_tensor(self.landmarks_)
        exponent = torch.addmm(-landmarks.square().sum(dim=1), x, landmarks.T, alpha=2)
        return exponent.sub_(x.square().sum(dim=1, keepdim=True)).exp_()
