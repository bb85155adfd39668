"""Bring views of any origin to one scale, so that none outweighs another by its units."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.preprocessing import StandardScaler

from skground.graph import row_lengths, scale_rows, unit_factors
from skground.views import View, Views, dense

__all__ = ["ViewScaler", "fit_scalers", "row_lengths"]

# With fewer columns, a row's length carries too much of its information to be scaled away.
_MIN_WIDTH_FOR_UNIT_ROWS = 10
# In sparser tables, centring makes rows alike for the many attributes that they all lack.
_MIN_DENSITY_FOR_CENTRING = 0.02
# A table that is mostly zeros holds counts or association scores, with a few very large values.
_MAX_DENSITY_OF_COUNTS = 0.5


class ViewScaler(BaseEstimator):
    """Scale one view: rows to unit length, centred, and to unit length again.

    A view with under 2% non-zero values is not centred, and stays sparse. Rows of zeros stay
    zeros. A view with under 10 columns has its columns standardised instead, to a mean squared
    row length of 1. The fit reads the view's distinct rows a block at a time.

    Parameters
    ----------
    damp_counts : bool, default=False
        First take the signed square root of a view that is mostly zeros.

    Attributes
    ----------
    mean_ : ndarray or None
        What is subtracted, if anything.
    column_scale_ : ndarray or None
        What the columns of a narrow view are divided by.
    length_ : float
        The mean length of the rows that are not zeros.
    """

    def __init__(self, damp_counts: bool = False) -> None:
        self.damp_counts = damp_counts

    def fit(self, view: View) -> "ViewScaler":
        """Learn the scale from a view's distinct rows."""
        self.mean_: np.ndarray | None = None
        self.column_scale_: np.ndarray | None = None
        if view.width < _MIN_WIDTH_FOR_UNIT_ROWS:
            columns = StandardScaler()
            for block in view.blocks():
                columns.partial_fit(dense(block).astype(np.float64))
            self.mean_, self.column_scale_ = columns.mean_, columns.scale_ * np.sqrt(view.width)
            return self
        n_values = sum(
            np.count_nonzero((b.data if view.is_sparse else b) != 0) for b in view.blocks()
        )
        is_counts = n_values < _MAX_DENSITY_OF_COUNTS * view.n_distinct * view.width
        self.damped_ = bool(self.damp_counts and is_counts)
        total, lengths = np.zeros(view.width), []
        for block in map(self._damp, view.blocks()):
            lengths.append(row_lengths(block))
            total += unit_factors(block) @ block
        all_lengths = np.concatenate(lengths)
        n_rows = max(1, int(np.count_nonzero(all_lengths)))
        self.length_ = float(all_lengths.sum() / n_rows)
        mean = total / n_rows
        # If all rows point one way, centring would leave only rounding errors.
        if n_values >= _MIN_DENSITY_FOR_CENTRING * n_rows * view.width and mean @ mean < 1 - 1e-6:
            self.mean_ = mean.astype(np.float32)
        return self

    def transform(self, rows: Any) -> Any:
        """Scale a dense or sparse float32 matrix of the view's rows."""
        if self.column_scale_ is not None:
            return ((dense(rows) - self.mean_) / self.column_scale_).astype(np.float32)
        rows = self._damp(rows)
        factors = unit_factors(rows)
        if self.mean_ is None:
            return scale_rows(rows, factors)
        scaled = scale_rows(dense(rows), factors)
        scaled -= self.mean_
        scaled *= (unit_factors(scaled) * (factors > 0))[:, None]
        return scaled

    def inverse_transform(self, rows: np.ndarray) -> np.ndarray:
        """Back to the input's units. Row lengths were lost, so the typical one stands in."""
        if self.column_scale_ is not None:
            return (rows * self.column_scale_ + self.mean_).astype(np.float32)
        if self.mean_ is not None:
            rows = rows * np.sqrt(1 - self.mean_ @ self.mean_) + self.mean_
        rows = rows * np.float32(self.length_)
        return rows * np.abs(rows) if self.damped_ else rows

    def _damp(self, rows: Any) -> Any:
        if not self.damped_:
            return rows
        if sparse.issparse(rows):
            return sparse.csr_array((self._damp(rows.data), rows.indices, rows.indptr), rows.shape)
        return np.copysign(np.sqrt(np.abs(rows)), rows)


def fit_scalers(views: Views) -> dict[str, ViewScaler]:
    """A fitted :class:`ViewScaler` for each view."""
    return {name: ViewScaler().fit(view) for name, view in views.items()}
