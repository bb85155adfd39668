"""Bring views of any origin to one scale, so that none outweighs another by its units."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from skground.checks import check_choice, check_number
from skground.graph import row_lengths, scale_rows, unit_factors
from skground.views import View, Views, blocks, dense

__all__ = ["ViewScaler", "fit_scalers", "row_lengths", "view_weights"]

type Scale = str | bool | Mapping[str, str | bool]
type Weights = Mapping[str, float] | Sequence[float] | None
METHODS = ("auto", "rows", "columns", "none")

# A narrow view holds measurements, whose sizes matter; a wide one holds a direction.
_NARROW, _WIDE = 64, 192
# Embeddings are signed, unlike most measurements, and hold a direction in far fewer columns.
_SIGNED_WIDTH_FACTOR = 4
# In a wide view, a column this many times larger or smaller than usual is odd, or has other units.
_ODD_SIZE, _OTHER_UNITS = 10, 100
# In sparser tables, centring makes rows alike for the many attributes that they all lack.
_MIN_DENSITY_FOR_CENTRING = 0.02
# A table that is mostly zeros holds counts or association scores, with a few very large values.
_MAX_DENSITY_OF_COUNTS = 0.5
_SAMPLE_VALUES = 2**20


@dataclass(eq=False, repr=False)
class ViewScaler(BaseEstimator):
    """Scale one view, so that its rows have a mean squared length of about 1.

    A row is divided by ``column_scale_``, and by its length to the power ``length_power_``. It is
    centred, divided by its length to that power again, and multiplied by ``factor_``.

    Parameters
    ----------
    damp_counts : bool, default=False
        First take the signed square root of a wide view that is mostly zeros.
    method : {"auto", "rows", "columns", "none"}, default="auto"
        ``"rows"`` keeps each row's direction, at unit length. Rows of zeros stay zeros, and a view
        with under 2% non-zero values is not centred, so it stays sparse. ``"columns"``
        standardises each column. ``"auto"`` moves gradually from columns to rows as the view gets
        wider, and in a wide view evens out only those columns that seem to have other units.

    Attributes
    ----------
    column_scale_, mean_ : ndarray or None
        ``None`` where that step is left out.
    length_power_ : float
        1 for rows, 0 for columns.
    factor_ : float
    length_, centred_length_ : float
        What a typical row is divided by before and after centring.
    """

    damp_counts: bool = False
    method: str = "auto"

    def fit(self, view: View, weights: np.ndarray | None = None) -> ViewScaler:
        """Learn the scale from a view's distinct rows, which count by their ``weights``."""
        check_choice("method", self.method, METHODS)
        self.column_scale_: np.ndarray | None = None
        self.mean_: np.ndarray | None = None
        self.damped_, self.length_power_ = False, 0.0
        self.factor_ = self.length_ = self.centred_length_ = 1.0
        if self.method == "none":
            return self
        weights = np.ones(view.n_distinct) if weights is None else weights
        columns = _describe_columns(view, weights)
        self.length_power_ = {"rows": 1.0, "columns": 0.0}.get(self.method, _wideness(columns))
        is_counts = columns.density.mean() < _MAX_DENSITY_OF_COUNTS and self.length_power_ > 0.5
        if self.damp_counts and is_counts:
            self.damped_ = True
            columns = _describe_columns(view, weights, damped=True)
        if self.method == "columns":
            self.column_scale_ = _or_size(columns.deviation, columns)
        elif self.method == "auto":
            self.column_scale_ = _column_scale(columns, self.length_power_)
        self._fit_centre(view, weights, columns.density.mean())
        return self

    def _fit_centre(self, view: View, weights: np.ndarray, density: float) -> None:
        total, length, count = np.zeros(view.width), 0.0, 0.0
        for block, shares in _weighted_blocks(view, weights):
            rows = self._in_common_units(block)
            factors = self._length_factors(rows)
            total += (shares * factors).astype(factors.dtype) @ rows
            length += shares[factors > 0] @ (1 / factors[factors > 0])
            count += shares[factors > 0].sum()
        mean, self.length_ = total / (count or 1), float(length / (count or 1))
        if self.length_power_ == 1:
            # If all rows point one way, centring would leave only rounding errors.
            if density >= _MIN_DENSITY_FOR_CENTRING and mean @ mean < 1 - 1e-6:
                self.mean_ = mean.astype(np.float32)
                self.centred_length_ = float(np.sqrt(1 - mean @ mean))
            return
        self.mean_ = mean
        parts = _weighted_blocks(view, weights)
        squares = sum(shares @ row_lengths(self._scaled(block)) ** 2 for block, shares in parts)
        if (spread := np.sqrt(squares / weights.sum())) > 1e-6:
            self.factor_ = float(1 / spread)
            self.centred_length_ = float(spread ** (self.length_power_ / (1 - self.length_power_)))

    def transform(self, rows: Any) -> Any:
        """Scale a dense or sparse float32 matrix of the view's rows."""
        scaled = self._scaled(rows)
        return (scaled if self.factor_ == 1 else scaled * self.factor_).astype("f4", copy=False)

    def inverse_transform(self, rows: np.ndarray) -> np.ndarray:
        """Back to the input's units. Where row lengths were lost, the typical one stands in."""
        rows = rows * (self.centred_length_ / self.factor_)
        rows = (rows if self.mean_ is None else rows + self.mean_) * self.length_
        rows = rows if self.column_scale_ is None else rows * self.column_scale_
        return (rows * np.abs(rows) if self.damped_ else rows).astype(np.float32, copy=False)

    def _scaled(self, rows: Any) -> Any:
        rows = self._in_common_units(rows if self.mean_ is None else dense(rows))
        factors = self._length_factors(rows)
        scaled = scale_rows(rows, factors, rows.dtype)
        if self.mean_ is not None:
            scaled -= self.mean_
            scaled *= (self._length_factors(scaled) * (factors > 0))[:, None]
        return scaled

    def _in_common_units(self, rows: Any) -> Any:
        rows = _damp(rows) if self.damped_ else rows
        if self.column_scale_ is None:
            return rows
        # Centring a measurement such as a date cancels most of float32's digits.
        inverse = (1 / self.column_scale_).astype("f4" if self.length_power_ == 1 else "f8")
        return rows @ sparse.diags_array(inverse) if sparse.issparse(rows) else rows * inverse

    def _length_factors(self, rows: Any) -> np.ndarray:
        if self.length_power_ == 1:
            return unit_factors(rows)
        lengths = row_lengths(rows)
        return np.where(lengths > 0, lengths, 1) ** -self.length_power_


def fit_scalers(
    views: Views, scale: Scale = "auto", *, damp_counts: bool = False
) -> dict[str, ViewScaler]:
    """A fitted :class:`ViewScaler` for each view. A word counts once, however many rows it has.

    Parameters
    ----------
    views : Views
    scale : str or dict, default="auto"
        A ``method`` for all views, or for some by name. ``True`` is "auto" and ``False`` "none".
    damp_counts : bool, default=False
    """
    given = dict(scale) if isinstance(scale, Mapping) else dict.fromkeys(views.names, scale)
    for name, method in given.items():
        check_choice("Each key of scale", name, views.names)
        check_choice("scale", method, (*METHODS, True, False))
    scalers = {}
    for name, view in views.items():
        method = given.get(name, "auto")
        method = str(method) if isinstance(method, str) else "auto" if method else "none"
        scalers[name] = ViewScaler(damp_counts, method).fit(view, views.table_weights(name))
    return scalers


def view_weights(weights: Weights, names: list[str]) -> dict[str, float]:
    """Check a fusion's ``weights``, and give a factor for each of the views; 1 by default."""
    factors: Any = {} if weights is None else weights
    if isinstance(factors, Mapping):
        for name in factors:
            check_choice("Each key of weights", name, names)
        factors = [factors.get(name, 1.0) for name in names]
    if np.shape(factors) != (len(names),) or not any(factors):
        raise ValueError(
            f"weights needs a number for each of the views {names}, not all 0; got {weights!r}."
        )
    for factor in factors:
        check_number("weights", factor)
    return dict(zip(names, map(float, factors), strict=True))


class _Columns(NamedTuple):
    """Each column's share of non-zero values, their root mean square, and its deviation."""

    density: np.ndarray
    size: np.ndarray
    deviation: np.ndarray
    negative_share: float


def _describe_columns(view: View, weights: np.ndarray, damped: bool = False) -> _Columns:
    # A wide view needs only rough sizes, which a sample gives.
    is_large = view.width >= _WIDE and not view.is_sparse
    step = max(1, view.n_distinct * view.width // _SAMPLE_VALUES) if is_large else 1
    sums, total = np.zeros((4, view.width)), 0.0
    for block, shares in _weighted_blocks(view, weights, step):
        rows = (_damp(block) if damped else block).astype(np.float64)
        sums += [shares @ each for each in (rows != 0, rows < 0, rows, rows * rows)]
        total += shares.sum()
    density, negative, mean, square = sums / total
    variance = square - mean**2
    deviation = np.sqrt(np.where(variance > 1e-14 * square, variance, 0))
    size = np.sqrt(square / np.where(density > 0, density, 1))
    return _Columns(density, size, deviation, negative.sum() / (density.sum() or 1))


def _wideness(columns: _Columns) -> float:
    """From 0 for a table of measurements to 1 for an embedding or a wide table of counts."""
    minority = min(columns.negative_share, 1 - columns.negative_share)
    width = len(columns.size) * np.interp(minority, (0.1, 0.3), (1, _SIGNED_WIDTH_FACTOR))
    return float(np.interp(np.log(width), np.log([_NARROW, _WIDE]), (0, 1)))


def _column_scale(columns: _Columns, wideness: float) -> np.ndarray | None:
    if not (is_used := columns.size > 0).any():
        return None
    usual = np.median(columns.size[is_used])
    ratio = np.where(is_used, columns.size / usual, 1)
    excess = ratio ** np.interp(np.abs(np.log(ratio)), np.log([_ODD_SIZE, _OTHER_UNITS]), (0, 1))
    if wideness == 1:
        return None if (excess == 1).all() else excess
    # The deviation alone would blow up a column that is rarely non-zero.
    spread = columns.deviation / np.sqrt(np.where(is_used, columns.density, 1))
    return _or_size(spread, columns) ** (1 - wideness) * (usual * excess) ** wideness


def _or_size(spread: np.ndarray, columns: _Columns) -> np.ndarray:
    """A column that does not vary is divided by its value, or by 1."""
    return np.where(spread > 0, spread, np.where(columns.size > 0, columns.size, 1))


def _weighted_blocks(
    view: View, weights: np.ndarray, step: int = 1
) -> Iterator[tuple[Any, np.ndarray]]:
    rows = np.arange(0, view.n_distinct, step)
    for part in blocks(len(rows), view.width):
        yield view.read(rows[part]), weights[rows[part]]


def _damp(rows: Any) -> Any:
    if sparse.issparse(rows):
        return sparse.csr_array((_damp(rows.data), rows.indices, rows.indptr), rows.shape)
    return np.copysign(np.sqrt(np.abs(rows)), rows)
