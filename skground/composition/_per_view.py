"""Run a transformer on each view."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skground.base import all_or_nothing
from skground.composition._by_view import ByView
from skground.composition._steps import (
    can_invert,
    fit_step,
    imputes,
    invert,
    is_step,
    needs_each_label,
    route_params,
    step_input,
)
from skground.utils._labels import as_labels, check_label_count
from skground.views import (
    ABSENT,
    View,
    Views,
    accepts_two_views,
    as_view,
    dense,
    index_words,
    row_words,
)


class PerView(ByView):
    """Run a transformer on each view: an extractor on texts or pictures, or any step on a table.

    A step sees the cells as they came, with their gaps, and each distinct, present row once. One
    that learns from ``y`` or is given other values for each row, such as ``sample_weight``, sees
    every present row instead, and an imputer sees the empty rows too. If a step's ``fit`` has a
    ``words`` parameter, it gets the words, also inside a ``Pipeline`` or a ``FeatureUnion``. A
    refiner gets a table indexed by word. An output row that is all NaN becomes a missing view.

    Parameters
    ----------
    text, visual, **others : transformer, "passthrough" or "drop"
        The step for the view of that name. Other views pass through.

    Attributes
    ----------
    transformers_ : dict
        The fitted steps, by view.
    """

    def __init__(self, text: Any = "passthrough", visual: Any = "passthrough", **others: Any):
        self.text = text
        self.visual = visual
        self._name_others(others)

    @accepts_two_views
    def fit(self, X: Any, y: Any = None, **params: Any) -> PerView:
        """Fit each view's step."""
        self.fit_transform(X, y, **params)
        return self

    @accepts_two_views
    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Views:
        """Fit each view's step, and give the transformed views.

        ``params`` go to the steps that request them or, without metadata routing, that take them.
        """
        with all_or_nothing(self):
            steps = self._checked_steps(_require_views(X))
            check_label_count(y, len(X), X.pairing == "word")
            words, labels = row_words(X, y), None if y is None else as_labels(y)
            self.transformers_ = {n: clone(s) if is_step(s) else s for n, s in steps.items()}
            self.view_columns_ = {name: view.columns for name, view in X.items()}
            active = {name: step for name, step in self.transformers_.items() if is_step(step)}
            routed, outputs = route_params(self, active, params), {}
            for name, step in active.items():
                view = X[name]
                if not view.n_distinct:
                    raise ValueError(f"View {name!r} is empty: no row has it.")
                if imputes(step):
                    view = view.with_empty_rows()
                elif routed[name] or needs_each_label(step, view, labels):
                    view = view.without_merged_rows()
                rows = _first_rows(view, labels)
                table = step_input(step, view, _take(X.words, rows))
                given = {key: _take_rows(each, rows, len(X)) for key, each in routed[name].items()}
                output = fit_step(step, table, _take(labels, rows), _take(words, rows), given)
                outputs[name] = _output_view(name, view, output, step)
            return self._assemble(X, outputs)

    def get_metadata_routing(self) -> MetadataRouter:
        """Route what is given to ``fit`` to the steps."""
        mapping = MethodMapping()
        for caller in ("fit", "fit_transform"):
            mapping.add(caller=caller, callee="fit_transform")
        steps = {name: step for name, step in self.get_params(False).items() if is_step(step)}
        return MetadataRouter(type(self).__name__).add(method_mapping=mapping, **steps)

    @accepts_two_views
    def transform(self, X: Any) -> Views:
        """Give the transformed views."""
        check_is_fitted(self)
        outputs = {}
        for name, view in _require_views(X).items():
            step = self.transformers_.get(name, "passthrough")
            if not view.present.all() and imputes(step):
                view = view.with_empty_rows()
            if is_step(step) and view.n_distinct:
                output = step.transform(step_input(step, view, _take(X.words, _first_rows(view))))
                outputs[name] = _output_view(name, view, output, step)
        return self._assemble(X, outputs)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The output columns whose names are known, as ``view__column``."""
        check_is_fitted(self)
        names = []
        for name, columns in self.view_columns_.items():
            step = self.transformers_.get(name, "passthrough")
            if step != "passthrough":
                columns = _output_columns(step)
            names += [f"{name}__{column}" for column in ([] if columns is None else columns)]
        return np.array(names, dtype=object)

    @available_if(lambda self: all(map(can_invert, self.get_params(deep=False).values())))
    def inverse_transform(self, X: tuple[Any, ...]) -> tuple[Any, ...]:
        """Undo each view's step, given a matrix for each view, text first."""
        check_is_fitted(self)
        return self._invert_views(list(self.view_columns_), X)

    def _transform_others(self, X: Any, without: str) -> Views:
        others = [name for name in self.view_columns_ if name != without]
        if not isinstance(X, Views) and len(others) == 1:
            X = Views(**{others[0]: X})
        if without in _require_views(X):  # It keeps its place, but no step spends time on it.
            blank = X[without].take_or_absent(np.full(len(X), ABSENT))
            X = X.derive(dict(X.items()) | {without: blank}, X.words)
        return self.transform(X)

    def _invert_view(self, name: str, rows: Any) -> Any:
        step = self.transformers_.get(name, "passthrough")
        if not can_invert(step):
            raise ValueError(
                f"The step for view {name!r}, {step!r}, has no inverse_transform. The fusion's own "
                "infer gives that step's output."
            )
        view, words = as_view(name, rows), index_words(rows)
        restored = pd.DataFrame(dense(invert(step, view.table))).reindex(view.index).to_numpy()
        columns = self.view_columns_[name]
        if words is None and columns is None:
            return restored
        return pd.DataFrame(restored, words, columns, copy=False)

    def _checked_steps(self, X: Views) -> dict[str, Any]:
        steps = self.get_params(deep=False)
        for name, step in steps.items():
            is_keyword = isinstance(step, str) and step in ("passthrough", "drop")
            if not is_keyword and not hasattr(step, "fit_transform"):
                raise ValueError(
                    f"The step for view {name!r} must be a transformer, 'passthrough' or 'drop', "
                    f"got {step!r}. make_extractor(name) builds an extractor."
                )
            if is_step(step) and name not in X.names:
                raise ValueError(f"There is a step for view {name!r}, but the views are {X.names}.")
        return steps

    def _assemble(self, X: Views, outputs: dict[str, View]) -> Views:
        views = {}
        for name, view in X.items():
            step = self.transformers_.get(name, "passthrough")
            if name in outputs:
                views[name] = outputs[name]
            elif step != "drop":  # Passed through, or absent in every row.
                views[name] = view
        if not views:
            raise ValueError(f"No view is left: {X.names} are all dropped.")
        return X.derive(views, X.words)


def _require_views(X: Any) -> Views:
    if not isinstance(X, Views):
        raise ValueError(
            "PerView got one view. Pass (X_text, X_vis, y) or, for two lists with no labels, "
            "Views(text=..., visual=...). For the columns of one table, put SelectViews first."
        )
    return X


def _first_rows(view: View, labels: np.ndarray | None = None) -> np.ndarray:
    """For each row of the view's table, the first row that uses it; labelled rows go first."""
    order = np.arange(len(view))
    if labels is not None and labels.ndim == 1:
        order = np.argsort(pd.isna(labels), kind="stable")
    table_rows, first = np.unique(view.index[order], return_index=True)
    return order[first[table_rows != ABSENT]]


def _take(values: Any, rows: np.ndarray) -> Any:
    return None if values is None else values[rows]


def _take_rows(value: Any, rows: np.ndarray, n_rows: int) -> Any:
    """A parameter with a value for each row is cut to ``rows``, and any other is left whole."""
    is_per_row = pd.api.types.is_list_like(value) and np.shape(value)[:1] == (n_rows,)
    return np.asarray(value)[rows] if is_per_row else value


def _output_columns(step: Any) -> np.ndarray | None:
    try:
        return np.asarray(step.get_feature_names_out(), dtype=object)
    except AttributeError:  # A pipeline has the method even if one of its steps does not.
        return None


def _output_view(name: str, view: View, output: Any, step: Any) -> View:
    table = as_view(name, output)
    if len(table) != view.n_distinct:
        raise ValueError(
            f"The step for view {name!r} gave {len(table)} rows for {view.n_distinct} inputs."
        )
    if table.columns is None and not table.is_list:
        table.columns = _output_columns(step)
    return table.take_or_absent(view.index)
