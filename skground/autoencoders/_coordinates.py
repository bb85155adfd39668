"""Each view's coordinates for linear maps, and the ridge regressions from view to view."""

from collections.abc import Mapping
from itertools import combinations, permutations
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from torch import Tensor

from skground.autoencoders._lazy_rows import as_tensor
from skground.autoencoders._linear import Affine, principal_axes, ridge, weighted_sample
from skground.autoencoders._scaling import InputScaler
from skground.graph import unit_rows
from skground.views import View, Views

# A wider view's coordinates are its leading directions, as a sample of so many values shows them.
_MAX_WIDTH, _REDUCED_WIDTH, _SAMPLE_VALUES = 1024, 512, 2**24
_MAX_ROWS = 16_384
_FLOOR_QUANTILE = 0.5


class Coordinates(BaseEstimator):
    """A scaled view's rows, with a mean squared length of about 1 and not too many columns.

    Attributes
    ----------
    axis_ : ndarray or None
        The mean direction of a view of directions. Centring pushes all rows that are unlike the
        fit's, such as abstract words, far back along it, which would make them alike. So they stop
        at ``floor_``: where the fit's own rows end or, the more of the vocabulary the fit lacks,
        nearer to their middle.
    basis_ : ndarray or None
        A very wide view's leading directions, as columns.
    """

    def fit(self, views: Views, name: str, scaler: InputScaler) -> Self:
        view, weights = views[name], views.table_weights(name)
        self.scaler_, self.axis_, self.floor_, self.basis_ = scaler, None, 0.0, None
        size = np.clip(_SAMPLE_VALUES // view.width, _REDUCED_WIDTH, 4 * _REDUCED_WIDTH)
        rows, shares = weighted_sample(weights, size)
        sample = scaler.transform(view.read(rows))
        if self.length_power == 1 and (mean := scaler.scaler_.mean_) is not None:
            self.axis_ = unit_rows(mean[None])[0]
            along = sample @ self.axis_
            order, unseen = along.argsort(), 1 - weights.sum() / max(1, views.vocabulary_size)
            quantile = _FLOOR_QUANTILE * unseen
            self.floor_ = float(np.interp(quantile, shares[order].cumsum(0), along[order]))
        if view.width > _MAX_WIDTH:
            self.basis_ = principal_axes(as_tensor(sample), shares, _REDUCED_WIDTH).numpy()
        self.width_ = view.width if self.basis_ is None else self.basis_.shape[1]
        return self

    @property
    def length_power(self) -> float:
        """1 for a view of directions, and 0 for one of measurements."""
        return self.scaler_.scaler_.length_power_

    def scale(self, rows: Any) -> Tensor:
        """The network's input: the scaled rows, with none below the floor."""
        scaled = as_tensor(self.scaler_.transform(rows))
        if self.axis_ is None:
            return scaled
        axis, lengths = as_tensor(self.axis_), _lengths(scaled)
        scaled.addr_((self.floor_ - scaled @ axis).clamp_(min=0), axis)
        return scaled.mul_(lengths / _lengths(scaled))

    def of(self, scaled: Tensor) -> Tensor:
        """The coordinates of scaled rows."""
        x = scaled if self.basis_ is None else scaled @ as_tensor(self.basis_)
        return x if self.scaler_.factor_ == 1 else x / self.scaler_.factor_

    def to_scaled(self, x: Tensor) -> Tensor:
        """The scaled rows at these coordinates."""
        return (x if self.basis_ is None else x @ as_tensor(self.basis_).T) * self.scaler_.factor_

    def read(self, view: View) -> Tensor:
        """The coordinates of the view's distinct rows."""
        parts = [self.of(self.scale(block)) for block in view.blocks()]
        return torch.vstack([torch.empty(0, self.width_, dtype=torch.float32), *parts])

    def at_full_length(self, guesses: Tensor) -> Tensor:
        """A regression shrinks its guesses, but in a view of directions all rows are as long."""
        return guesses / _lengths(guesses) ** self.length_power


class Sample(NamedTuple):
    """The coordinates of some rows in some views, and how much each row and all of them count."""

    tables: dict[str, Tensor]
    shares: Tensor
    n_words: float


def sample_rows(
    views: Views, coordinates: Mapping[str, Coordinates], most: int = _MAX_ROWS
) -> Sample:
    """Rows that have all the views in ``coordinates``."""
    weights = views.row_weights(np.logical_and.reduce([views[n].present for n in coordinates]))
    rows, shares = weighted_sample(weights, most)
    chosen = {name: views[name].take(rows) for name in coordinates}
    tables = {name: coordinates[name].read(view)[view.index] for name, view in chosen.items()}
    return Sample(tables, shares, min(weights.sum(), most))


def fit_maps(
    views: Views, coordinates: Mapping[str, Coordinates], alpha: float
) -> dict[str, dict[str, Affine]]:
    """``maps[source][target]``, if two words or more have both views.

    The ridge is ``alpha`` times the mean variance of the source's columns.
    """
    maps: dict[str, dict[str, Affine]] = {name: {} for name in coordinates}
    for pair in combinations(coordinates.items(), 2):
        tables, shares, n_words = sample_rows(views, dict(pair))
        for (source, x), (target, y) in permutations(tables.items()) if n_words > 1 else ():
            maps[source][target] = ridge(x, y, shares, alpha / x.shape[1])
    return maps


def _lengths(rows: Tensor) -> Tensor:
    return rows.norm(dim=1, keepdim=True).clamp_(min=1e-6)
