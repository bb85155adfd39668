"""Bring a view into [-1, 1], and reconstructions back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from skground.scaling import ViewScaler
from skground.views import View, dense


@dataclass(eq=False, repr=False)
class InputScaler(BaseEstimator):
    """The shared scaling, and then one factor for the whole view.

    Parameters
    ----------
    scale : bool
        If false, the view must lie in [-1, 1] already.
    fill : bool
        Stretch the view until its largest value is 1, as a layer of its own expects. Otherwise
        rows keep their unit length, so that views weigh the same in a joint layer.
    """

    scale: bool = True
    fill: bool = True

    def fit(self, name: str, view: View) -> "InputScaler":
        self.scaler_ = ViewScaler(damp_counts=True).fit(view) if self.scale else None
        self.factor_ = 1.0
        peak = max(float(np.abs(self.transform(block)).max()) for block in view.blocks())
        if not self.scale and peak > 1:
            raise ValueError(
                f"With scale=False, view {name!r} must lie in [-1, 1], but it reaches {peak:g}."
            )
        if self.scale and (peak > 1 or (self.fill and peak > 0)):
            self.factor_ = 1 / peak
        return self

    def transform(self, rows: Any) -> np.ndarray:
        if self.scaler_ is None:
            return dense(rows)
        scaled = dense(self.scaler_.transform(rows))
        scaled *= self.factor_
        return scaled

    def inverse_transform(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.scaler_ is None else self.scaler_.inverse_transform(rows / self.factor_)
