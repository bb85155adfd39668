"""The base class of refiners."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skground.base._fitting import Method, all_or_nothing, wrap_method
from skground.utils._labels import check_label_count
from skground.views import as_numbers, as_view, pool_by_word, row_words
from skground.words import as_table


class BaseRefiner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Base class of the estimators that improve a table of word vectors.

    Write ``__init__``, ``fit(self, X, y=None)`` and ``transform(self, X)``. ``X`` arrives as a
    float32 DataFrame with one row for each distinct word; a row that is all NaN is a word with no
    vector yet. ``transform`` returns a table of the same shape. This class checks the input,
    averages the rows of each word, and spreads the result back over those rows.

    The words are the input's index or, in ``fit`` and ``fit_transform``, an all-string ``y``.
    """

    def __init_subclass__(cls, **kwargs: Any) -> None:
        wrap_method(cls, BaseRefiner, "fit", _pooled_fit)
        wrap_method(cls, BaseRefiner, "transform", _pooled_transform)
        super().__init_subclass__(**kwargs)

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> pd.DataFrame:
        """Fit, and refine the same rows."""
        X = _with_words(self, X, y)
        return self.fit(X, **params).transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _with_words(refiner: BaseRefiner, X: Any, y: Any = None) -> pd.DataFrame:
    words = row_words(X := as_table(X), y)
    if words is None:
        raise ValueError(
            f"{type(refiner).__name__} needs each row's word. Pass a DataFrame indexed by word or, "
            "in a Pipeline, tables indexed by word or Views(..., words=...). scikit-learn's own "
            "steps keep the words only after set_output(transform='pandas')."
        )
    view = as_view("vectors", X)
    if view.is_list:
        raise ValueError(f"{type(refiner).__name__} needs a table of vectors, not a list.")
    check_label_count(words, len(view))
    rows = as_numbers("vectors", view).to_array()
    return pd.DataFrame(rows, words, getattr(X, "columns", None), copy=False)


def _pooled_fit(fit: Method) -> Method:
    def wrapper(self: Any, X: Any, y: Any = None, **params: Any) -> Any:
        with all_or_nothing(self):
            rows = _with_words(self, X, y)
            validate_data(self, rows, skip_check_array=True)
            fit(self, pool_by_word(rows, rows.index), None, **params)
        return self

    return wrapper


def _pooled_transform(transform: Method) -> Method:
    def wrapper(self: Any, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        rows = _with_words(self, X)
        validate_data(self, rows, reset=False, skip_check_array=True)
        table = pool_by_word(rows, rows.index)
        refined = np.asarray(transform(self, table), dtype=np.float32)
        if refined.shape != table.shape:
            raise ValueError(
                f"{type(self).__name__}.transform gave the shape {refined.shape} for {table.shape}."
            )
        if len(table) < len(rows):
            refined = refined[table.index.get_indexer(rows.index)]
        return pd.DataFrame(refined, rows.index, rows.columns, copy=False)

    return wrapper
