"""Text, beside the picture that it predicts."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from skground.base import BaseFusion
from skground.checks import check_choice, check_number
from skground.graph import unit_rows
from skground.scaling import Scale, Weights, fit_scalers, view_weights
from skground.views import Views, dense
from skground_baselines._linalg import cholesky_root
from skground_baselines._moments import complete_rows, moments
from skground_baselines._spaces import linear_space, map_table, project


@dataclass(eq=False, repr=False)
class Imagined(BaseFusion):
    """Regress the visual view on text, and put the prediction beside the text.

    On scaled views, ``f`` minimises ``mean ‖f(t) - v‖² + α‖W‖²`` over the rows that have every
    view, and a row becomes ``[t, f(t) / ‖f(t)‖]`` (Collell, Zhang and Moens 2017). So a word with
    no picture is embedded just like one with many. Only a row with no text uses its own picture.
    With more views, ``source`` predicts all the rest.

    Parameters
    ----------
    alpha : float, default=0.001
        The ridge. A scaled view's total variance is about 1.
    source : str, optional
        The view that predicts. By default it is ``text``, or else the only one but ``visual``.
    weights : dict or sequence of float, optional
        A factor for some views by name, or for each in turn, text first.
    scale : {"auto", "rows", "columns", "none"} or dict, default="auto"
        How to scale all views, or some by name; see :class:`skground.scaling.ViewScaler`.
    view_sizes : tuple of int, optional
        See :class:`skground.base.BaseFusion`.

    Attributes
    ----------
    coefs_, intercepts_ : dict of ndarray
        For each predicted view, the map from the scaled text: ``rows @ coef + intercept``.
    """

    alpha: float = 0.001
    _: KW_ONLY
    source: str | None = None
    weights: Weights = None
    scale: Scale = "auto"
    view_sizes: tuple[int, ...] | None = None

    def fit(self, X: Views, y: Any = None) -> Imagined:
        """Learn the map from text to the other views."""
        check_number("alpha", self.alpha)
        self.weights_ = view_weights(self.weights, X.names)
        self.scalers_ = fit_scalers(X, self.scale)
        X = complete_rows(X)
        self.source_ = source = self._source(X.names)
        targets = [name for name in X.names if name != source]
        spaces = {name: linear_space(name, view, self.scalers_[name]) for name, view in X.items()}
        found = moments(X, spaces)
        found.check_variation(source)
        root = cholesky_root(found.covariance(source, source), self.alpha)
        self.coefs_, self.intercepts_ = {}, {}
        for name in targets:
            coef = root.unwhiten(root.whiten(found.covariance(source, name)))
            intercept = found.means[name] - found.means[source] @ coef
            in_columns = spaces[name].pull_back(np.vstack([intercept, coef]).T).T
            self.intercepts_[name] = in_columns[0].astype(np.float32)
            self.coefs_[name] = spaces[source].pull_back(in_columns[1:]).astype(np.float32, "C")
        return self

    def transform(self, X: Views) -> np.ndarray:
        """Give the scaled text and its predictions, side by side."""
        source = self.source_
        text, scaler = X[source], self.scalers_[source]
        tables = [map_table(text, scaler, dense, text.width) * self.weights_[source]]
        for name, coef in self.coefs_.items():
            predicted = project(text, scaler, coef) + self.intercepts_[name]
            tables.append(unit_rows(predicted) * self.weights_[name])
        fused = text.spread(np.hstack(tables))
        start, no_text = text.width, ~text.present
        for name in self.coefs_:
            view = X[name].take(no_text)
            own = map_table(view, self.scalers_[name], dense, view.width) * self.weights_[name]
            fused[no_text, start : start + view.width] = view.spread(own)
            start += view.width
        return fused

    def _source(self, names: list[str]) -> str:
        if self.source is not None:
            check_choice("source", self.source, names)
            return self.source
        candidates = ["text"] if "text" in names else [name for name in names if name != "visual"]
        if len(candidates) > 1:
            raise ValueError(
                f"None of the views {names} is called 'text'. Say which one predicts the others, "
                f"as in source={candidates[0]!r}."
            )
        return candidates[0]
