"""The base class of fusions."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from skground.base._transformer import ViewsTransformer
from skground.views import View, Views, accepts_two_views, as_view, index_words


class BaseFusion(ViewsTransformer):
    """Base class of the estimators that turn several views into one matrix.

    Write ``__init__``, with a ``view_sizes=None`` parameter, ``fit(self, X, y=None)`` and
    ``transform(self, X)``. ``X`` arrives as checked :class:`Views`, however the user passed it,
    and ``transform`` returns a matrix with one row for each of its rows. This class adds the
    two-argument forms, the checks, the output's words and column names, and ``set_output``.

    Parameters
    ----------
    view_sizes : tuple of int, optional
        Take one stacked matrix, whose views have these widths; one may be -1, for the rest.

    Attributes
    ----------
    view_widths_ : dict of int
        The number of columns of each view at fit.
    view_columns_ : dict of ndarray or None
        The column names of each view at fit.
    n_features_out_ : int
    average_row_ : ndarray
        The mean output at fit, which a row with no view at all gets. If the rows have words, such
        a word has no vector, and its row is NaN.
    joined_by_word_ : bool
        Whether the fit looked a table up by word. If so, later pictures need words too.
    """

    _with_arguments = staticmethod(accepts_two_views)

    def __init__(self, *, view_sizes: tuple[int, ...] | None = None) -> None:
        self.view_sizes = view_sizes

    @property
    def takes_one_table(self) -> bool:
        """Whether the views come side by side in one argument."""
        return getattr(self, "view_sizes", None) is not None

    @accepts_two_views
    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit, and give the fused vectors of the same rows."""
        return self.fit(X, y, **params).transform(X)

    def _learn_views(self, X: Any) -> Views:
        views = super()._learn_views(X)
        if len(views.names) < 2 and self._needs_two_views:
            raise ValueError(
                f"{type(self).__name__} needs two views or more, but got only {views.names[0]!r}."
            )
        return views

    _needs_two_views = True

    def _split_matrix(self, X: Any, *, reset: bool) -> Views:
        sizes = getattr(self, "view_sizes", None)
        if sizes is None:
            raise ValueError(
                f"{type(self).__name__} got one argument, which names no views. Pass "
                "(X_text, X_vis), a dict of views or Views(text=..., visual=...). For the columns "
                "of one table, put SelectViews first in a pipeline, or set view_sizes."
            )
        matrix = self._validate_matrix(X, reset=reset)
        columns = X.columns.to_numpy(object) if isinstance(X, pd.DataFrame) else None
        named = columns if hasattr(self, "feature_names_in_") else None
        return split_stacked(matrix, sizes, named, index_words(X))


def split_stacked(
    matrix: Any, sizes: Any, columns: np.ndarray | None = None, words: pd.Index | None = None
) -> Views:
    """The views that stand side by side in ``matrix``, with the widths ``sizes``."""
    edges = _column_edges(sizes, matrix.shape[1])
    names = ["text", "visual", *(f"view{i}" for i in range(2, len(sizes)))]
    views: dict[str, View] = {}
    for name, start, stop in zip(names, edges, edges[1:], strict=False):
        views[name] = as_view(name, matrix[:, start:stop], merge_repeats=name == "text")
        views[name].columns = None if columns is None else columns[start:stop]
    return Views.aligned(views, words)


def _column_edges(sizes: Any, width: int) -> np.ndarray:
    valid = np.ndim(sizes) == 1 and len(sizes) > 1
    if not valid or not all(isinstance(size, Integral) for size in sizes):
        raise ValueError(f"view_sizes must be two or more integers, got {sizes!r}.")
    widths = np.array(sizes)
    if np.count_nonzero(rest := widths == -1) == 1:
        widths[rest] = width - widths[~rest].sum()
    if widths.min() < 1 or widths.sum() != width:
        raise ValueError(f"view_sizes={sizes!r} cannot split a matrix with {width} feature(s).")
    return np.append(0, widths.cumsum())
