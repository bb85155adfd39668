"""Truncated SVD of the scaled concatenation."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from skground.base import BaseFusion
from skground.checks import check_count
from skground.scaling import Scale, Weights, fit_scalers, view_weights
from skground.views import Views
from skground_baselines._linalg import column_signs, leading_eigenpairs
from skground_baselines._moments import moments
from skground_baselines._spaces import linear_space, project


@dataclass(eq=False, repr=False)
class SVD(BaseFusion):
    """Project the scaled, concatenated views on their leading singular vectors.

    With ``M = U·Σ·Vᵀ`` the output of ``concat``, a row ``m`` becomes ``m·V[:, :k]``, as in Bruni,
    Tran and Baroni (2014). A missing view is zeros. The fit never builds ``M``.

    Parameters
    ----------
    n_components : int, default=150
        The most columns to give; fewer if the data's rank is lower.
    weights : dict or sequence of float, optional
        A factor for some views by name, or for each in turn, text first.
    scale : {"auto", "rows", "columns", "none"} or dict, default="auto"
        How to scale all views, or some by name; see :class:`skground.scaling.ViewScaler`.
    view_sizes : tuple of int, optional
        See :class:`skground.base.BaseFusion`.

    Attributes
    ----------
    projections_ : dict of ndarray of shape (n_columns, n_features_out_)
        What each scaled view is multiplied by.
    singular_values_ : ndarray
        Largest first.
    """

    _needs_two_views = False

    n_components: int = 150
    _: KW_ONLY
    weights: Weights = None
    scale: Scale = "auto"
    view_sizes: tuple[int, ...] | None = None

    def fit(self, X: Views, y: Any = None) -> SVD:
        """Learn each view's scale, and the singular vectors."""
        check_count("n_components", self.n_components)
        weights = view_weights(self.weights, X.names)
        self.scalers_ = fit_scalers(X, self.scale)
        spaces = {name: linear_space(name, view, self.scalers_[name]) for name, view in X.items()}
        found = moments(X, spaces)
        gram = np.block(
            [[weights[a] * weights[b] * found.product(a, b) for b in spaces] for a in spaces]
        )
        values, vectors = leading_eigenpairs(gram, self.n_components)
        if not len(values):
            raise ValueError(f"The views {X.names} do not vary in their {len(X)} sample(s).")
        parts = np.split(vectors, np.cumsum([space.size for space in spaces.values()])[:-1])
        columns = [spaces[name].pull_back(part) for name, part in zip(spaces, parts, strict=True)]
        signs = column_signs(np.vstack(columns))
        self.projections_ = {
            name: (part * signs * weights[name]).astype(np.float32)
            for name, part in zip(spaces, columns, strict=True)
        }
        self.singular_values_ = np.sqrt(values * len(X))
        return self

    def transform(self, X: Views) -> np.ndarray:
        """Give each row's coordinates on the singular vectors."""
        fused = np.zeros((len(X), len(self.singular_values_)), np.float32)
        for name, view in X.items():
            fused += view.spread(project(view, self.scalers_[name], self.projections_[name]))
        return fused
