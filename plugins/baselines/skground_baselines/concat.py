"""Scaled concatenation, the baseline to beat."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from skground.base import BaseFusion
from skground.scaling import Scale, Weights, fit_scalers, view_weights
from skground.views import Views, dense


@dataclass(eq=False, repr=False)
class Concat(BaseFusion):
    """Scale each view and put the views side by side.

    Each view is scaled by :class:`skground.scaling.ViewScaler`. A missing view is zeros, which
    after centring is the average row. The output is sparse if all scaled views are.

    Parameters
    ----------
    weights : dict or sequence of float, optional
        A factor for some views by name, or for each in turn, text first.
        ``{"visual": 0}`` gives the text alone.
    scale : {"auto", "rows", "columns", "none"} or dict, default="auto"
        How to scale all views, or some by name; see :class:`skground.scaling.ViewScaler`.
    view_sizes : tuple of int, optional
        See :class:`skground.base.BaseFusion`.
    """

    _needs_two_views = False

    weights: Weights = None
    _: KW_ONLY
    scale: Scale = "auto"
    view_sizes: tuple[int, ...] | None = None

    def fit(self, X: Views, y: Any = None) -> Concat:
        """Learn each view's scale."""
        self.weights_ = view_weights(self.weights, X.names)
        self.scalers_ = fit_scalers(X, self.scale)
        return self

    def transform(self, X: Views) -> Any:
        """Give the scaled views side by side."""
        parts = [
            view.spread(self.scalers_[name].transform(view.table) * self.weights_[name])
            for name, view in X.items()
        ]
        if all(map(sparse.issparse, parts)):
            return sparse.hstack(parts, format="csr")
        return np.hstack([dense(part) for part in parts])
