"""What linear and kernel CCA share: the solver, and the way to one fused matrix."""

from typing import Any, Self

import numpy as np

from skground.base import BaseFusion
from skground.checks import check_choice, check_count, check_number
from skground.evaluation import retrieval_scorer
from skground.scaling import fit_scalers
from skground.views import View, Views, accepts_two_views
from skground_baselines._linalg import cholesky_root, column_signs, leading_eigenpairs
from skground_baselines._moments import Moments, complete_rows, moments
from skground_baselines._spaces import Space, linear_space, project


class CanonicalFusion(BaseFusion):
    """Regularised CCA on the coordinates that ``_space`` gives each view."""

    n_components: int
    alpha: float
    combine: str
    scale: Any

    def fit(self, X: Views, y: Any = None) -> Self:
        """Learn the canonical directions from the rows that have every view."""
        self._check_parameters()
        self.scalers_ = fit_scalers(X, self.scale)
        X = complete_rows(X)
        spaces = {name: self._space(name, X) for name in X.names}
        found = moments(X, spaces)
        self.correlations_, directions = _solve(found, self.alpha, self.n_components)
        columns = {name: spaces[name].pull_back(directions[name]) for name in spaces}
        signs = column_signs(columns[X.names[0]])
        self.projections_ = {name: (columns[name] * signs).astype(np.float32) for name in spaces}
        self.offsets_ = {
            name: (found.means[name] @ directions[name] * signs).astype(np.float32)
            for name in spaces
        }
        return self

    def transform(self, X: Views) -> np.ndarray:
        """Give the views' canonical scores, weighted by correlation, and averaged or joined."""
        strengths = self.correlations_.astype(np.float32)
        scores = {name: v.spread(self._scores(name, v) * strengths) for name, v in X.items()}
        mean = np.zeros((len(X), len(strengths)), np.float32)
        for part in scores.values():
            mean += part
        mean /= np.maximum(1, sum(view.present for _, view in X.items()))[:, None]
        if self.combine == "mean":
            return mean
        for name, view in X.items():
            scores[name][~view.present] = mean[~view.present]
        return np.hstack(list(scores.values()))

    @accepts_two_views
    def transform_views(self, X: Any) -> dict[str, np.ndarray]:
        """Each view's own canonical scores, with NaN in the rows that lack it."""
        views = self.check_views(X)
        return {name: view.spread(self._scores(name, view), np.nan) for name, view in views.items()}

    @accepts_two_views
    def score(self, X: Any, y: Any = None) -> float:
        """How well the views find each other; see :class:`skground.evaluation.retrieval_scorer`."""
        return retrieval_scorer()(self, X, y)

    def _check_parameters(self) -> None:
        check_count("n_components", self.n_components)
        check_number("alpha", self.alpha)
        check_choice("combine", self.combine, ("concat", "mean"))

    def _space(self, name: str, X: Views) -> Space:
        return linear_space(name, X[name], self.scalers_[name])

    def _scores(self, name: str, view: View) -> np.ndarray:
        return project(view, self.scalers_[name], self.projections_[name]) - self.offsets_[name]


def _solve(found: Moments, alpha: float, count: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The regularised correlations, largest first, and each view's directions."""
    roots = {}
    for name in found.means:
        found.check_variation(name)
        roots[name] = cholesky_root(found.covariance(name, name), alpha)
    names = sorted(roots, key=lambda name: len(roots[name].kept))
    sizes = [len(roots[name].kept) for name in names]
    # A component needs two views. One that is narrower than those takes little part in the rest.
    count = min(count, sizes[-2])

    def whitened(a: str, b: str) -> np.ndarray:
        return roots[a].whiten(roots[b].whiten(found.covariance(b, a)).T)

    if len(names) == 2:
        cross = whitened(*names)
        squares, left = leading_eigenpairs(cross @ cross.T, count)
        correlations = np.sqrt(squares)
        parts = [left, cross.T @ left / correlations]
    else:
        sized = list(zip(names, sizes, strict=True))
        rows = [[np.zeros((n, n)) if a == b else whitened(a, b) for b in names] for a, n in sized]
        values, vectors = leading_eigenpairs(np.block(rows), count)
        correlations = values / (len(names) - 1)
        parts = np.split(vectors * np.sqrt(len(names)), np.cumsum(sizes)[:-1])
    if not len(correlations):
        raise ValueError(f"The views {list(roots)} have no correlation at all.")
    return correlations, {n: roots[n].unwhiten(part) for n, part in zip(names, parts, strict=True)}
