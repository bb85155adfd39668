"""One space for all views, in which a picture lies near its word."""

from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from torch import Tensor
from torch.nn.functional import normalize

from skground.autoencoders._coordinates import Coordinates, fit_maps, sample_rows
from skground.autoencoders._lazy_rows import as_tensor
from skground.autoencoders._linear import apply, principal_axes, whitener
from skground.views import View, Views

# The first is a multiple of the columns' mean variance; the second is divided among the words.
_RIDGE, _WHITENING_RIDGE = 3.0, 2.0
# A picture says less about a word's uses than the word says about its looks.
_TEXT_WEIGHT = 0.5
# A guess this short is the mean and a rounding error, which must not be stretched to full length.
_NO_GUESS = 0.02


class SharedSpace(BaseEstimator):
    """A row of one view stands beside its guesses of all others, each whitened and of one length.

    Attributes
    ----------
    maps_ : dict of dict
        ``maps_[source][target]`` makes a guess.
    whiteners_ : dict
        For each view, the map that evens out its variances.
    projection_ : ndarray or None
        The principal axes, if the views together are wider than ``n_components``.
    """

    def fit(self, views: Views, coordinates: dict[str, Coordinates], n_components: int) -> Self:
        self.coordinates_ = coordinates
        self.maps_ = fit_maps(views, coordinates, _RIDGE)
        self.whiteners_, self.projection_ = {}, None
        samples = {name: sample_rows(views, {name: each}) for name, each in coordinates.items()}
        for name, (tables, shares, n_words) in samples.items():
            self.whiteners_[name] = whitener(tables[name], shares, _WHITENING_RIDGE / n_words)
        if sum(each.width_ for each in coordinates.values()) > n_components:
            rows = torch.vstack([self._place(n, each.tables[n]) for n, each in samples.items()])
            shares = torch.hstack([each.shares for each in samples.values()])
            self.projection_ = principal_axes(rows, shares, n_components).numpy()
        return self

    def transform(self, name: str, view: View) -> np.ndarray:
        """The view's distinct rows in the shared space."""
        x = self.coordinates_[name].read(view)
        return torch.vstack([self._place(name, part) for part in x.split(2048)]).numpy()

    def _place(self, source: str, x: Tensor) -> Tensor:
        parts = []
        for name, whiten in self.whiteners_.items():
            if name == source or name in self.maps_[source]:
                guess = x if name == source else apply(self.maps_[source][name], x)
                weight = _TEXT_WEIGHT if name == "text" else 1
                parts.append(normalize(apply(whiten, guess), eps=_NO_GUESS).mul_(weight))
            else:
                parts.append(x.new_zeros(len(x), len(whiten["bias"])))
        joined = torch.hstack(parts)
        return normalize(
            joined if self.projection_ is None else joined @ as_tensor(self.projection_)
        )
