"""What fusions and the one-view autoencoders share: checked views in, one named matrix out."""

from functools import partial, wraps
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skground.base._fitting import Method, Wrapper, all_or_nothing, wrap_method
from skground.utils._labels import check_label_count
from skground.views import ABSENT, View, Views, as_numbers, as_view, checks_label_order, dense

_MAX_AVERAGED_ROWS = 256


class ViewsTransformer(TransformerMixin, BaseEstimator):
    """Wraps a subclass's ``fit`` and ``transform`` so that they only ever see checked ``Views``."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # Before scikit-learn's own wrapping, so that set_output finds the words already in place.
        for name, checked in {"fit": _checked_fit, "transform": _checked_transform}.items():
            wrap_method(cls, ViewsTransformer, name, partial(checked, cls._with_arguments))
        super().__init_subclass__(**kwargs)

    @staticmethod
    def _with_arguments(method: Method) -> Method:
        return checks_label_order(method)

    def _split_matrix(self, X: Any, *, reset: bool) -> Views:
        """Turn input that is not ``Views`` into ``Views``."""
        raise NotImplementedError

    def _validate_matrix(self, X: Any, *, reset: bool) -> Any:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float32)

    def _learn_views(self, X: Any) -> Views:
        views = self._numeric_views(X, reset=True)
        for name, view in views.items():
            if not view.n_distinct:
                raise ValueError(f"View {name!r} is empty: none of the {len(view)} rows has it.")
        self.view_widths_ = {name: view.width for name, view in views.items()}
        self.view_columns_ = {name: view.columns for name, view in views.items()}
        self.joined_by_word_ = views.pairing == "word"
        self.n_features_in_ = views.shape[1]
        return views

    def check_views(self, X: Any) -> Views:
        """``X`` as ``Views`` that match those of the fit; a view that it lacks becomes absent."""
        check_is_fitted(self)
        given = self._numeric_views(X, reset=False)
        if given.pairing == "assumed" and self.joined_by_word_:
            raise ValueError(
                "Views 'text' and 'visual' were joined by word at fit, but now the pictures have "
                "no words. Pass each picture's word as a third argument, or index them by word."
            )
        if unknown := [name for name in given.names if name not in self.view_widths_]:
            raise ValueError(f"View {unknown[0]!r} was not among {list(self.view_widths_)} at fit.")
        views = {}
        for name, width in self.view_widths_.items():
            columns = self.view_columns_[name]
            if name in given.names and given[name].n_distinct:
                views[name] = given[name]
                _check_columns(name, given[name], width, columns)
            else:
                nothing = np.empty((0, width), np.float32)
                views[name] = View(nothing, np.full(len(given), ABSENT), columns)
        return given.derive(views, given.words)

    def _numeric_views(self, X: Any, *, reset: bool) -> Views:
        views = X if isinstance(X, Views) else self._split_matrix(X, reset=reset)
        return views.derive({n: as_numbers(n, view) for n, view in views.items()}, views.words)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the output columns: the class's name in lower case, and a number."""
        check_is_fitted(self)
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{i}" for i in range(self.n_features_out_)], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = False
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _checked_fit(with_arguments: Wrapper, fit: Method) -> Method:
    @wraps(fit)
    def wrapper(self: Any, X: Any, y: Any = None, **params: Any) -> Any:
        with all_or_nothing(self):
            is_warm = hasattr(self, "view_widths_")
            views = self._learn_views(self.check_views(X) if is_warm else X)
            check_label_count(y, len(views), views.pairing == "word")
            fit(self, views, y, **params)
            self.average_row_ = _average_row(self, views)  # Also learns n_features_out_.
        return self

    return with_arguments(wrapper)


def _average_row(transformer: Any, views: Views) -> np.ndarray:
    rows = np.flatnonzero(views.present)
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_MAX_AVERAGED_ROWS])
    output = as_view("output", transformer.transform(views[rows]))
    return output.table.sum(axis=0) / np.float32(max(1, output.n_distinct))


def _checked_transform(with_arguments: Wrapper, transform: Method) -> Method:
    @wraps(transform)
    def wrapper(self: Any, X: Any) -> Any:
        views = self.check_views(X)
        output = transform(self, views)
        self.n_features_out_ = output.shape[1]  # Here, so that fit may call transform too.
        if not (present := views.present).all():
            nothing = np.float32("nan")
            filler = getattr(self, "average_row_", nothing) if views.words is None else nothing
            output = np.where(present[:, None], dense(output), filler)
        if views.words is None:
            return output
        return pd.DataFrame(dense(output), views.words, self.get_feature_names_out(), copy=False)

    return with_arguments(wrapper)


def _check_columns(name: str, view: View, width: int, columns: np.ndarray | None) -> None:
    if view.width != width:
        raise ValueError(f"View {name!r} has {view.width} columns, but had {width} at fit.")
    if columns is not None and view.columns is not None and (columns != view.columns).any():
        at = (columns != view.columns).argmax()
        raise ValueError(
            f"View {name!r} has other column names than at fit: column {at} is "
            f"{view.columns[at]!r}, but was {columns[at]!r}."
        )
