"""Bring a view into [-1, 1], and reconstructions back."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from skground.scaling import ViewScaler
from skground.views import View, dense


class InputScaler(BaseEstimator):
    """The shared scaling, and then one factor for the whole view."""

    def fit(self, name: str, view: View, scaler: ViewScaler, fill: bool) -> Self:
        """With ``fill``, stretch the view until its largest value is 1, as its own layers expect.

        Otherwise rows keep their unit length, so that views weigh the same in a joint layer.
        """
        self.scaler_, self.factor_ = scaler, 1.0
        peak = max(float(np.abs(self.transform(block)).max()) for block in view.blocks())
        if scaler.method == "none" and peak > 1:
            raise ValueError(
                f"With scale=False, view {name!r} must lie in [-1, 1], but it reaches {peak:g}."
            )
        if scaler.method != "none" and (peak > 1 or (fill and peak > 0)):
            self.factor_ = 1 / peak
        return self

    def transform(self, rows: Any) -> np.ndarray:
        scaled = dense(self.scaler_.transform(rows))
        scaled *= self.factor_
        return scaled

    def inverse_transform(self, rows: np.ndarray) -> np.ndarray:
        return self.scaler_.inverse_transform(rows / self.factor_)
