"""From the columns of one table to views."""

from itertools import count
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.validation import check_is_fitted

from skground.base import all_or_nothing, quote_words
from skground.composition._by_view import ByView
from skground.views import Views, as_view, dense
from skground.words import as_table


class SelectViews(ByView):
    """Name the columns of a table that make up each view. This is a pipeline's first step.

    The table is a DataFrame of pandas or polars, or a 2-D array. Its other columns are left out,
    and its index means nothing. ``None``, NaN and blank text are missing cells.

    Parameters
    ----------
    text, visual, **others : column, list of columns, slice or callable
        The columns of the view of that name, by name or by position, as in scikit-learn's
        ``ColumnTransformer``. A list gives a table. One column of texts or pictures gives a list,
        and one whose cells are vectors gives a matrix. ``None`` leaves the view out.
    words : column, optional
        The column with each row's word, if the rows are observations of words.
    column_names : list of str, optional
        The names of all the table's columns, for tools that hand it on as a bare array, as
        ``BaggingClassifier`` does.

    Attributes
    ----------
    columns_ : dict
        Each view's column, or its list of columns.
    feature_names_in_ : ndarray of str
        The table's columns at fit. A later table needs only those of the views, in any order.

    Examples
    --------
    >>> table = pd.DataFrame({"title": ["red mug", None], "weight": [0.3, 2], "age": [1, 4]})
    >>> SelectViews(text="title", numbers=["weight", "age"]).fit_transform(table)
    Views(2 rows: text=<1 distinct, raw, 1 absent>, numbers=<2 distinct, 2 columns>)
    """

    takes_one_table = True

    def __init__(
        self,
        text: Any = None,
        visual: Any = None,
        *,
        words: Any = None,
        column_names: Any = None,
        **others: Any,
    ) -> None:
        self.text = text
        self.visual = visual
        self.words = words
        self.column_names = column_names
        self._name_others(others)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find each view's columns."""
        with all_or_nothing(self):
            table, params = _as_frame(X, self.column_names), self.get_params(deep=False)
            chosen = {k: v for k, v in params.items() if k != "column_names" and v is not None}
            if not chosen.keys() - {"words"}:
                raise ValueError("SelectViews needs a view, as in SelectViews(text='title').")
            self.columns_ = {name: _resolve(name, key, table) for name, key in chosen.items()}
            self.n_features_in_ = table.shape[1]
            if table.columns.inferred_type == "string":
                self.feature_names_in_ = table.columns.to_numpy(object)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Views:
        """Find each view's columns, and give the views."""
        X = as_table(X)
        return self.fit(X).transform(X)

    def transform(self, X: Any) -> Views:
        """Give the views."""
        return self._transform_others(X, None)

    def _transform_others(self, X: Any, without: str | None) -> Views:
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", range(self.n_features_in_))
        table, views = _as_frame(X, names), {}
        positions = _positions(table)
        for name, columns in self.columns_.items():
            if name != without:
                places = _places(name, columns, positions)
                views[name] = _take(table, places) if isinstance(columns, list) else table[columns]
        words = views.pop("words", None)
        views = {name: as_view(name, x, merge_repeats=name == "text") for name, x in views.items()}
        return Views(words=None if words is None else words.to_numpy(), **views)

    def inverse_transform(self, X: tuple[Any, ...]) -> pd.DataFrame:
        """The table of the views' columns, from a matrix for each view, text first."""
        check_is_fitted(self)
        names = sorted((name for name in self.columns_ if name != "words"), key="text".__ne__)
        table = pd.concat(self._invert_views(names, X), axis=1)
        return table.loc[:, ~table.columns.duplicated()]

    def _invert_view(self, name: str, rows: Any) -> pd.DataFrame:
        columns, matrix = self.columns_[name], dense(rows)
        labels = columns if isinstance(columns, list) else [columns]
        if matrix.ndim == 2 and matrix.shape[1] != len(labels):
            return pd.DataFrame({labels[0]: list(matrix)})
        return pd.DataFrame(matrix, columns=labels).infer_objects()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The chosen columns, as ``view__column``."""
        check_is_fitted(self)
        pairs = (
            (name, each) for name, columns in self.columns_.items() for each in np.ravel(columns)
        )
        return np.array([f"{name}__{each}" for name, each in pairs if name != "words"], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _as_frame(X: Any, names: Any) -> pd.DataFrame:
    if isinstance(X := as_table(X), pd.DataFrame):
        return X
    if isinstance(X, Views) or sparse.issparse(X) or (array := np.asarray(X, object)).ndim != 2:
        raise ValueError(
            f"SelectViews needs a table, got a {type(X).__name__}. One row is a table too, as in "
            "pd.DataFrame([row]) or table.iloc[[0]]."
        )
    if names is not None and len(names) != array.shape[1]:
        raise ValueError(f"The array has {array.shape[1]} columns, not {len(names)}.")
    return pd.DataFrame(X if isinstance(X, np.ndarray) else array, columns=names).infer_objects()


def _resolve(name: str, key: Any, table: pd.DataFrame) -> Any:
    """The label of the one column that ``key`` stands for, or a list of labels."""
    key = key(table) if callable(key) else key
    if isinstance(key, slice):
        by_name = isinstance(key.start, str) or isinstance(key.stop, str)
        labels = (table.loc if by_name else table.iloc)[:, key].columns.tolist()
    elif all(isinstance(each, Integral | np.bool_) for each in np.ravel(np.array(key, object))):
        try:
            labels = table.columns[np.atleast_1d(key)].tolist() if np.size(key) else []
        except IndexError as error:
            raise ValueError(f"{name}={key!r} does not fit {table.shape[1]} columns.") from error
    else:
        labels = table.columns[_places(name, key, _positions(table))].tolist()
    if not labels:
        raise ValueError(f"View {name!r} has no columns: {key!r} chooses none.")
    return labels[0] if np.isscalar(key) else labels


def _positions(table: pd.DataFrame) -> dict[Any, int]:
    """Each column's position by its label, or -1 if several have that label."""
    labels = table.columns.tolist()
    positions = dict(zip(labels, count()))
    if len(positions) < len(labels):
        positions |= dict.fromkeys(table.columns[table.columns.duplicated()], -1)
    return positions


def _places(name: str, columns: Any, positions: dict[Any, int]) -> list[int]:
    labels = [columns] if np.isscalar(columns) else list(columns)
    if absent := [label for label in labels if label not in positions]:
        is_bare = list(positions) == list(range(len(positions)))
        raise ValueError(
            f"The table has no column {absent[0]!r} for view {name!r}. "
            + (
                "Its columns have no names, as when a tool such as BaggingClassifier hands it on. "
                "Give SelectViews their positions, or column_names=list(table.columns)."
                if is_bare
                else f"Its columns are {quote_words(positions, most=20)}."
            )
        )
    if -1 in (places := [positions[label] for label in labels]):
        raise ValueError(f"The table has several columns called {labels[places.index(-1)]!r}.")
    return places


def _take(table: pd.DataFrame, places: list[int]) -> pd.DataFrame:
    """Columns that stand side by side are not copied."""
    is_run = places == list(range(places[0], places[-1] + 1))
    return table.iloc[:, slice(places[0], places[-1] + 1) if is_run else places]
